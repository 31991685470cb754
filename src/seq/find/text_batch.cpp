#include "seq/find/text_batch.hpp"

#include <string_view>

namespace headrace::seq::finding {
namespace {

std::string_view last_letters(std::string_view letters, std::int64_t count) {
  return letters.substr(std::max<std::int64_t>(std::ssize(letters) - count, 0));
}

}  // namespace

std::shared_ptr<const TextBatch> TextReader::next() {
  const std::shared_ptr<TextBatch> batch = batches_.take();
  RecordBatch& records = batch->records;
  if (!source_->next_batch(records, limits_)) {
    return nullptr;
  }
  batch->before = before_;
  before_.clear();
  if (records.unfinished) {
    const std::string_view here = last_letters(records.letters(records.size() - 1), context_);
    before_ = last_letters(batch->before, records.size() == 1 ? context_ - std::ssize(here) : 0);
    before_ += here;
  }
  records_ = records.first_record + records.size();
  letters_ += records.total_letters();
  return batch;
}

}  // namespace headrace::seq::finding

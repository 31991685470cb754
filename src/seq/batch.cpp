#include "headrace/seq/batch.hpp"

#include <algorithm>
#include <utility>

namespace headrace::seq {
namespace {

std::vector<Record> read_first_records(RecordSource& source, bool& last_is_unfinished) {
  constexpr BatchLimits sample{
      .letters = 1 << 20, .records = 1 << 12, .split_records = true, .keep_qualities = true};
  std::vector<Record> records;
  if (RecordBatch batch; source.next_batch(batch, sample)) {
    for (std::int64_t index = 0; index < batch.size(); ++index) {
      records.push_back(batch.record(index));
    }
    last_is_unfinished = batch.unfinished;
  }
  return records;
}

// Adds the batch that follows this one in its source.
void extend(RecordBatch& batch, const RecordBatch& rest) {
  std::int64_t index = 0;
  if (batch.unfinished) {
    batch.text.insert(batch.text.size() - 1, rest.letters(0));
    if (!batch.qualities.empty()) {
      batch.qualities.insert(batch.qualities.size() - 1, rest.quality(0));
    }
    batch.starts.back() += rest.length(index++);
  }
  for (; index < rest.size(); ++index) {
    batch.append(rest.header(index), rest.letters(index), rest.quality(index));
  }
  batch.unfinished = rest.unfinished;
}

}  // namespace

Record RecordBatch::record(std::int64_t index) const {
  const std::string_view whole = header(index);
  const std::string_view first_word = name(index);
  return {.name = std::string(first_word),
          .description = std::string(whole.substr(std::min(whole.size(), first_word.size() + 1))),
          .letters = std::string(letters(index)),
          .quality = std::string(quality(index))};
}

void RecordBatch::append(std::string_view header, std::string_view letters, std::string_view quality) {
  if (!quality.empty() || !qualities.empty()) {
    qualities.resize(text.size(), '\n');  // Empty records may have come first.
    qualities += quality;
    qualities.resize(text.size() + letters.size() + 1, '\n');
  }
  text += letters;
  text += '\n';
  starts.push_back(std::ssize(text));
  headers += header;
  header_starts.push_back(std::ssize(headers));
}

void RecordBatch::clear() {
  text.clear();
  starts.assign(1, 0);
  qualities.clear();
  headers.clear();
  header_starts.assign(1, 0);
  first_record = 0;
  first_offset = 0;
  unfinished = false;
}

RecordList::RecordList(std::span<const Record> records, std::string name)
    : records_(records), name_(std::move(name)) {}

bool RecordList::next_batch(RecordBatch& batch, const BatchLimits& limits) {
  batch.clear();
  batch.first_record = static_cast<std::int64_t>(next_record_);
  batch.first_offset = next_offset_;
  std::string header;
  while (next_record_ < records_.size()) {
    const Record& record = records_[next_record_];
    const std::int64_t left = record.length() - next_offset_;
    const std::int64_t room = std::max<std::int64_t>(limits.letters - batch.total_letters(), 1);
    const std::int64_t length = limits.split_records ? std::min(left, room) : left;
    const auto piece = [&](std::string_view all) { return all.substr(next_offset_, length); };
    header = record.name;
    if (!record.description.empty()) {
      header.append(1, ' ').append(record.description);
    }
    const bool with_quality = limits.keep_qualities && record.quality.size() == record.letters.size();
    batch.append(header, piece(record.letters), with_quality ? piece(record.quality) : std::string_view());
    batch.unfinished = length < left;
    next_offset_ = batch.unfinished ? next_offset_ + length : 0;
    next_record_ += batch.unfinished ? 0 : 1;
    if (batch.size() >= limits.records || batch.total_letters() >= limits.letters) {
      break;
    }
  }
  return batch.size() > 0;
}

std::optional<std::int64_t> RecordList::expected_letters() const {
  std::int64_t letters = 0;
  for (const Record& record : records_) {
    letters += record.length();
  }
  return letters;
}

PeekedSource::PeekedSource(RecordSource& source)
    : source_(&source),
      first_records_(read_first_records(source, last_is_unfinished_)),
      replay_(first_records_) {
  for (const Record& record : first_records_) {
    census_.add(record.letters);
  }
}

bool PeekedSource::next_batch(RecordBatch& batch, const BatchLimits& limits) {
  if (!replay_.next_batch(batch, limits)) {
    return source_->next_batch(batch, limits);
  }
  if (batch.unfinished || batch.first_record + batch.size() < std::ssize(first_records_)) {
    return true;
  }
  // The seam must not show: the batch goes on with the source, up to the limits.
  batch.unfinished = last_is_unfinished_;
  BatchLimits room = limits;
  room.letters -= batch.total_letters();
  room.records -= batch.size() - (batch.unfinished ? 1 : 0);
  const bool must_finish = batch.unfinished && !limits.split_records;
  if (RecordBatch rest;
      (must_finish || (room.letters > 0 && room.records > 0)) && source_->next_batch(rest, room)) {
    extend(batch, rest);
  }
  return true;
}

}  // namespace headrace::seq

#include "seq/sequence_files.hpp"

#include <system_error>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/input.hpp"

namespace headrace::cli {

SequenceFiles::SequenceFiles(std::vector<std::filesystem::path> paths, Cancellation cancellation)
    : paths_(std::move(paths)), cancellation_(std::move(cancellation)), bytes_(0) {
  for (const std::filesystem::path& path : paths_) {
    // A pipe cannot be opened twice. Anything else is tried now, and not hours into the job.
    std::error_code ignored;
    const bool pipe = path == "-" || std::filesystem::is_other(path, ignored);
    const std::optional<std::int64_t> size = pipe ? std::nullopt : io::Input(path, cancellation_).size();
    bytes_ = bytes_ && size ? std::optional(*bytes_ + *size) : std::nullopt;
  }
}

bool SequenceFiles::next_batch(seq::RecordBatch& batch, const seq::BatchLimits& limits) {
  while (reader_ || next_path_ < paths_.size()) {
    if (!reader_) {
      reader_.emplace(io::Input(paths_[next_path_++], cancellation_));
      earlier_records_ = records_;
    }
    if (reader_->next_batch(batch, limits)) {
      batch.first_record += earlier_records_;
      records_ = batch.first_record + batch.size();
      return true;
    }
    if (records_ == earlier_records_) {
      throw InputError(reader_->name() + ": there are no sequences in it");
    }
    const std::vector<std::string> notes = reader_->notes();
    notes_.insert(notes_.end(), notes.begin(), notes.end());
    reader_.reset();
  }
  return false;
}

}  // namespace headrace::cli

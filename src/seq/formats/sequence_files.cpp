#include "headrace/seq/sequence_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/input.hpp"

namespace headrace::seq {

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

bool SequenceFiles::next_batch(RecordBatch& batch, const BatchLimits& limits) {
  while (reader_ || next_path_ < paths_.size()) {
    if (!reader_) {
      reader_.emplace(io::Input(paths_[next_path_++], cancellation_));
      earlier_records_ = records_;
    }
    if (reader_->next_batch(batch, limits)) {
      if (records_ == earlier_records_) {
        compare_alphabet(batch);
      }
      if (limits.keep_qualities && batch.total_letters() > 0) {
        (batch.qualities.empty() ? has_fasta_ : has_fastq_) = true;
      }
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

void SequenceFiles::compare_alphabet(const RecordBatch& first_batch) {
  constexpr std::int64_t enough_records = 256;
  LetterCensus census;
  for (std::int64_t index = 0; index < std::min(first_batch.size(), enough_records); ++index) {
    census.add(first_batch.letters(index));
  }
  const std::optional<Alphabet> alphabet = census.plain_alphabet();
  if (alphabet_ && alphabet && alphabet != alphabet_) {
    notes_.push_back(
        fmt::format("{} looks like {} sequences and an earlier file like {}, but all were searched alike",
                    reader_->name(), to_string(*alphabet), to_string(*alphabet_)));
  }
  alphabet_ = alphabet_ ? alphabet_ : alphabet;
}

}  // namespace headrace::seq

#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "headrace/core/cancellation.hpp"
#include "headrace/seq/alphabet.hpp"
#include "headrace/seq/batch.hpp"
#include "headrace/seq/reader.hpp"

namespace headrace::seq {

/// The records of several files, of which one is open at a time. A file with no records is an error.
class SequenceFiles final : public RecordSource {
 public:
  /// Throws InputError at once if one of them is missing.
  SequenceFiles(std::vector<std::filesystem::path> paths, Cancellation cancellation);

  bool next_batch(RecordBatch& batch, const BatchLimits& limits) override;
  std::string name() const override { return paths_.front().string(); }
  std::optional<std::int64_t> expected_letters() const override { return bytes_; }

  /// Warnings on the files that are finished.
  const std::vector<std::string>& notes() const { return notes_; }
  /// Among the batches that were read with their qualities.
  bool has_fasta() const { return has_fasta_; }
  bool has_fastq() const { return has_fastq_; }

 private:
  void compare_alphabet(const RecordBatch& first_batch);

  std::vector<std::filesystem::path> paths_;
  Cancellation cancellation_;
  std::optional<std::int64_t> bytes_;
  std::size_t next_path_ = 0;
  std::optional<SequenceReader> reader_;
  std::int64_t earlier_records_ = 0;
  std::int64_t records_ = 0;
  std::vector<std::string> notes_;
  std::optional<Alphabet> alphabet_;
  bool has_fasta_ = false;
  bool has_fastq_ = false;
};

}  // namespace headrace::seq

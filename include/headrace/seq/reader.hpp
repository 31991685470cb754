// Reading FASTA and FASTQ. docs/formats.md lists the forms that are accepted.
#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "headrace/core/cancellation.hpp"
#include "headrace/io/input.hpp"
#include "headrace/seq/batch.hpp"
#include "headrace/seq/record.hpp"

namespace headrace::seq {

class SequenceParser;

/// Streams the records of a FASTA or FASTQ file, told by content. Throws InputError with file, line and
/// cause.
class SequenceReader final : public RecordSource {
 public:
  explicit SequenceReader(io::Input input);
  SequenceReader(SequenceReader&&) noexcept;
  SequenceReader& operator=(SequenceReader&&) noexcept;
  ~SequenceReader() override;

  /// Reads into `record`, reusing its memory. False at the end.
  bool next(Record& record);

  /// Cuts only FASTA records, at most 128 KiB past the limit. The records before a fault in the file come as
  /// a batch of their own, and the next call throws.
  bool next_batch(RecordBatch& batch, const BatchLimits& limits) override;
  std::string name() const override;
  std::optional<std::int64_t> expected_letters() const override;

  /// What was removed or made up so far, as warnings for the user that each name the file.
  std::vector<std::string> notes() const;

 private:
  std::unique_ptr<SequenceParser> parser_;
  std::int64_t next_offset_ = 0;  // In a record that is unfinished.
  std::exception_ptr fault_;
};

struct SequenceFile {
  std::vector<Record> records;     ///< At least one.
  std::vector<std::string> notes;  ///< The reader's, and one on names used twice.
};

/// Reads a whole file; `-` is standard input. A file with no records is an error.
SequenceFile read_sequences(const std::filesystem::path& path, const Cancellation& cancellation = {});
SequenceFile read_sequences(io::Input input);

}  // namespace headrace::seq

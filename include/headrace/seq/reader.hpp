// Reading FASTA and FASTQ. docs/formats.md lists the forms that are accepted.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "headrace/core/cancellation.hpp"
#include "headrace/io/input.hpp"
#include "headrace/seq/record.hpp"

namespace headrace::seq {

/// Streams the records of a FASTA or FASTQ file, told by content. Throws InputError with file, line and
/// cause.
class SequenceReader {
 public:
  explicit SequenceReader(io::Input input);
  SequenceReader(SequenceReader&&) noexcept;
  SequenceReader& operator=(SequenceReader&&) noexcept;
  ~SequenceReader();

  /// Reads into `record`, reusing its memory. False at the end.
  bool next(Record& record);

  /// What was removed or made up so far, as warnings for the user that each name the file.
  std::vector<std::string> notes() const;

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

struct SequenceFile {
  std::vector<Record> records;     ///< At least one.
  std::vector<std::string> notes;  ///< The reader's, and one on names used twice.
};

/// Reads a whole file; `-` is standard input. A file with no records is an error.
SequenceFile read_sequences(const std::filesystem::path& path, const Cancellation& cancellation = {});
SequenceFile read_sequences(io::Input input);

}  // namespace headrace::seq

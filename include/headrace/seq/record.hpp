#pragma once

#include <cstdint>
#include <string>

namespace headrace::seq {

/// One sequence of a FASTA or FASTQ file.
struct Record {
  std::string name;           ///< The header's first word. A reader never leaves it empty.
  std::string description{};  ///< The rest of the header.
  std::string letters{};      ///< Letters in the file's case, and `*`.
  std::string quality{};      ///< From FASTQ, one character a letter. Otherwise empty.

  std::int64_t length() const { return static_cast<std::int64_t>(letters.size()); }
  bool operator==(const Record&) const = default;
};

}  // namespace headrace::seq

// The reader's fast paths. They take only text that needs no tidying, and stop before anything else, or near
// the end of what is at hand. All rules and messages are the careful parser's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/seq/batch.hpp"

namespace headrace::seq {

/// The whole lines at the start of a text that were used.
struct LinesTaken {
  std::size_t bytes = 0;
  std::int64_t lines = 0;
};

class PlainText {
 public:
  /// Appends the lines that hold nothing but letters.
  LinesTaken take_letters(std::string_view text, std::string& letters);

  /// Appends whole records, until the batch reaches a limit. A FASTQ record must have four lines.
  LinesTaken take_records(std::string_view text, bool fastq, const BatchLimits& limits, RecordBatch& batch);

 private:
  // Vectors are stored whole, past the end of what counts, so they go here first.
  std::vector<char> letters_;
  std::vector<char> headers_;
  std::vector<char> qualities_;
};

}  // namespace headrace::seq

// Telling what a file is when it is not FASTA or FASTQ, so that the error can say so.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace headrace::seq {

/// What a file with this first line is, such as `GenBank`, if it is known to be something else.
std::optional<std::string_view> foreign_format(std::string_view first_line);

/// Why the first character of `text` cannot be in a sequence. The name is empty if there was no header.
std::string describe_stray_character(std::string_view text, std::string_view record_name);

/// Every letter is an amino acid, so any words would pass for a protein. But a sequence comes in lines or
/// blocks of one length, in one case or in long runs of each, and has few of the letters B, J, O, U and Z.
class ProseDetector {
 public:
  /// Only this much of the text and of its letters is looked at.
  static constexpr std::size_t sample_length = 1 << 16;

  /// Takes the text in order, a line or part of one at a time.
  void add(std::string_view text, std::int64_t line_number);

  /// Takes the letters of all that text.
  bool is_prose(std::string_view letters) const;
  std::int64_t first_line() const { return first_line_; }

 private:
  bool starts_with_title() const;

  std::int64_t first_line_ = 0;
  std::size_t examined_ = 0;
  std::vector<std::string> first_lines_;  // Two at most.
  std::int64_t last_line_ = 0;
  std::int64_t words_ = 0;
  std::int64_t short_words_ = 0;
  std::int64_t length_changes_ = 0;
  std::int64_t capitalised_words_ = 0;
  std::size_t last_length_ = 0;
};

}  // namespace headrace::seq

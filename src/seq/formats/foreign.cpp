#include "seq/formats/foreign.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "headrace/io/line_reader.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

using namespace std::string_view_literals;

constexpr auto signatures = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"LOCUS ", "GenBank"},
    {"ID   ", "an EMBL or UniProt entry"},
    {"@HD\tVN:", "SAM"},
    {"@SQ\tSN:", "SAM"},
    {"@RG\tID:", "SAM"},
    {"@PG\tID:", "SAM"},
    {"BAM\1", "BAM"},
    {"CRAM\3", "CRAM"},
    {"CLUSTAL ", "a Clustal alignment"},
    {">P1;", "PIR"},
    {">DL;", "PIR"},
    {"ABIF\0"sv, "an ABI trace"},
    {"C'A\x1A", "a 2bit file"},
    {"PK\3\4", "a zip archive or an Office document"},
    {"\x1F\x8B", "a file compressed twice"},
    {"%PDF", "PDF"},
    {"{\\rtf", "rich text (RTF)"},
    {"{", "JSON"},
    {"<", "HTML or XML"},
    {"version https://git-lfs", "a Git LFS pointer"},
});

// The judgement of prose needs no more than this.

bool is_binary(char character) {
  return static_cast<unsigned char>(character) < ' ' && !is_one_of(character, "\t\v\f");
}

bool is_lower(char character) {
  return character >= 'a' && character <= 'z';
}

bool is_capitalised(std::string_view word) {
  return word.size() > 1 && !is_lower(word[0]) && std::ranges::all_of(word.substr(1), is_lower);
}

}  // namespace

std::optional<std::string_view> foreign_format(std::string_view first_line) {
  for (const auto& [signature, kind] : signatures) {
    if (first_line.starts_with(signature)) {
      return kind;
    }
  }
  constexpr std::size_t tar_magic_offset = 257;
  if (is_one_of('\0', first_line) && first_line.find("ustar") == tar_magic_offset) {
    return "a tar archive";
  }
  if (first_line.starts_with(">\0"sv) || first_line.starts_with("\0>"sv)) {
    return "UTF-16 without a byte-order mark (save it as UTF-8)";
  }
  if (first_line.starts_with('>') || first_line.starts_with('@')) {
    return std::nullopt;
  }
  if (std::ranges::any_of(first_line, is_binary)) {
    return "binary data";
  }
  const bool has_columns =
      is_one_of('\t', first_line) && first_line.find_first_of("0123456789") != std::string_view::npos;
  return has_columns ? std::optional("a table (such as SAM, VCF, GFF or BED)"sv) : std::nullopt;
}

std::string describe_stray_character(std::string_view text, std::string_view record_name) {
  if (record_name.empty()) {
    return fmt::format(
        "this is not FASTA or FASTQ: no header comes first, and {} is not a sequence letter, at {}",
        io::quote(text.substr(0, 1)), io::quote(text.substr(0, 20)));
  }
  std::string_view hint;
  if (text[0] >= '0' && text[0] <= '9') {
    hint = "; if the lines are numbered, remove the numbers";
  } else if (text[0] == '>') {
    hint = "; a header must start a line, so were files joined that lack a final newline?";
  } else if (text[0] == '@' || text[0] == '+') {
    hint = "; a file is either FASTA or FASTQ throughout";
  }
  return fmt::format("{} is not a sequence letter, at {} in record {}{}", io::quote(text.substr(0, 1)),
                     io::quote(text.substr(0, 20)), io::quote(record_name), hint);
}

void ProseDetector::add(std::string_view text, std::int64_t line_number) {
  constexpr std::size_t longest_usual_word = 9;  // Sequences are printed in blocks of ten.
  if (first_line_ == 0) {
    first_line_ = line_number;
  }
  text = text.substr(0, sample_length - examined_);
  examined_ += text.size();
  if (std::exchange(last_line_, line_number) != line_number && first_lines_.size() < 2) {
    first_lines_.push_back(upper_case(text.substr(0, text.find_last_not_of(" \t") + 1)));
  }
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(" \t"));
    text.remove_prefix(std::min(text.size(), word.size() + 1));
    if (!word.empty()) {
      ++words_;
      short_words_ += word.size() <= longest_usual_word ? 1 : 0;
      length_changes_ += last_length_ != 0 && word.size() != last_length_ ? 1 : 0;
      capitalised_words_ += is_capitalised(word) ? 1 : 0;
      last_length_ = word.size();
    }
  }
}

// A header that has lost its '>'. Wrapping never leaves the first line shorter than the second.
bool ProseDetector::starts_with_title() const {
  return first_lines_.size() == 2 && first_lines_[0].size() < first_lines_[1].size() &&
         first_lines_[0].find_first_not_of("ACGTUN-. \t") != std::string::npos;
}

bool ProseDetector::is_prose(std::string_view letters) const {
  const std::string sample = upper_case(letters.substr(0, sample_length));
  const auto share_of = [&sample](std::string_view set) {
    const auto count = std::ranges::count_if(sample, [set](char letter) { return is_one_of(letter, set); });
    return static_cast<double>(count) / static_cast<double>(sample.size());
  };
  if (sample.empty() || starts_with_title()) {
    return true;
  }
  if (share_of("ACGTUN") >= 0.9) {
    return share_of("EFIJLOPQZ") > 0;
  }
  // One change of length is allowed for the last block. In English, B, J, O, U and Z are an eighth of the
  // letters.
  const bool ragged = short_words_ * 2 > words_ && length_changes_ > 1;
  const bool odd_letters = share_of("EFILOPQ") > 0 && share_of("BJOUZ") > 0.05;
  return ragged || odd_letters || capitalised_words_ > 0;
}

}  // namespace headrace::seq

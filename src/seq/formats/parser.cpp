#include "seq/formats/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "headrace/core/error.hpp"
#include "seq/formats/string_room.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

constexpr std::string_view blanks = " \t\v\f";
constexpr std::string_view no_break_space = "\xC2\xA0";  // Comes with text copied from web pages.
constexpr std::string_view byte_order_mark =
    "\xEF\xBB\xBF";  // Lands in mid-file when files are concatenated.

// The loop has no branch, so that the compiler vectorises it.
template <class Predicate>
bool holds_for_all(std::string_view text, Predicate predicate) {
  std::uint8_t failed = 0;
  for (const char character : text) {
    failed |= static_cast<std::uint8_t>(!predicate(character));
  }
  return failed == 0;
}

bool is_blank(char character) {
  return character == ' ' || character == '\t' || character == '\v' || character == '\f';
}
bool is_quality(char character) {
  return static_cast<unsigned char>(character - '!') <= '~' - '!';
}
bool is_printable(char character) {
  return static_cast<unsigned char>(character - ' ') <= '~' - ' ';
}
bool is_control(char character) {
  return static_cast<unsigned char>(character) < ' ';
}

// The bytes of white space that the text starts with.
std::size_t space_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    const std::string_view rest = text.substr(length);
    if (is_blank(rest[0])) {
      ++length;
    } else if (rest.starts_with(no_break_space)) {
      length += no_break_space.size();
    } else if (rest.starts_with(byte_order_mark)) {
      length += byte_order_mark.size();
    } else {
      break;
    }
  }
  return length;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(space_length(text));
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

void blank_out(std::string_view sought, std::string& text) {
  for (std::size_t at = text.find(sought); at != std::string::npos; at = text.find(sought, at)) {
    text.replace(at, sought.size(), sought.size(), ' ');
  }
}

// `reads` for `data/reads.fa.gz`.
std::string name_from_file(const std::string& file) {
  if (file == "standard input" || file.starts_with("/dev/")) {
    return "stdin";
  }
  std::filesystem::path path = std::filesystem::path(file).filename();
  for (const char* extension : {".gz", ".bgz", ".zst", ".bz2", ".xz"}) {
    if (path.extension() == extension) {
      path = path.stem();
    }
  }
  std::string name = path.stem().string();
  std::ranges::replace_if(
      name, [](char character) { return character == ' ' || is_control(character); }, '_');
  return name.empty() ? "sequence" : name;
}

bool fits_quality(std::string_view text, std::size_t room) {
  text = trimmed(text);
  return text.size() <= room && text.find_first_of(blanks) == std::string_view::npos;
}

}  // namespace

SequenceParser::SequenceParser(io::Input input)
    : lines_(std::move(input)),
      file_stem_(name_from_file(lines_.input().name())),
      file_size_(lines_.input().size()) {
  advance();
  skip_comments();
  if (const std::optional<std::string_view> kind = foreign_format(line_.text)) {
    lines_.fail(fmt::format("this looks like {}, not FASTA or FASTQ", *kind));
  }
  fastq_ = starts_with('@');
}

bool SequenceParser::begin_record() {
  if (unfinished_) {
    return true;
  }
  skip_comments();
  if (at_end_) {
    return false;
  }
  ++records_;
  if (fastq_ && !starts_with('@')) {
    lines_.fail(
        fmt::format("expected a FASTQ header, which starts with '@', but found {}", io::quote(line_.text)));
  }
  if (fastq_ || starts_with('>')) {
    read_header();
  } else {
    name_ = file_stem_;
    headerless_ = true;
    prose_.emplace();
  }
  return true;
}

void SequenceParser::read_letters(std::string& letters, std::size_t enough) {
  first_letter_ = letters.size();
  if (fastq_) {
    read_fastq_letters(letters);
  } else {
    read_fasta_letters(letters, enough);
  }
}

void SequenceParser::read_plain_records(RecordBatch& batch, const BatchLimits& limits) {
  if (!unfinished_) {
    const std::int64_t before = batch.size();
    const LinesTaken taken = plain_.take_records(text_at_hand(), fastq_, limits, batch);
    records_ += batch.size() - before;
    move_past(taken);
  }
}

bool SequenceParser::read_record(Record& record) {
  if (!begin_record()) {
    return false;
  }
  record.name = name_;
  record.description = description_;
  record.letters.clear();
  read_letters(record.letters);
  record.quality = quality_;
  return true;
}

// Blanks within a line are not skipped as they are in FASTA: a name in a column of its own would then become
// a part of the pattern.
bool SequenceParser::read_listed_pattern(std::string& letters) {
  std::int64_t line_number = 0;
  for (letters.clear(); letters.empty();) {
    skip_comments();
    if (at_end_) {
      return false;
    }
    line_number = lines_.line_number();
    std::string line;
    consume_line([&](std::string_view part) { line += part; });
    blank_out(no_break_space, line);
    letters = trimmed(line);
  }
  if (const auto stray = std::ranges::find_if_not(letters, is_residue); stray != letters.end()) {
    throw InputError(
        fmt::format("{}:{}: {} is not a sequence letter, in {}; with no header first, each line must be one "
                    "pattern alone",
                    input().name(), line_number, io::quote({&*stray, 1}), io::quote(letters)));
  }
  return true;
}

std::vector<std::string> SequenceParser::notes() const {
  const std::string& file = lines_.input().name();
  std::vector<std::string> notes;
  if (gap_signs_.count > 0) {
    notes.push_back(fmt::format("{}: removed {} gap sign{} ('-' or '.'), the first on line {}", file,
                                gap_signs_.count, gap_signs_.count == 1 ? "" : "s", gap_signs_.first_line));
  }
  if (unnamed_.count > 0) {
    notes.push_back(fmt::format("{}: {} header{} no name, the first on line {}; record N is called {}_N",
                                file, unnamed_.count, unnamed_.count == 1 ? " has" : "s have",
                                unnamed_.first_line, file_stem_));
  }
  if (headerless_) {
    notes.push_back(
        fmt::format("{}: there is no header line, so the sequence is called {}", file, file_stem_));
  }
  return notes;
}

void SequenceParser::advance() {
  at_end_ = !lines_.peek();
  line_ = at_end_ ? io::LineReader::Part{.text = {}, .ends_line = true} : lines_.next_part();
  if (!line_.text.empty() && !is_residue(line_.text[0])) {
    line_.text.remove_prefix(space_length(line_.text));
  }
}

// Gives the current line to `use`, in parts if it is long, and moves on.
template <class Use>
void SequenceParser::consume_line(Use use) {
  use(line_.text);
  while (!line_.ends_line) {
    line_ = lines_.next_part();
    use(line_.text);
  }
  advance();
}

void SequenceParser::skip_line() {
  consume_line([](std::string_view) {});
}

void SequenceParser::skip_comments() {
  while (!at_end_ && at_nothing()) {
    skip_line();
  }
}

// The current line and those after it.
std::string_view SequenceParser::text_at_hand() const {
  return at_end_ || !line_.ends_line ? std::string_view() : lines_.at_hand_from(line_.text);
}

bool SequenceParser::move_past(LinesTaken taken) {
  if (taken.lines > 0) {
    lines_.skip(taken.bytes - line_.text.size() - 1, taken.lines - 1);
    within_line_ = false;
    advance();
  }
  return taken.lines > 0;
}

void SequenceParser::read_header() {
  const std::int64_t line_number = lines_.line_number();
  if (line_.ends_line && holds_for_all(line_.text, [](char character) { return is_printable(character); })) {
    split_header(line_.text);
    advance();
  } else {
    header_.clear();
    consume_line([this](std::string_view part) {
      if (is_one_of('\0', part)) {
        lines_.fail("the header holds binary data (a zero byte)");
      }
      header_ += part;
    });
    blank_out(no_break_space, header_);
    split_header(header_);
  }
  if (name_.empty()) {
    unnamed_.add(line_number);
    name_ = fmt::format("{}_{}", file_stem_, records_);
  }
}

// NCBI joins the headers of identical sequences with control-A, so any control character ends a name.
void SequenceParser::split_header(std::string_view line) {
  const std::string_view header = trimmed(line.substr(1));
  const auto* end =
      std::ranges::find_if(header, [](char character) { return character == ' ' || is_control(character); });
  name_ = std::string_view(header.begin(), end);
  description_ = trimmed({end, header.end()});
}

void SequenceParser::append_letters(std::string_view text, std::string& letters) {
  if (holds_for_all(text, [](char character) { return is_residue(character); })) {
    // Larger copies use an instruction that some AMD processors run slowly between similar addresses.
    constexpr std::size_t slice = 2048;
    for (std::size_t at = 0; at < text.size(); at += slice) {
      letters += text.substr(at, slice);
    }
    return;
  }
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (is_residue(text[index])) {
      letters += text[index];
    } else if (is_one_of(text[index], "-.")) {
      gap_signs_.add(lines_.line_number());
      if (fastq_) {
        gap_columns_.push_back(letters.size() - first_letter_ + gap_columns_.size());
      }
    } else if (const std::size_t space = space_length(text.substr(index)); space > 0) {
      index += space - 1;
    } else {
      lines_.fail(describe_stray_character(text.substr(index), headerless_ ? "" : name_));
    }
  }
}

void SequenceParser::read_fasta_letters(std::string& letters, std::size_t enough) {
  unfinished_ = false;
  while (within_line_ || (!at_end_ && !starts_with('>'))) {
    if (!within_line_ && at_nothing()) {
      skip_line();
    } else if (letters.size() >= enough && !prose_) {
      unfinished_ = true;
      return;
    } else {
      make_room(letters, text_at_hand().size() + line_.text.size(), file_size_);
      if (prose_ || !move_past(plain_.take_letters(text_at_hand(), letters))) {
        read_fasta_part(letters);
      }
    }
  }
  if (headerless_ && !at_end_) {
    lines_.fail(
        "there is text before this first header; give it a '>' line of its own, or start it with '#'");
  }
  if (prose_) {
    check_not_prose(letters);
  }
}

void SequenceParser::read_fasta_part(std::string& letters) {
  append_letters(line_.text, letters);
  if (prose_) {
    prose_->add(line_.text, lines_.line_number());
    if (letters.size() - first_letter_ >= ProseDetector::sample_length) {
      check_not_prose(letters);
    }
  }
  within_line_ = !line_.ends_line;
  if (within_line_) {
    line_ = lines_.next_part();
  } else {
    advance();
  }
}

// With no header to vouch for the file, it must look like a sequence and not like words.
void SequenceParser::check_not_prose(std::string_view letters) {
  if (prose_->is_prose(letters.substr(first_letter_))) {
    throw InputError(
        fmt::format("{}:{}: this looks like text, not a sequence; if it is one, put a '>name' line above it",
                    input().name(), prose_->first_line()));
  }
  prose_.reset();
}

void SequenceParser::read_fastq_letters(std::string& letters) {
  gap_columns_.clear();
  while (!starts_with('+')) {
    if (at_end_ || starts_with('@')) {
      lines_.fail(fmt::format("{}record {} has no '+' line and no qualities",
                              at_end_ ? "the file is cut off: " : "", io::quote(name_)));
    }
    consume_line([&](std::string_view part) { append_letters(part, letters); });
  }
  skip_line();
  read_quality(letters.size() - first_letter_ + gap_columns_.size());
  for (const std::size_t column : gap_columns_) {
    quality_[column] = '\0';
  }
  if (!gap_columns_.empty()) {
    std::erase(quality_, '\0');
  }
}

// A line of qualities may start with '@' or '+', so only their number tells where they end.
void SequenceParser::read_quality(std::size_t wanted) {
  quality_.clear();
  while (quality_.size() < wanted) {
    if (at_end_) {
      lines_.fail(fmt::format("the file is cut off: record {} has {} letters but {} qualities",
                              io::quote(name_), wanted, quality_.size()));
    }
    if (!quality_.empty() && starts_with('@') && !fits_quality(line_.text, wanted - quality_.size())) {
      fail_quality_count(wanted, lines_.line_number() - 1);
    }
    const std::int64_t line_number = lines_.line_number();
    consume_line([&](std::string_view part) { append_quality(trimmed(part)); });
    if (quality_.size() > wanted) {
      fail_quality_count(wanted, line_number);
    }
  }
}

void SequenceParser::append_quality(std::string_view text) {
  if (!holds_for_all(text, [](char character) { return is_quality(character); })) {
    const auto* stray = std::ranges::find_if_not(text, is_quality);
    lines_.fail(fmt::format("{} is not a quality, in record {}", io::quote({stray, 1}), io::quote(name_)));
  }
  quality_ += text;
}

void SequenceParser::fail_quality_count(std::size_t wanted, std::int64_t line_number) const {
  throw InputError(fmt::format("{}:{}: record {} has {} letters but {} qualities", input().name(),
                               line_number, io::quote(name_), wanted, quality_.size()));
}

}  // namespace headrace::seq

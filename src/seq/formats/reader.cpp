#include "headrace/seq/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <limits>
#include <unordered_set>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "seq/formats/foreign.hpp"
#include "seq/letters.hpp"

namespace headrace::seq {
namespace {

constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();
constexpr std::string_view blanks = " \t\v\f";
constexpr std::string_view no_break_space = "\xC2\xA0";  // Comes with text copied from web pages.
constexpr std::string_view byte_order_mark =
    "\xEF\xBB\xBF";  // Lands in mid-file when files are concatenated.

// Nearly all the time of reading goes here, so the loop has no branch and the compiler vectorises it.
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

// How often something happened, and where first.
struct Tally {
  std::int64_t count = 0;
  std::int64_t first_line = 0;

  void add(std::int64_t line) {
    if (count++ == 0) {
      first_line = line;
    }
  }
};

}  // namespace

// The current line is always the first that no record has used yet, without the white space before it.
class SequenceParser {
 public:
  explicit SequenceParser(io::Input input)
      : lines_(std::move(input)), file_stem_(name_from_file(lines_.input().name())) {
    advance();
    skip_comments();
    if (const std::optional<std::string_view> kind = foreign_format(line_.text)) {
      lines_.fail(fmt::format("this looks like {}, not FASTA or FASTQ", *kind));
    }
    fastq_ = starts_with('@');
  }

  bool next_batch(RecordBatch& batch, const BatchLimits& limits) {
    if (fault_) {
      std::rethrow_exception(fault_);
    }
    batch.clear();
    batch.first_record = records_ - (unfinished_ ? 1 : 0);
    batch.first_offset = unfinished_ ? offset_ : 0;
    try {
      do {
        const std::int64_t room = std::max<std::int64_t>(limits.letters - batch.total_letters(), 1);
        offset_ = unfinished_ ? offset_ : 0;
        if (!next(piece_, limits.split_records ? room : no_limit)) {
          break;
        }
        offset_ += piece_.length();
        batch.append(piece_.description.empty() ? piece_.name : piece_.name + ' ' + piece_.description,
                     piece_.letters, limits.keep_qualities ? piece_.quality : std::string_view());
      } while (batch.size() < limits.records && batch.total_letters() < limits.letters);
      batch.unfinished = unfinished_;
    } catch (const InputError&) {
      if (batch.size() == 0) {
        throw;
      }
      fault_ = std::current_exception();
    }
    return batch.size() > 0;
  }

  const io::Input& input() const { return lines_.input(); }
  bool is_fastq() const { return fastq_; }

  bool next(Record& record, std::int64_t most_letters = no_limit) {
    most_letters_ = most_letters;
    if (unfinished_) {
      record.letters.clear();
      read_fasta_letters(record);
      return true;
    }
    skip_comments();
    if (at_end_) {
      return false;
    }
    ++records_;
    record.letters.clear();
    record.quality.clear();
    if (fastq_) {
      read_fastq(record);
    } else if (starts_with('>')) {
      read_fasta(record);
    } else {
      read_bare_letters(record);
    }
    return true;
  }

  std::vector<std::string> notes() const {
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

 private:
  void advance() {
    at_end_ = !lines_.peek();
    line_ = at_end_ ? io::LineReader::Part{.text = {}, .ends_line = true} : lines_.next_part();
    if (!line_.text.empty() && !is_residue(line_.text[0])) {
      line_.text.remove_prefix(space_length(line_.text));
    }
  }

  bool starts_with(char sign) const { return line_.text.starts_with(sign); }
  bool at_comment() const { return starts_with('#') || starts_with(';'); }

  // Gives the current line to `use`, in parts if it is long, and moves on.
  template <class Use>
  void consume_line(Use use) {
    use(line_.text);
    while (!line_.ends_line) {
      line_ = lines_.next_part();
      use(line_.text);
    }
    advance();
  }

  void skip_line() {
    consume_line([](std::string_view) {});
  }

  void skip_comments() {
    while (!at_end_ && (at_comment() || (line_.text.empty() && line_.ends_line))) {
      skip_line();
    }
  }

  void read_header(Record& record) {
    const std::int64_t line_number = lines_.line_number();
    header_.clear();
    consume_line([this](std::string_view part) {
      if (is_one_of('\0', part)) {
        lines_.fail("the header holds binary data (a zero byte)");
      }
      header_ += part;
    });
    blank_out(no_break_space, header_);
    // NCBI joins the headers of identical sequences with control-A, so any control character ends a name.
    const std::string_view header = trimmed(std::string_view(header_).substr(1));
    const auto* end = std::ranges::find_if(
        header, [](char character) { return character == ' ' || is_control(character); });
    record.name.assign(header.begin(), end);
    record.description = trimmed({end, header.end()});
    if (record.name.empty()) {
      unnamed_.add(line_number);
      record.name = fmt::format("{}_{}", file_stem_, records_);
    }
  }

  // Doubling would copy a chromosome over and over. Room that is never written to costs only addresses.
  void make_room(std::string& letters, std::size_t more) const {
    constexpr std::size_t long_sequence = 1 << 16;
    constexpr std::int64_t growth = 16;
    if (letters.size() + more > letters.capacity() && letters.size() > long_sequence) {
      const std::int64_t file_size = lines_.input().size().value_or(0);
      letters.reserve(static_cast<std::size_t>(std::min(growth * std::ssize(letters), file_size)));
    }
  }

  void append_letters(std::string_view text, Record& record) {
    make_room(record.letters, text.size());
    if (holds_for_all(text, [](char character) { return is_residue(character); })) {
      record.letters += text;
      return;
    }
    for (std::size_t index = 0; index < text.size(); ++index) {
      if (is_residue(text[index])) {
        record.letters += text[index];
      } else if (is_one_of(text[index], "-.")) {
        remove_gap_sign(record);
      } else if (const std::size_t space = space_length(text.substr(index)); space > 0) {
        index += space - 1;
      } else {
        lines_.fail(describe_stray_character(text.substr(index), headerless_ ? "" : record.name));
      }
    }
  }

  void remove_gap_sign(const Record& record) {
    if (fastq_) {
      gap_columns_.push_back(record.letters.size() + gap_columns_.size());
    }
    gap_signs_.add(lines_.line_number());
  }

  void read_fasta_letters(Record& record) {
    unfinished_ = false;
    while (within_line_ || (!at_end_ && !starts_with('>'))) {
      if (!within_line_ && (at_comment() || (line_.text.empty() && line_.ends_line))) {
        skip_line();
      } else if (record.length() >= most_letters_) {
        unfinished_ = true;
        return;
      } else {
        append_letters(line_.text, record);
        within_line_ = !line_.ends_line;
        if (within_line_) {
          line_ = lines_.next_part();
        } else {
          advance();
        }
      }
    }
  }

  void read_fasta(Record& record) {
    read_header(record);
    read_fasta_letters(record);
  }

  // With no header to vouch for the file, it must look like a sequence and not like words.
  void read_bare_letters(Record& record) {
    record.name = file_stem_;
    record.description.clear();
    headerless_ = true;
    ProseDetector prose;
    while (!at_end_ && !starts_with('>')) {
      consume_line([&](std::string_view part) {
        append_letters(part, record);
        prose.add(part, lines_.line_number());
      });
      skip_comments();
    }
    if (!at_end_) {
      lines_.fail(
          "there is text before this first header; give it a '>' line of its own, or start it with '#'");
    }
    if (prose.is_prose(record.letters)) {
      throw InputError(fmt::format(
          "{}:{}: this looks like text, not a sequence; if it is one, put a '>name' line above it",
          lines_.input().name(), prose.first_line()));
    }
  }

  void read_fastq(Record& record) {
    if (!starts_with('@')) {
      lines_.fail(
          fmt::format("expected a FASTQ header, which starts with '@', but found {}", io::quote(line_.text)));
    }
    read_header(record);
    gap_columns_.clear();
    while (!starts_with('+')) {
      if (at_end_ || starts_with('@')) {
        lines_.fail(fmt::format("{}record {} has no '+' line and no qualities",
                                at_end_ ? "the file is cut off: " : "", io::quote(record.name)));
      }
      consume_line([&](std::string_view part) { append_letters(part, record); });
    }
    skip_line();
    read_quality(record);
  }

  // A line of qualities may start with '@' or '+', so only their number tells where they end.
  void read_quality(Record& record) {
    const std::size_t wanted = record.letters.size() + gap_columns_.size();
    while (record.quality.size() < wanted) {
      if (at_end_) {
        lines_.fail(fmt::format("the file is cut off: record {} has {} letters but {} qualities",
                                io::quote(record.name), wanted, record.quality.size()));
      }
      if (!record.quality.empty() && starts_with('@') &&
          !fits_quality(line_.text, wanted - record.quality.size())) {
        fail_quality_count(record, wanted, lines_.line_number() - 1);
      }
      const std::int64_t line_number = lines_.line_number();
      consume_line([&](std::string_view part) { append_quality(trimmed(part), record); });
      if (record.quality.size() > wanted) {
        fail_quality_count(record, wanted, line_number);
      }
    }
    remove_gap_columns(record.quality);
  }

  static bool fits_quality(std::string_view text, std::size_t room) {
    text = trimmed(text);
    return text.size() <= room && text.find_first_of(blanks) == std::string_view::npos;
  }

  [[noreturn]] void fail_quality_count(const Record& record, std::size_t wanted,
                                       std::int64_t line_number) const {
    throw InputError(fmt::format("{}:{}: record {} has {} letters but {} qualities", lines_.input().name(),
                                 line_number, io::quote(record.name), wanted, record.quality.size()));
  }

  void append_quality(std::string_view text, Record& record) const {
    if (!holds_for_all(text, [](char character) { return is_quality(character); })) {
      const auto* stray = std::ranges::find_if_not(text, is_quality);
      lines_.fail(
          fmt::format("{} is not a quality, in record {}", io::quote({stray, 1}), io::quote(record.name)));
    }
    record.quality += text;
  }

  void remove_gap_columns(std::string& quality) const {
    for (const std::size_t column : gap_columns_) {
      quality[column] = '\0';
    }
    if (!gap_columns_.empty()) {
      std::erase(quality, '\0');
    }
  }

  io::LineReader lines_;
  std::string file_stem_;
  io::LineReader::Part line_;
  bool at_end_ = false;
  bool fastq_ = false;
  bool headerless_ = false;
  std::int64_t records_ = 0;
  std::string header_;
  std::vector<std::size_t> gap_columns_;  // Of the current FASTQ record, whose qualities go with them.
  Record piece_;
  std::int64_t most_letters_ = no_limit;
  std::int64_t offset_ = 0;
  bool unfinished_ = false;
  bool within_line_ = false;
  std::exception_ptr fault_;
  Tally gap_signs_;
  Tally unnamed_;
};

SequenceReader::SequenceReader(io::Input input)
    : parser_(std::make_unique<SequenceParser>(std::move(input))) {}
SequenceReader::SequenceReader(SequenceReader&&) noexcept = default;
SequenceReader& SequenceReader::operator=(SequenceReader&&) noexcept = default;
SequenceReader::~SequenceReader() = default;

bool SequenceReader::next(Record& record) {
  return parser_->next(record);
}

bool SequenceReader::next_batch(RecordBatch& batch, const BatchLimits& limits) {
  return parser_->next_batch(batch, limits);
}

std::string SequenceReader::name() const {
  return parser_->input().name();
}

std::optional<std::int64_t> SequenceReader::expected_letters() const {
  const std::optional<std::int64_t> bytes = parser_->input().size();
  return bytes && parser_->is_fastq() ? *bytes / 2 : bytes;
}

std::vector<std::string> SequenceReader::notes() const {
  return parser_->notes();
}

namespace {

std::optional<std::string_view> first_repeated_name(const std::vector<Record>& records) {
  std::unordered_set<std::string_view> seen;
  for (const Record& record : records) {
    if (!seen.insert(record.name).second) {
      return record.name;
    }
  }
  return std::nullopt;
}

}  // namespace

SequenceFile read_sequences(io::Input input) {
  const std::string name = input.name();
  SequenceReader reader(std::move(input));
  SequenceFile file;
  for (Record record; reader.next(record);) {
    file.records.push_back(std::exchange(record, {}));
  }
  if (file.records.empty()) {
    throw InputError(fmt::format("{}: there are no sequences in it", name));
  }
  file.notes = reader.notes();
  if (const std::optional<std::string_view> repeated = first_repeated_name(file.records)) {
    file.notes.push_back(
        fmt::format("{}: several records are called {}; all are kept", name, io::quote(*repeated)));
  }
  return file;
}

SequenceFile read_sequences(const std::filesystem::path& path, const Cancellation& cancellation) {
  return read_sequences(io::Input(path, cancellation));
}

}  // namespace headrace::seq

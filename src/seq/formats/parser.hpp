// The rules of FASTA and FASTQ, a line at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/io/line_reader.hpp"
#include "headrace/seq/batch.hpp"
#include "headrace/seq/record.hpp"
#include "seq/formats/foreign.hpp"
#include "seq/formats/plain_text.hpp"

namespace headrace::seq {

/// The current line is always the first that no record has used yet, without the white space before it.
class SequenceParser {
 public:
  explicit SequenceParser(io::Input input);

  /// Reads the next header, unless a record is unfinished. False at the end.
  bool begin_record();
  /// Appends the record's letters. In FASTA it leaves the record unfinished soon after `letters` has that
  /// size.
  void read_letters(std::string& letters, std::size_t enough = std::string::npos);
  /// A short cut through those two, for as many records as are plain and at hand. There may be none.
  void read_plain_records(RecordBatch& batch, const BatchLimits& limits);
  /// A whole record, in the memory that `record` has. False at the end.
  bool read_record(Record& record);

  /// Whether what comes next is neither a header nor the end.
  bool at_bare_text() const { return !at_end_ && !fastq_ && !starts_with('>'); }
  /// The next line that is not blank or a comment, which must be one word of letters. False at the end.
  bool read_listed_pattern(std::string& letters);

  /// Of the record that was begun last.
  const std::string& name() const { return name_; }
  const std::string& description() const { return description_; }
  const std::string& quality() const { return quality_; }
  bool unfinished() const { return unfinished_; }

  /// How many have been begun.
  std::int64_t records() const { return records_; }
  bool is_fastq() const { return fastq_; }
  const io::Input& input() const { return lines_.input(); }
  std::vector<std::string> notes() const;

 private:
  /// How often something happened, and where first.
  struct Tally {
    std::int64_t count = 0;
    std::int64_t first_line = 0;

    void add(std::int64_t line) { first_line = count++ == 0 ? line : first_line; }
  };

  void advance();
  bool starts_with(char sign) const { return line_.text.starts_with(sign); }
  bool at_nothing() const {
    return starts_with('#') || starts_with(';') || (line_.text.empty() && line_.ends_line);
  }
  template <class Use>
  void consume_line(Use use);
  void skip_line();
  void skip_comments();
  std::string_view text_at_hand() const;
  bool move_past(LinesTaken taken);

  void read_header();
  void split_header(std::string_view line);
  void append_letters(std::string_view text, std::string& letters);
  void read_fasta_letters(std::string& letters, std::size_t enough);
  void read_fasta_part(std::string& letters);
  void check_not_prose(std::string_view letters);

  void read_fastq_letters(std::string& letters);
  void read_quality(std::size_t wanted);
  void append_quality(std::string_view text);
  [[noreturn]] void fail_quality_count(std::size_t wanted, std::int64_t line_number) const;

  io::LineReader lines_;
  std::string file_stem_;
  std::optional<std::int64_t> file_size_;
  io::LineReader::Part line_;
  bool within_line_ = false;  // `line_` is a later part of a long line.
  bool at_end_ = false;
  bool fastq_ = false;
  bool headerless_ = false;
  std::optional<ProseDetector> prose_;  // Until a file with no header has been judged.
  PlainText plain_;

  std::int64_t records_ = 0;
  bool unfinished_ = false;
  std::size_t first_letter_ = 0;  // Where the record's letters begin in the caller's string.
  std::string header_;
  std::string name_;
  std::string description_;
  std::string quality_;
  std::vector<std::size_t> gap_columns_;  // Of the current FASTQ record, whose qualities go with them.

  Tally gap_signs_;
  Tally unnamed_;
};

}  // namespace headrace::seq

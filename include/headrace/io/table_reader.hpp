// Tables of numbers, as programs and spreadsheets save them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/io/line_reader.hpp"

namespace headrace::io {

/// Fields are set apart by commas, semicolons, tabs, bars or blanks: whichever makes the most numbers of the
/// first lines. They may be quoted, and have decimal commas. Empty rows are passed over, as are comments
/// after `#`, `%` or `//`. Lines before the first row of numbers are titles, and one may name the columns.
class TableReader {
 public:
  /// With `takes_one_number`, a table in which no row has two numbers is read too.
  explicit TableReader(LineReader lines, bool takes_one_number = false);

  /// Of every row. It is 0 if there is no row with two numbers.
  std::size_t columns() const { return columns_; }
  /// One for each column, or none.
  const std::vector<std::string>& names() const { return names_; }
  /// The lines before the first row, but for comments and the names.
  const std::vector<std::string>& titles() const { return titles_; }

  /// One for each title. Throws InputError for a title that looks like a damaged first row, so it is not for
  /// formats that may begin with their sizes.
  std::vector<std::string> notes_on_titles() const;

  /// Moves to the next row. Throws InputError if that has another number of fields.
  bool next();

  /// How many rows that were passed over, after the names, had only empty fields.
  std::int64_t empty_rows() const { return empty_rows_; }
  /// How many of the comments so far had the fields of a row.
  std::int64_t commented_rows() const { return commented_rows_; }

  /// Of the current row. Nothing for an empty field, or one such as `NA`. Throws InputError for other text.
  std::optional<double> number(std::size_t column);

  std::string_view field(std::size_t column) const { return fields_[column]; }
  std::int64_t line_number() const { return line_number_; }
  /// The same as it stands, without the quotes around it.
  std::string text(std::size_t column) const;

  /// What the user should know of the rows that have been read.
  std::vector<std::string> notes() const;

  const std::string& name() const { return lines_.input().name(); }
  /// Throws an InputError of the form `file:line: cause`.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct Line {
    std::string text;
    std::int64_t number;
  };

  std::optional<std::string_view> next_line();
  void split(std::string_view line);
  std::size_t count_numbers(std::string_view line);
  void choose_delimiter();
  void count_if_row(std::string_view line);
  void find_first_row();
  void choose_names(const std::vector<std::string>& before);
  std::optional<double> unusual_number(std::size_t column);

  LineReader lines_;
  std::deque<Line> ahead_;
  std::string held_;  ///< The current line, if it came from those or was joined from several.
  std::int64_t line_number_ = 0;

  std::size_t least_numbers_ = 2;  ///< In a row.
  char delimiter_ = ' ';
  std::size_t columns_ = 0;
  std::vector<std::string> names_;
  std::vector<std::string> titles_;
  std::size_t titles_above_names_ = 0;
  std::vector<std::string_view> fields_;

  std::int64_t empty_rows_ = 0;
  std::int64_t commented_rows_ = 0;
  bool has_points_ = false;
  std::string first_with_comma_;
  bool commas_may_group_ = true;  ///< Whether each number with a comma looks like `12,345`.
};

}  // namespace headrace::io

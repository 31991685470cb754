// Numbers in rows, without a header that says how many.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <utility>

#include "headrace/io/table_reader.hpp"
#include "headrace/io/text.hpp"
#include "linalg/formats/entries.hpp"
#include "linalg/formats/numbers.hpp"
#include "linalg/formats/readers.hpp"
#include "linalg/sparse/room.hpp"

namespace headrace::linalg {
namespace {

using Rows = std::span<const TextStart::Row>;
constexpr auto nowhere = std::string_view::npos;

/// Without the empty cells and the comment after it.
std::string_view bare(std::string_view row) {
  row = io::trim(row);
  row = row.substr(0, std::min(row.find(" #"), row.find(" %")));
  return row.substr(0, row.find_last_not_of(",; \t") + 1);
}

std::int64_t count_words(std::string_view row) {
  std::int64_t count = 0;
  while (!io::take_word(row).empty()) {
    ++count;
  }
  return count;
}

/// Whether only blanks cut it.
bool is_plain(const TextStart::Row& row) {
  const std::string_view text = bare(row.text);
  const bool is_one_cell = text.starts_with('"') && text.find('"', 1) == text.size() - 1;
  return is_one_cell || text.find_first_of(",;|") == nowhere;
}

/// A first row that is damaged or missing must not pass for a title.
bool is_title(const TextStart::Row& row) {
  constexpr std::array<std::string_view, 8> no_values{"na",       "n/a",  "nan",  "inf",
                                                      "infinity", "null", "none", ""};
  std::string_view text = bare(row.text);
  text.remove_prefix(text.starts_with('"') ? 1 : 0);
  const std::string first = io::lower_case(text.substr(0, text.find_first_of(",;\" \t")));
  const std::string_view last = text.substr(text.find_last_of(" \t") + 1);
  const bool is_noted_value = count_words(text) == 2 && last.find('.') != nowhere && to_real(last);
  const bool has_letter = io::lower_case(text).find_first_of("abcdefghijklmnopqrstuvwxyz") != nowhere;
  return has_letter && !is_noted_value && std::ranges::find(no_values, first) == no_values.end() &&
         first.find_first_of("0123456789+-.(#") != 0;
}

/// Whether rows such as `1,5` are one column with decimal commas. Throws InputError if they may as well be
/// two.
bool has_decimal_commas(const Place& place, Rows rows) {
  const TextStart::Row* with_comma = nullptr;
  bool is_certain = false;
  bool may_group = true;
  for (const TextStart::Row& row : rows) {
    std::string_view text = bare(row.text);
    const bool is_quoted = text.size() > 2 && text.starts_with('"') && text.ends_with('"');
    text = is_quoted ? text.substr(1, text.size() - 2) : text;
    const std::size_t comma = text.find(',');
    if (comma == nowhere ? !io::to_number<std::int64_t>(text) : !to_real_with_comma(text)) {
      return false;
    }
    with_comma = with_comma == nullptr && comma != nowhere ? &row : with_comma;
    const bool has_leading_zero = comma != nowhere && text[comma + 1] == '0' && comma + 2 < text.size();
    is_certain = is_certain || is_quoted || comma == nowhere || has_leading_zero || text.starts_with("-0,") ||
                 row.text.ends_with(';');
    may_group = may_group && (comma == nowhere || (comma + 4 == text.size() && !text.starts_with("0,") &&
                                                   !text.starts_with("-0,")));
  }
  if (with_comma == nullptr || (!is_certain && rows.size() <= 2)) {
    return false;
  }
  if (!is_certain || may_group) {
    Place{.name = place.name, .line = with_comma->line}.fail(fmt::format(
        "the comma in {} may mark decimals or {}: write decimal points, and blanks between columns",
        io::quote(with_comma->text), is_certain ? "thousands" : "a second column"));
  }
  return true;
}

/// What spreadsheets and data frames write.
DenseMatrix read_delimited(CpuExecutor& cpu, io::LineReader lines, std::vector<std::string>& warnings) {
  io::TableReader table(std::move(lines));
  const Place place{.name = table.name()};
  if (table.columns() == 0) {
    place.fail("it has no rows of numbers, and is in no other format of matrices. It begins " +
               io::quote(table.titles().empty() ? "" : table.titles().front()));
  }
  // R and pandas write the names of the rows in a first column that has no name itself.
  const std::size_t first = !table.names().empty() && table.names().front().empty() ? 1 : 0;
  const auto columns = static_cast<std::int64_t>(table.columns() - first);
  const std::string reading = place.say("reading the table");
  std::vector<double> values;
  std::int64_t rows = 0;
  for (; table.next(); ++rows) {
    cpu.cancellation().throw_if_requested();
    make_room(cpu, values, columns, reading);
    for (std::size_t column = first; column < table.columns(); ++column) {
      const std::optional<double> value = table.number(column);
      if (!value || !std::isfinite(*value)) {
        table.fail(fmt::format("the value in column {} is {}", column + 1, value ? "not finite" : "missing"));
      }
      values.push_back(*value);
    }
  }
  warnings = table.notes();
  if (!table.titles().empty()) {
    warnings.push_back(
        place.say(fmt::format("the line {} is taken for a title", io::quote(table.titles().front()))));
  }
  if (first == 1) {
    warnings.push_back(place.say("its first column has no name, and is taken for the names of the rows"));
  }
  return dense_of_rows(cpu, rows, columns, std::move(values));
}

}  // namespace

Contents read_table(CpuExecutor& cpu, io::LineReader lines, const TextStart& start) {
  const std::string name = lines.input().name();
  const Place place{.name = name};
  Contents contents{.file = {.format = "table of numbers"}, .first_number = 0};
  const Rows rows(std::ranges::find_if_not(start.rows, is_title), start.rows.end());
  const bool has_titles = rows.size() < start.rows.size();
  const bool names_two_columns =
      has_titles && bare(start.rows[start.rows.size() - rows.size() - 1].text).find(',') != nowhere;
  const bool decimal_commas = !names_two_columns && has_decimal_commas(place, rows);
  if (rows.empty() || (!decimal_commas && !std::ranges::all_of(rows, is_plain)) ||
      (has_titles && count_words(bare(rows.front().text)) > 1)) {
    contents.dense = read_delimited(cpu, std::move(lines), contents.file.warnings);
  } else {
    while (lines.line_number() + 1 < rows.front().line) {
      lines.next();
    }
    const std::int64_t columns = std::max<std::int64_t>(count_words(bare(rows.front().text)), 1);
    std::vector<double> values =
        read_numbers(cpu, lines, {.width = columns, .decimal_commas = decimal_commas});
    const std::int64_t count = std::ssize(values) / columns;
    contents.dense = dense_of_rows(cpu, count, columns, std::move(values));
    if (has_titles) {
      contents.file.warnings.push_back(
          place.say(fmt::format("the line {} is taken for a title", io::quote(start.rows.front().text))));
    }
  }
  check_sizes(place, contents.dense->rows, contents.dense->columns);
  return contents;
}

}  // namespace headrace::linalg

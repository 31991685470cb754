#include "headrace/io/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/quoting.hpp"
#include "headrace/io/text.hpp"

namespace headrace::io {
namespace {

constexpr std::size_t lines_looked_at = 200;

bool begins_with_spreadsheet_error(std::string_view line) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
  return std::ranges::any_of(errors, [&](const char* error) { return line.starts_with(error); });
}

bool is_comment(std::string_view line) {
  return (line.starts_with('#') && !begins_with_spreadsheet_error(line)) || line.starts_with('%') ||
         line.starts_with("//");
}

std::string_view without_comment_mark(std::string_view line) {
  return trim(line.substr(std::min(line.find_first_not_of("#%/"), line.size())));
}

bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

std::optional<double> with_decimal_comma(std::string_view field) {
  const std::size_t comma = field.find(',');
  if (comma == std::string_view::npos || comma + 1 == field.size() || !is_digit(field[comma + 1])) {
    return std::nullopt;
  }
  std::string text(field);
  text[comma] = '.';
  return to_number(text);
}

bool is_number(std::string_view field) {
  return to_number(field) || with_decimal_comma(field);
}

bool is_missing(std::string_view field) {
  const std::string word = lower_case(field);
  return word.empty() || word == "na" || word == "n/a" || word == "#n/a" || word == "null" || word == "none";
}

/// Takes a field off the front of a line that begins with it, and leaves the delimiter.
std::string_view take_field(std::string_view& line, char delimiter) {
  std::size_t end = 0;
  if (line.starts_with('"')) {
    // A doubled quote closes and opens again.
    while (end < line.size() && line[end] == '"') {
      end = std::min(line.find('"', end + 1), line.size() - 1) + 1;
    }
  }
  while (end < line.size() && line[end] != delimiter && (delimiter != ' ' || line[end] != '\t')) {
    ++end;
  }
  const std::string_view field = trim(line.substr(0, end));
  line.remove_prefix(end);
  const bool quoted = field.size() >= 2 && field.front() == '"' && field.back() == '"';
  return quoted ? trim(field.substr(1, field.size() - 2)) : field;
}

/// Whether a field begins with a quote that the line does not close. One within a field, as in 5", is text.
bool ends_within_quotes(std::string_view line) {
  bool within = false;
  for (std::size_t quote = line.find('"'); quote != std::string_view::npos;
       quote = line.find('"', quote + 1)) {
    const bool may_open =
        quote == 0 || std::string_view(",;|\t \"").find(line[quote - 1]) != std::string_view::npos;
    within = !within && may_open;
  }
  return within;
}

/// Whether a line is half numbers or more, and has about enough of them for a row.
bool is_like_row(std::string line, std::size_t columns) {
  std::ranges::replace_if(
      line, [](char letter) { return letter == ',' || letter == ';' || letter == '|'; }, ' ');
  std::size_t words = 0;
  std::size_t numbers = 0;
  for (std::string_view rest = trim(line); !rest.empty(); ++words) {
    numbers += to_number(take_word(rest)) ? 1 : 0;
  }
  return numbers >= 2 && numbers + 2 >= columns && 2 * numbers >= words;
}

}  // namespace

TableReader::TableReader(LineReader lines, bool takes_one_number) : lines_(std::move(lines)) {
  std::deque<Line> start;
  for (std::size_t counted = 0; counted < lines_looked_at;) {
    const std::optional<std::string_view> line = next_line();
    if (!line) {
      break;
    }
    start.push_back({std::string(*line), line_number_});
    counted += is_comment(trim(*line)) ? 0 : 1;
  }
  ahead_ = std::move(start);
  choose_delimiter();
  if (takes_one_number &&
      std::ranges::all_of(ahead_, [&](const Line& line) { return count_numbers(line.text) < 2; })) {
    least_numbers_ = 1;
    choose_delimiter();
  }
  find_first_row();
}

std::optional<std::string_view> TableReader::next_line() {
  if (!ahead_.empty()) {
    held_ = std::move(ahead_.front().text);
    line_number_ = ahead_.front().number;
    ahead_.pop_front();
    return held_;
  }
  std::optional<std::string_view> line = lines_.next();
  while (line && trim(*line).empty()) {
    line = lines_.next();
  }
  line_number_ = lines_.line_number();
  if (!line || !ends_within_quotes(*line) || is_comment(trim(*line))) {
    return line;
  }
  constexpr int most_lines_in_a_row = 100;
  held_ = *line;
  while (ends_within_quotes(held_)) {
    line = lines_.next();
    if (!line || lines_.line_number() - line_number_ > most_lines_in_a_row) {
      fail("a quote is never closed");
    }
    held_.append(" ").append(*line);
  }
  return held_;
}

void TableReader::split(std::string_view line) {
  fields_.clear();
  while (true) {
    while (!line.empty() && (line.front() == ' ' || (line.front() == '\t' && delimiter_ != '\t'))) {
      line.remove_prefix(1);
    }
    if (delimiter_ == ' ' && (line.empty() || line.front() == '#')) {
      return;
    }
    fields_.push_back(take_field(line, delimiter_));
    if (line.empty()) {
      return;
    }
    line.remove_prefix(1);
  }
}

/// None in a comment.
std::size_t TableReader::count_numbers(std::string_view line) {
  split(line);
  return is_comment(trim(line)) ? 0 : std::ranges::count_if(fields_, is_number);
}

void TableReader::choose_delimiter() {
  char best = ' ';
  std::size_t most = 0;
  for (const char delimiter : {';', '\t', '|', ',', ' '}) {
    delimiter_ = delimiter;
    std::size_t numbers = 0;
    std::size_t rows = 0;
    std::size_t fields = 0;
    for (const Line& line : ahead_) {
      const std::size_t count = count_numbers(line.text);
      numbers += count >= least_numbers_ ? count : 0;
      rows += count >= least_numbers_ ? 1 : 0;
      fields += count >= least_numbers_ ? fields_.size() : 0;
    }
    // Numbers within text, as in an address, must not make blanks win over a delimiter that cuts every row.
    const bool only_adds_text =
        delimiter == ' ' && best != '\t' && most >= least_numbers_ * rows && numbers < fields;
    if (numbers > most && !only_adds_text) {
      most = numbers;
      best = delimiter;
    }
  }
  delimiter_ = best;
}

/// For a line that is passed over, once it is split.
void TableReader::count_if_row(std::string_view line) {
  if (fields_.size() == columns_) {
    empty_rows_ += std::ranges::all_of(fields_, &std::string_view::empty) ? 1 : 0;
    commented_rows_ +=
        is_comment(trim(line)) && columns_ > 1 && std::all_of(fields_.begin() + 1, fields_.end(), is_number)
            ? 1
            : 0;
  }
}

void TableReader::find_first_row() {
  std::map<std::size_t, int> rows_by_width;
  for (const Line& line : ahead_) {
    if (count_numbers(line.text) >= least_numbers_) {
      const int rows = ++rows_by_width[fields_.size()];
      columns_ = rows > rows_by_width[columns_] ? fields_.size() : columns_;
    }
  }
  std::vector<std::string> before;
  bool follows_names = false;
  for (; !ahead_.empty(); ahead_.pop_front()) {
    // A first row that is damaged must not pass for a title.
    const std::size_t numbers = count_numbers(ahead_.front().text);
    const bool begins_with_number = numbers > 0 && is_number(fields_.front());
    const bool is_full =
        fields_.size() == columns_ && delimiter_ != ' ' && !is_comment(trim(ahead_.front().text));
    const bool is_damaged =
        is_full && numbers == 1 && (follows_names || (!fields_[0].empty() && is_missing(fields_[0])));
    follows_names = is_full && numbers == 0 && !fields_.back().empty();
    const bool is_row = fields_.size() == columns_
                            ? numbers >= least_numbers_ || begins_with_number || is_damaged
                            : numbers >= 2 && begins_with_number;
    if (is_row && columns_ > 0) {
      break;
    }
    if (!std::ranges::all_of(fields_, &std::string_view::empty) || is_comment(trim(ahead_.front().text))) {
      before.emplace_back(ahead_.front().text);
      empty_rows_ = 0;
    }
    count_if_row(ahead_.front().text);
  }
  choose_names(before);
}

/// They are on the last line that has a different word for most columns: below it may be a line of units.
void TableReader::choose_names(const std::vector<std::string>& before) {
  const std::string* chosen = nullptr;
  std::size_t most_words = 1;
  for (const std::string& line : before) {
    const bool commented = is_comment(trim(line));
    split(commented ? without_comment_mark(trim(line)) : line);
    if (fields_.size() + 1 == columns_ && !commented &&
        (line.starts_with('"') || (delimiter_ == '\t' && columns_ > 2))) {
      fields_.emplace(fields_.begin());  // R writes no name for its column of row names.
    }
    std::vector<std::string_view> words = fields_;
    std::ranges::sort(words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
    const bool beats_the_last =
        commented && chosen != nullptr && !is_comment(trim(*chosen))
            ? words.size() > most_words
            : words.size() >= std::max(most_words, std::min<std::size_t>(columns_, 2));
    if (fields_.size() == columns_ && beats_the_last) {
      most_words = words.size();
      names_.assign(fields_.begin(), fields_.end());
      chosen = &line;
    }
  }
  for (const std::string& line : before) {
    titles_above_names_ = &line == chosen ? titles_.size() : titles_above_names_;
    if (&line != chosen && !is_comment(trim(line)) && !line.starts_with("sep=")) {
      titles_.emplace_back(trim(line));
    }
  }
}

bool TableReader::next() {
  while (const std::optional<std::string_view> line = columns_ > 0 ? next_line() : std::nullopt) {
    split(*line);
    // Files that were joined repeat their names.
    if (is_comment(trim(*line)) || std::ranges::all_of(fields_, &std::string_view::empty) ||
        std::ranges::equal(fields_, names_)) {
      count_if_row(*line);
      continue;
    }
    while (fields_.size() > columns_ && fields_.back().empty()) {
      fields_.pop_back();
    }
    if (fields_.size() != columns_) {
      fail(fmt::format("the row has {} field{}, and the others have {}: {}", fields_.size(),
                       fields_.size() == 1 ? "" : "s", columns_, quote(*line)));
    }
    return true;
  }
  return false;
}

std::optional<double> TableReader::number(std::size_t column) {
  std::optional<double> value = to_number(fields_[column]);
  if (value) {
    has_points_ = has_points_ || fields_[column].find('.') != std::string_view::npos;
  } else {
    value = unusual_number(column);
  }
  if (has_points_ && !first_with_comma_.empty()) {
    fail(
        fmt::format("some numbers have a point, and some a comma, as {} does: save them without separators "
                    "of thousands",
                    quote(first_with_comma_)));
  }
  return value;
}

std::optional<double> TableReader::unusual_number(std::size_t column) {
  const std::string_view field = fields_[column];
  const std::optional<double> value = with_decimal_comma(field);
  if (value) {
    const std::string_view digits = field.substr(field.starts_with('-') ? 1 : 0);
    commas_may_group_ = commas_may_group_ && digits.size() >= 5 && digits.size() <= 7 &&
                        digits[digits.size() - 4] == ',' && digits.front() != '0';
    if (first_with_comma_.empty()) {
      first_with_comma_ = field;
    }
  } else if (!is_missing(field)) {
    const std::string where = names_.empty() ? std::to_string(column + 1) : quote(names_[column]);
    fail(fmt::format("{} in column {} is not a number", quote(field), where));
  }
  if (value && commas_may_group_ && delimiter_ == ',') {
    fail(fmt::format("the comma in {} may mark decimals or thousands: save the numbers without commas",
                     quote(field)));
  }
  return value;
}

std::string TableReader::text(std::size_t column) const {
  return unescaped(fields_[column]);
}

std::vector<std::string> TableReader::notes_on_titles() const {
  std::vector<std::string> notes;
  for (const std::string& title : titles_) {
    if (notes.size() >= titles_above_names_ && is_like_row(title, columns_)) {
      throw InputError(fmt::format("{}: the line {} does not have the {} fields of the rows", name(),
                                   quote(title), columns_));
    }
    notes.push_back(fmt::format("{}: the line {} is taken for a title", name(), quote(title)));
  }
  return notes;
}

std::vector<std::string> TableReader::notes() const {
  std::vector<std::string> notes;
  if (!first_with_comma_.empty() && commas_may_group_) {
    notes.push_back(
        fmt::format("{}: the comma in numbers such as {} is taken to mark decimals, not thousands", name(),
                    quote(first_with_comma_)));
  }
  return notes;
}

void TableReader::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", name(), line_number_, cause));
}

}  // namespace headrace::io

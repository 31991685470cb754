#include "linalg/formats/fields.hpp"

#include <algorithm>

#include "headrace/io/text.hpp"
#include "linalg/formats/numbers.hpp"

namespace headrace::linalg {
namespace {

constexpr auto nowhere = std::string_view::npos;

TextStart cut_into_lines(std::string_view text, bool is_whole) {
  constexpr std::size_t most_looked_at = 200;
  TextStart start;
  while (!text.empty() && start.rows.size() < most_looked_at) {
    const std::size_t end = text.find_first_of("\r\n");
    if (end == nowhere && !is_whole) {
      break;
    }
    const std::string_view line = text.substr(0, end);
    start.lines.emplace_back(line);
    if (has_data(line)) {
      start.rows.push_back({.line = std::ssize(start.lines), .text = std::string(line)});
    }
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  }
  start.is_whole = is_whole && text.empty();
  return start;
}

std::string_view take_field(std::string_view& line, char delimiter) {
  std::size_t end = line.starts_with('{') && delimiter == ' ' ? line.rfind('}') + 1 : 0;
  // A doubled quote closes and opens again.
  while (end < line.size() && line[end] == '"' && line.find('"', end + 1) != nowhere) {
    end = line.find('"', end + 1) + 1;
  }
  while (end < line.size() && line[end] != delimiter && !(delimiter == ' ' && line[end] == '\t')) {
    ++end;
  }
  const std::string_view field = io::trim(line.substr(0, end));
  line.remove_prefix(std::min(end + 1, line.size()));
  const bool is_quoted =
      field.size() >= 2 && field.front() == field.back() && (field.front() == '"' || field.front() == '\'');
  return is_quoted ? io::trim(field.substr(1, field.size() - 2)) : field;
}

bool is_several_numbers(std::string_view field) {
  return to_real(io::take_word(field)) && to_real(io::take_word(field));
}

int score_row(std::string_view line, char delimiter, std::size_t labels,
              std::vector<std::string_view>& fields) {
  split_fields(line, delimiter, fields);
  if (fields.size() < 2 || fields[1].empty() || is_several_numbers(fields[0]) ||
      is_several_numbers(fields[1])) {
    return 0;
  }
  if (delimiter == ' ' && line.find('"') == nowhere &&
      std::any_of(fields.begin(), fields.begin() + labels,
                  [](std::string_view field) { return field.find_first_of(",;") != nowhere; })) {
    return 1;
  }
  // Names may have blanks in them, so blanks must not win over tabs by cutting a number off a name.
  const bool may_cut_names = delimiter == ' ' && line.find('\t') != nowhere;
  const bool has_weight =
      fields.size() > labels &&
      (to_real(fields[labels]) || to_real_with_comma(fields[labels]) || fields[labels].starts_with('{'));
  return has_weight && !may_cut_names ? 3 : 2;
}

}  // namespace

bool has_data(std::string_view line) {
  line = io::trim(line);
  // What a spreadsheet writes for a failed formula must not vanish as a comment.
  const bool is_failed_cell = line.starts_with("#N/A") || line.starts_with("#DIV/0!") ||
                              line.starts_with("#VALUE!") || line.starts_with("#NUM!") ||
                              line.starts_with("#REF!");
  // Spreadsheets write an empty row as its delimiters, and some editors end a file with Ctrl-Z.
  return line.find_first_not_of(",; \t\x1A") != nowhere &&
         (is_failed_cell || (line.front() != '#' && line.front() != '%'));
}

TextStart look_ahead(io::Input& input) {
  constexpr std::size_t enough_rows = 8;
  constexpr std::size_t most_bytes = std::size_t{1} << 26;
  // Saving a file again can double its byte-order mark. None may be left for the LineReader, which would then
  // see another text than this does.
  input.decode_text();
  input.decode_text();
  if (const std::string mark = input.peek(3);
      mark == "\xEF\xBB\xBF" || mark.starts_with("\xFF\xFE") || mark.starts_with("\xFE\xFF")) {
    Place{input.name()}.fail("it begins with several byte-order marks");
  }
  for (std::size_t size = std::size_t{1} << 14;; size *= 4) {
    const std::string text = input.peek(size);
    if (text.find('\0') != nowhere) {
      Place{input.name()}.fail(text.starts_with("MATLAB")
                                   ? "MATLAB's files are not read: save the matrix in Matrix Market's format"
                                   : "it is neither text, nor .npy or .npz");
    }
    TextStart start = cut_into_lines(text, text.size() < size);
    if (start.is_whole || start.rows.size() >= enough_rows || size >= most_bytes) {
      return start;
    }
  }
}

void split_fields(std::string_view line, char delimiter, std::vector<std::string_view>& fields) {
  fields.clear();
  while (true) {
    while (!line.empty() && is_gap(line.front()) && !(delimiter == '\t' && line.front() == '\t')) {
      line.remove_prefix(1);
    }
    if (line.empty() ||
        (delimiter == ' ' && fields.size() >= 2 && (line.front() == '#' || line.front() == '%'))) {
      break;
    }
    fields.push_back(take_field(line, delimiter));
  }
  while (!fields.empty() && fields.back().empty()) {
    fields.pop_back();
  }
}

char choose_delimiter(const TextStart& start, std::size_t labels) {
  std::vector<std::string_view> fields;
  char best = ' ';
  int best_score = 0;
  for (const char delimiter : {';', '\t', ',', ' '}) {
    int score = 0;
    for (const TextStart::Row& row : start.rows) {
      score += score_row(row.text, delimiter, labels, fields);
    }
    if (score > best_score) {
      best = delimiter;
      best_score = score;
    }
  }
  return best;
}

}  // namespace headrace::linalg

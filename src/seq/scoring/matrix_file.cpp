// Substitution matrices in NCBI's text form: a line of column letters, then a letter and its scores on each
// line.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "seq/scoring/matrix_table.hpp"

namespace headrace::seq {
namespace {

std::vector<std::string_view> split_fields(std::string_view line) {
  constexpr std::string_view separators = " \t,;\"";
  line = line.substr(0, line.find('#'));
  std::vector<std::string_view> fields;
  std::size_t begin = line.find_first_not_of(separators);
  while (begin != std::string_view::npos) {
    const std::size_t end = std::min(line.find_first_of(separators, begin), line.size());
    fields.push_back(line.substr(begin, end - begin));
    begin = line.find_first_not_of(separators, end);
  }
  return fields;
}

class MatrixParser {
 public:
  explicit MatrixParser(io::Input input)
      : lines_(std::move(input)),
        matrix_{.name = std::filesystem::path(lines_.input().name()).filename().string()} {}

  LabelledScores parse() {
    while (const std::optional<std::string_view> line = lines_.next()) {
      const std::vector<std::string_view> fields = split_fields(*line);
      if (fields.empty()) {
        continue;
      }
      if (matrix_.letters.empty()) {
        read_column_letters(fields);
      } else {
        read_row(fields);
      }
    }
    check_complete();
    return matrix_;
  }

 private:
  char parse_letter(std::string_view field) const {
    if (field.size() != 1 || !(is_residue(field[0]) || is_one_of(field[0], "-.?"))) {
      lines_.fail(fmt::format(
          "expected a letter, not {}; a matrix has a line of column letters, then a letter and its "
          "scores on each line",
          io::quote(field)));
    }
    return upper_case(field[0]);
  }

  int parse_score(std::string_view field) const {
    std::string_view digits = field.substr(field.starts_with('+') ? 1 : 0);
    if (const std::size_t point = digits.find_last_not_of('0');
        point < digits.size() && digits[point] == '.') {
      digits = digits.substr(0, point);  // Biopython writes 4.0.
    }
    int score = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), score);
    if (error != std::errc{} || end != digits.end() || score < -max_score_magnitude ||
        score > max_score_magnitude) {
      lines_.fail(fmt::format("{} is not a whole number from -{} to {}", io::quote(field),
                              max_score_magnitude, max_score_magnitude));
    }
    return score;
  }

  void read_column_letters(const std::vector<std::string_view>& fields) {
    for (const std::string_view field : fields) {
      const char letter = parse_letter(field);
      if (is_one_of(letter, matrix_.letters)) {
        lines_.fail(fmt::format("there are two columns for {}", letter));
      }
      matrix_.letters += letter;
    }
    matrix_.scores.resize(fields.size() * fields.size());
  }

  void read_row(const std::vector<std::string_view>& fields) {
    const char letter = parse_letter(fields[0]);
    const std::size_t size = matrix_.letters.size();
    const std::size_t row = matrix_.letters.find(letter);
    if (row == std::string::npos) {
      lines_.fail(fmt::format("there is a row for {} but no column", letter));
    }
    if (is_one_of(letter, row_letters_)) {
      lines_.fail(fmt::format("there are two rows for {}", letter));
    }
    if (fields.size() != size + 1) {
      lines_.fail(fmt::format("the row for {} has {} scores, but there are {} columns", letter,
                              fields.size() - 1, size));
    }
    row_letters_ += letter;
    for (std::size_t column = 0; column < size; ++column) {
      matrix_.scores[(row * size) + column] = parse_score(fields[column + 1]);
    }
  }

  void check_complete() const {
    if (matrix_.letters.empty()) {
      throw InputError(fmt::format("{}: there is no matrix in this file", lines_.input().name()));
    }
    for (const char letter : matrix_.letters) {
      if (!is_one_of(letter, row_letters_)) {
        lines_.fail(fmt::format("the file ends without a row for {}", letter));
      }
    }
  }

  io::LineReader lines_;
  LabelledScores matrix_;
  std::string row_letters_;
};

}  // namespace

LabelledScores read_matrix_file(io::Input input) {
  return MatrixParser(std::move(input)).parse();
}

}  // namespace headrace::seq

#include "linalg/formats/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"

namespace headrace::linalg {

std::optional<double> to_real(std::string_view word) {
  if (const std::optional<double> value = io::to_number(word)) {
    return value;
  }
  const std::size_t mark = word.find_first_of("EeDdQq+-", 1);
  if (mark == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view digits = word.substr(0, mark);
  const bool has_letter = word[mark] != '+' && word[mark] != '-';
  const std::optional<double> mantissa = io::to_number(digits);
  const std::optional<int> exponent = io::to_number<int>(word.substr(mark + (has_letter ? 1 : 0)));
  // Without its point, a date or a range such as 10-12 would pass for a number.
  if (!mantissa || !std::isfinite(*mantissa) || !exponent ||
      (!has_letter && digits.find('.') == std::string_view::npos)) {
    return std::nullopt;
  }
  const double beyond_range = *exponent < 0 ? 0 : std::numeric_limits<double>::infinity();
  return io::to_number(fmt::format("{}e{}", digits, *exponent))
      .value_or(std::copysign(beyond_range, *mantissa));
}

std::optional<double> to_real_with_comma(std::string_view word) {
  const std::size_t comma = word.find(',');
  if (comma == std::string_view::npos || comma + 1 == word.size() || !is_digit(word[comma + 1])) {
    return std::nullopt;
  }
  std::string text(word);
  text[comma] = '.';
  return to_real(text);
}

std::optional<std::int64_t> to_whole(std::string_view word) {
  if (const auto whole = io::to_number<std::int64_t>(word)) {
    return whole;
  }
  constexpr double exact_below = 0x1p53;
  const std::optional<double> real = io::to_number(word);
  if (real && std::abs(*real) < exact_below && *real == std::floor(*real)) {
    return static_cast<std::int64_t>(*real);
  }
  return std::nullopt;
}

double finite_real(const Place& place, std::string_view word, bool may_have_comma) {
  std::optional<double> value = to_real(word);
  if (!value && may_have_comma) {
    value = to_real_with_comma(word);
  }
  if (word.empty()) {
    place.fail("a value is missing, or the line is cut off");
  }
  if (!value) {
    const bool is_complex = word.find_first_of("0123456789") != std::string_view::npos &&
                            (word.ends_with('j') || word.ends_with("j)") || word.ends_with('i'));
    place.fail(io::quote(word) + (is_complex ? " is complex, and only real values are read"
                                  : to_real_with_comma(word)
                                      ? " has a comma, where numbers need a decimal point"
                                      : " is not a number"));
  }
  if (!std::isfinite(*value)) {
    place.fail(fmt::format("the value {} is not finite", io::quote(word)));
  }
  return *value;
}

std::int64_t take_count(const Place& place, std::string_view& line, std::string_view what) {
  const std::string_view word = io::take_word(line);
  const std::int64_t count = to_whole(word).value_or(-1);
  if (word.empty()) {
    place.fail(fmt::format("the line is cut off before {}", what));
  }
  if (count < 0) {
    place.fail(fmt::format("expected {}, and found {}", what, io::quote(word)));
  }
  return count;
}

}  // namespace headrace::linalg

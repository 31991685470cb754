// Numbers in text. The scanners are for the usual line, in a text that ends in `\n`. Each returns the end of
// what it took, or null, and then the caller reads the line again word by word.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include "linalg/formats/contents.hpp"

namespace headrace::linalg {

inline bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

inline bool is_gap(char character) {
  return character == ' ' || character == '\t';
}

inline const char* skip_gaps(const char* text) {
  while (is_gap(*text)) {
    ++text;
  }
  return text;
}

/// Appends digits to `value`, which may wrap around.
inline const char* append_digits(const char* text, std::uint64_t& value) {
  for (; is_digit(*text); ++text) {
    value = 10 * value + (*text - '0');
  }
  return text;
}

/// Digits alone.
inline const char* scan_whole(const char* text, std::int64_t& value) {
  constexpr int most_digits = 19;
  std::uint64_t digits = 0;
  const char* const end = append_digits(text, digits);
  value = static_cast<std::int64_t>(digits);
  return end == text || end - text > most_digits || value < 0 ? nullptr : end;
}

/// A finite real, rounded correctly.
inline const char* scan_real(const char* text, const char* text_end, double& value) {
  // Up to 15 digits and a power of ten are both exact, so their quotient is rounded once.
  static constexpr std::array<double, 16> powers{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  static constexpr std::array<double, 2> signs{1, -1};
  const int minus = *text == '-' ? 1 : 0;
  std::uint64_t digits = 0;
  const char* end = append_digits(text + minus, digits);
  const std::int64_t before_point = end - text - minus;
  std::int64_t after_point = 0;
  if (*end == '.') {
    const char* const fraction = end + 1;
    end = append_digits(fraction, digits);
    after_point = end - fraction;
  }
  if (before_point > 0 && before_point + after_point < std::ssize(powers) && *end <= ';') {
    value = signs[minus] * static_cast<double>(static_cast<std::int64_t>(digits)) / powers[after_point];
    return end;
  }
  const std::from_chars_result result = std::from_chars(text, text_end, value);
  return result.ec == std::errc() && std::isfinite(value) ? result.ptr : nullptr;
}

/// A word that is a real, also as Fortran writes them: `1.5D+03` or `1.5-103`. It may be NaN or infinite.
std::optional<double> to_real(std::string_view word);
/// The same for one with a decimal comma.
std::optional<double> to_real_with_comma(std::string_view word);
/// A word that is a whole number, also if it is written as a real.
std::optional<std::int64_t> to_whole(std::string_view word);

/// Throws InputError unless the word is a finite real.
double finite_real(const Place& place, std::string_view word, bool may_have_comma = false);
/// Takes a whole number that is not negative off a line. `what` completes "expected ...".
std::int64_t take_count(const Place& place, std::string_view& line, std::string_view what);

}  // namespace headrace::linalg

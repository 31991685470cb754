// Scanners for the usual line of a LineBlock, whose last `\n` and padding they rely on. Each returns the end
// of what it took, or null, and then the caller reads the line again word by word.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "headrace/io/number_type.hpp"
#include "linalg/formats/numbers.hpp"

namespace headrace::linalg {

inline const char* skip_gaps(const char* text) {
  while (is_gap(*text)) {
    ++text;
  }
  return text;
}

/// Appends digits to `value`, which may wrap around. It takes eight characters at a time, so that the length
/// of a number is not a branch to predict.
[[gnu::always_inline]] inline const char* append_digits(const char* text, std::uint64_t& value) {
  static constexpr std::array<std::uint64_t, 9> powers{1,       10,        100,        1'000,      10'000,
                                                       100'000, 1'000'000, 10'000'000, 100'000'000};
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  while (true) {
    std::uint64_t digits = io::load<std::uint64_t>(text) ^ (each_byte * '0');
    // A byte above 9 gets its top bit set. A carry spoils only the bytes after such a one.
    const std::uint64_t others = ((digits + each_byte * (0x80 - 10)) | digits) & (each_byte * 0x80);
    const int count = std::countr_zero(others) / 8;
    if (count == 0) {
      return text;
    }
    // Neighbours are joined into numbers of two digits, of four, and of eight.
    digits <<= 64 - 8 * count;
    digits = (digits * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    digits = (digits * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    value = value * powers[count] + (digits * (1 + (std::uint64_t{10'000} << 32)) >> 32);
    if (count < 8) {
      return text + count;
    }
    text += 8;
  }
}

/// More may not fit in 64 bits.
inline constexpr int most_digits = 19;

/// Digits alone.
[[gnu::always_inline]] inline const char* scan_whole(const char* text, std::int64_t& value) {
  std::uint64_t digits = 0;
  const char* const end = append_digits(text, digits);
  value = static_cast<std::int64_t>(digits);
  return end == text || end - text > most_digits || value < 0 ? nullptr : end;
}

/// The rest of `scan_real`, for a number that goes on after its first digits, which end at `end`.
const char* scan_fraction(const char* text, const char* end, const char* text_end, std::uint64_t digits,
                          double& value);

/// A finite real, rounded correctly.
[[gnu::always_inline]] inline const char* scan_real(const char* text, const char* text_end, double& value) {
  const int minus = *text == '-' ? 1 : 0;
  std::uint64_t digits = 0;
  const char* end = text + minus;
  // One digit is usual, in stencils and before the point of scientific notation.
  if (is_digit(end[0]) && !is_digit(end[1])) {
    digits = *end++ - '0';
  } else {
    end = append_digits(end, digits);
  }
  if (*end > ' ' || end == text + minus || end - text >= most_digits) {
    return scan_fraction(text, end, text_end, digits, value);
  }
  value = std::copysign(static_cast<double>(static_cast<std::int64_t>(digits)), -minus);
  return end;
}

}  // namespace headrace::linalg

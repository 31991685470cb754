// Reals whose digits are at hand already, by the first step of Lemire, "Number Parsing at a Gigabyte per
// Second", 2021. Handing them all to std::from_chars would read the digits twice.
#include "linalg/formats/scan.hpp"

#include <charconv>
#include <optional>

namespace headrace::linalg {
namespace {

using Wide = __uint128_t;

/// It is at least `leading_bits` times two to the `exponent`, and exceeds that by little more than one in the
/// last of those bits.
struct PowerOfTen {
  std::uint64_t leading_bits = 0;
  int exponent = 0;
};

/// Within this, results and their scales are far from the ends of a double's range.
constexpr int greatest_power = 250;

constexpr auto powers_of_ten = [] {
  std::array<PowerOfTen, 2 * greatest_power + 1> powers{};
  for (const int direction : {1, -1}) {
    // With its top bit at 123, a tenfold fits. What each step cuts off is far below the 64 bits that are
    // kept.
    constexpr int top = 123;
    Wide bits = Wide{1} << top;
    int exponent = -top;
    for (int power = 0; power <= greatest_power; ++power) {
      powers[greatest_power + direction * power] = {
          .leading_bits = static_cast<std::uint64_t>(bits >> (top - 63)), .exponent = exponent + top - 63};
      for (bits = direction > 0 ? bits * 10 : bits / 10; bits >> top > 1; ++exponent) {
        bits >>= 1;
      }
      for (; bits >> top == 0; --exponent) {
        bits <<= 1;
      }
    }
  }
  return powers;
}();

/// Nothing for the few products that are too near the middle between two doubles to tell.
std::optional<double> times_power_of_ten(std::uint64_t digits, std::int64_t power) {
  if (digits == 0) {
    return 0;
  }
  if (power < -greatest_power || power > greatest_power) {
    return std::nullopt;
  }
  const PowerOfTen& factor = powers_of_ten[greatest_power + power];
  const int shift = std::countl_zero(digits);
  constexpr int dropped_bits = 66;
  const auto least = static_cast<std::int64_t>(Wide{digits << shift} * factor.leading_bits >> dropped_bits);
  // The true product lies between these two, so if they round alike then it does too.
  if (static_cast<double>(least) != static_cast<double>(least + 2)) {
    return std::nullopt;
  }
  const std::int64_t biased_exponent = 1023 + factor.exponent + dropped_bits - shift;
  return static_cast<double>(least) * std::bit_cast<double>(biased_exponent << 52);
}

}  // namespace

const char* scan_fraction(const char* text, const char* end, const char* text_end, std::uint64_t digits,
                          double& value) {
  const int minus = *text == '-' ? 1 : 0;
  const std::int64_t before_point = end - text - minus;
  std::int64_t counted = digits == 0 && before_point == 1 ? 0 : before_point;
  std::int64_t power = 0;
  if (*end == '.') {
    const char* const fraction = end + 1;
    end = append_digits(fraction, digits);
    power = fraction - end;
    counted -= power;
  }
  bool is_usual = before_point > 0 && counted <= most_digits;
  if (*end == 'e' || *end == 'E' || *end == 'D' || *end == 'd') {
    const int sign = end[1] == '-' ? -1 : 1;
    const char* const first = end + (end[1] == '-' || end[1] == '+' ? 2 : 1);
    int exponent = 0;
    for (end = first; is_digit(*end) && end - first < 4; ++end) {
      exponent = 10 * exponent + (*end - '0');
    }
    is_usual = is_usual && end > first && !is_digit(*end);
    power += sign * exponent;
  }
  if (const std::optional<double> size = is_usual ? times_power_of_ten(digits, power) : std::nullopt) {
    value = std::copysign(*size, -minus);
    return end;
  }
  const std::from_chars_result result = std::from_chars(text, text_end, value);
  return result.ec == std::errc() && std::isfinite(value) ? result.ptr : nullptr;
}

}  // namespace headrace::linalg

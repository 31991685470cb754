#include "headrace/core/bytes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstddef>

#include "headrace/core/error.hpp"

namespace headrace {
namespace {

/// 0 if it is no unit.
double bytes_in_unit(std::string unit) {
  std::ranges::transform(unit, unit.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (unit.empty() || unit == "b") {
    return 1;
  }
  const std::size_t power = std::string_view("kmgt").find(unit.front());
  const std::string rest = unit.substr(1);
  const bool known = power != std::string_view::npos && (rest.empty() || rest == "b" || rest == "ib");
  return known ? std::pow(1024.0, static_cast<double>(power + 1)) : 0;
}

}  // namespace

std::string format_bytes(std::int64_t bytes) {
  if (bytes < 1024) {
    return fmt::format("{} B", bytes);
  }
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  // What would round to 1024.0 moves up too.
  while (amount >= 1023.95) {
    amount /= 1024;
    ++unit;
  }
  return fmt::format("{:.1f} {}", amount, units[unit]);
}

std::int64_t parse_size(std::string_view text) {
  constexpr double too_many_bytes = 0x1p63;
  const char* const end = std::to_address(text.end());
  double number = 0;
  const char* const unit =
      std::from_chars(std::to_address(text.begin()), end, number, std::chars_format::fixed).ptr;
  const double bytes = number * bytes_in_unit({unit, end});
  if (std::isnan(bytes) || bytes < 1 || bytes >= too_many_bytes) {
    throw InputError(fmt::format("'{}' is not a size such as 512M or 1.5G", text));
  }
  return static_cast<std::int64_t>(bytes);
}

}  // namespace headrace

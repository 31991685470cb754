#include "headrace/core/bytes.hpp"

#include <fmt/core.h>

#include <array>
#include <cstddef>

namespace headrace {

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

}  // namespace headrace

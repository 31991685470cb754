#pragma once

#include <cmath>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "headrace/io/text.hpp"

namespace headrace::io {

struct Unit {
  std::string_view name;  ///< Empty for a bare number.
  double size;
};

/// A finite number that ends in one of the units, in any letter case, times that unit's size.
inline std::optional<double> to_quantity(std::string_view text, std::initializer_list<Unit> units) {
  const std::string lowered = lower_case(trim(text));
  for (const Unit& unit : units) {
    if (lowered.ends_with(lower_case(unit.name))) {
      const std::optional<double> number =
          to_number(trim(std::string_view(lowered).substr(0, lowered.size() - unit.name.size())));
      if (number && std::isfinite(*number)) {
        return *number * unit.size;
      }
    }
  }
  return std::nullopt;
}

}  // namespace headrace::io

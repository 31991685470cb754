#pragma once

#include <cstdint>

#include "headrace/core/transfer.hpp"
#include "headrace/core/view.hpp"

namespace headrace {

/// Points that someone else owns.
struct Points {
  View<const double> coordinates;  ///< x, y and perhaps z of the first point, then of the second, and so on.
  int dimension = 3;               ///< 2 or 3.
  Memory memory = Memory::host;

  std::int64_t size() const { return coordinates.size() / dimension; }
};

}  // namespace headrace

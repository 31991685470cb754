// D2Q9 and D3Q19, with the populations in one set of fields (Bailey and others, 2009).
//
// An even step reads a cell's own slots and writes each population to its opposite's. An odd step reads from
// the neighbours' slots and writes to those same slots. So no two cells touch one slot, and after each pair
// of steps a cell has its own incoming populations. Each is stored less its weight, which keeps its digits.
#pragma once

#include <cstdint>

#include "flow/engine/grid.hpp"

namespace headrace::flow {

inline constexpr int most_directions = 19;

/// Direction 0 is at rest, and the others are in opposite pairs. The first nine are those of a plane.
HEADRACE_HOST_DEVICE constexpr int directions_in(int dimensions) {
  return dimensions == 2 ? 9 : 19;
}

HEADRACE_HOST_DEVICE constexpr int opposite(int direction) {
  return direction == 0 ? 0 : ((direction - 1) ^ 1) + 1;
}

/// -1, 0 or 1.
HEADRACE_HOST_DEVICE constexpr int step_along(int direction, int axis) {
  const unsigned forward = axis == 0   ? 1U << 1 | 1U << 5 | 1U << 7 | 1U << 11 | 1U << 13
                           : axis == 1 ? 1U << 3 | 1U << 5 | 1U << 8 | 1U << 15 | 1U << 17
                                       : 1U << 9 | 1U << 11 | 1U << 14 | 1U << 15 | 1U << 18;
  return static_cast<int>(forward >> direction & 1) - static_cast<int>(forward >> opposite(direction) & 1);
}

HEADRACE_HOST_DEVICE constexpr Cell step_of(int direction) {
  return {step_along(direction, 0), step_along(direction, 1), step_along(direction, 2)};
}

HEADRACE_HOST_DEVICE constexpr double weight_of(int direction, int dimensions) {
  const bool is_straight = direction <= 4 || direction == 9 || direction == 10;
  return direction == 0    ? (dimensions == 2 ? 4.0 / 9 : 1.0 / 3)
         : !is_straight    ? 1.0 / 36
         : dimensions == 2 ? 1.0 / 9
                           : 1.0 / 18;
}

/// Whether no ghost or halo is beside the row, other than at its ends.
HEADRACE_HOST_DEVICE inline bool is_inner_row(const Cell& cell, const Cell& cells, int dimensions) {
  return cell[1] > 0 && cell[1] + 1 < cells[1] &&
         (dimensions == 2 || (cell[2] > 0 && cell[2] + 1 < cells[2]));
}

/// Where the populations are in one step.
template <class T>
struct Populations {
  T* slots;
  Grid grid;
  bool is_odd;

  HEADRACE_HOST_DEVICE std::int64_t offset(int direction) const { return grid.index(step_of(direction)); }
  HEADRACE_HOST_DEVICE T* own(int direction) const { return slots + direction * grid.size; }
  /// Fields of those that leave each cell in this step.
  HEADRACE_HOST_DEVICE T* outgoing(int direction) const {
    return is_odd ? slots + direction * grid.size + offset(direction)
                  : slots + opposite(direction) * grid.size;
  }
  /// Those that it collides, which lie where their opposites will.
  HEADRACE_HOST_DEVICE T* incoming(int direction) const { return outgoing(opposite(direction)); }
  /// Those that the neighbour in this direction sends back.
  HEADRACE_HOST_DEVICE T* returning(int direction) const {
    return outgoing(opposite(direction)) + offset(direction);
  }
};

}  // namespace headrace::flow

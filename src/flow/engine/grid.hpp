// One rank's part of a structured grid, as kernels see it.
#pragma once

#include <array>
#include <cstdint>

#include "headrace/core/view.hpp"

namespace headrace::flow {

/// x, y and z, of which x is the fastest in memory.
using Cell = std::array<int, 3>;

/// A range along the axis that is cut among ranks, counted from this rank's first plane.
struct Planes {
  int begin = 0;
  int end = 0;
};

struct Box {
  Cell begin{};
  Cell end{};

  HEADRACE_HOST_DEVICE int extent(int axis) const { return end[axis] - begin[axis]; }
  HEADRACE_HOST_DEVICE std::int64_t rows() const { return std::int64_t{extent(1)} * extent(2); }
  HEADRACE_HOST_DEVICE std::int64_t cells() const { return rows() * extent(0); }
  HEADRACE_HOST_DEVICE Cell cell(std::int64_t number) const {
    const std::int64_t row = number / extent(0);
    return {begin[0] + static_cast<int>(number - row * extent(0)),
            begin[1] + static_cast<int>(row % extent(1)), begin[2] + static_cast<int>(row / extent(1))};
  }
};

/// Each row begins on a cache line, and a whole vector may be read at any cell or at any of its neighbours.
struct Grid {
  Cell cells{};
  Cell halo{};          ///< Ghost cells on either side.
  int cut = 1;          ///< The slowest axis: y, or z in three dimensions.
  int first_plane = 0;  ///< In the whole domain.
  int all_planes = 0;
  std::array<std::int64_t, 3> stride{};
  std::int64_t origin = 0;  ///< Where in a field the cell (0, 0, 0) is. Pointers to fields point there.
  std::int64_t size = 0;    ///< From one field to the next.

  HEADRACE_HOST_DEVICE std::int64_t index(const Cell& cell) const {
    return cell[0] + cell[1] * stride[1] + cell[2] * stride[2];
  }
  Planes planes() const { return {0, cells[cut]}; }
  /// Whether the low (0) or the high (1) side of an axis is one of the whole domain.
  bool reaches(int axis, int side) const {
    return axis != cut || (side == 0 ? first_plane == 0 : first_plane + cells[cut] == all_planes);
  }
  Box box() const { return {{}, cells}; }
  Box box(Planes range) const {
    Box part = box();
    part.begin[cut] = range.begin;
    part.end[cut] = range.end;
    return part;
  }
  /// The cells next to a side, with the ghosts of the earlier axes. So filling the ghosts axis by axis also
  /// fills the corners.
  Box layer(int axis, int side, Planes range) const {
    Box part = box(range);
    for (int earlier = 0; earlier < axis; ++earlier) {
      part.begin[earlier] = -1;
      ++part.end[earlier];
    }
    part.begin[axis] = side == 0 ? 0 : cells[axis] - 1;
    part.end[axis] = part.begin[axis] + 1;
    return part;
  }
  /// From the whole domain's numbering to this rank's, and back.
  Cell local(Cell cell) const {
    cell[cut] -= first_plane;
    return cell;
  }
  Cell global(Cell cell) const {
    cell[cut] += first_plane;
    return cell;
  }
  bool owns(const Cell& local_cell) const { return local_cell[cut] >= 0 && local_cell[cut] < cells[cut]; }
};

}  // namespace headrace::flow

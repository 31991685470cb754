// The cells of a raster and their eight neighbours.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "headrace/core/view.hpp"

#ifdef __CUDA_ARCH__
#define HEADRACE_UNROLL_DIRECTIONS _Pragma("unroll")
#elif defined(__CUDACC__)
#define HEADRACE_UNROLL_DIRECTIONS
#else
#define HEADRACE_UNROLL_DIRECTIONS _Pragma("GCC unroll 8")
#endif

namespace headrace::terrain {

/// Directions go clockwise from 0 for north-east, so the odd ones are straight. A set of them has a bit each.
inline constexpr int direction_count = 8;

HEADRACE_HOST_DEVICE constexpr int opposite(int direction) {
  return direction ^ 4;
}

// Two bits for each direction hold its step, plus one.
HEADRACE_HOST_DEVICE constexpr int step_east(int direction) {
  return (0x406A >> 2 * direction & 3) - 1;
}

HEADRACE_HOST_DEVICE constexpr int step_south(int direction) {
  return (0x06A4 >> 2 * direction & 3) - 1;
}

HEADRACE_HOST_DEVICE inline bool has_several(unsigned directions) {
  return (directions & (directions - 1)) != 0;
}

/// Of a set that is not empty.
HEADRACE_HOST_DEVICE inline int first_of(unsigned directions) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(directions)) - 1;
#else
  return std::countr_zero(directions);
#endif
}

/// In rising order. On a GPU each direction is a constant, so that arrays stay in registers.
template <class Step>
HEADRACE_HOST_DEVICE void for_directions(unsigned directions, const Step& step) {
#ifdef __CUDA_ARCH__
#pragma unroll
  for (int direction = 0; direction < direction_count; ++direction) {
    if ((directions >> direction & 1) != 0) {
      step(direction);
    }
  }
#else
  for (; directions != 0; directions &= directions - 1) {
    step(first_of(directions));
  }
#endif
}

struct Place {
  std::int64_t cell;
  std::int32_t column;
  std::int32_t row;
  bool is_inner;  ///< Off the raster's edge.
};

struct Lattice {
  std::int32_t width;
  std::int32_t height;

  HEADRACE_HOST_DEVICE std::int64_t cells() const { return std::int64_t{width} * height; }
  HEADRACE_HOST_DEVICE std::int64_t offset(int direction) const {
    return step_south(direction) * std::int64_t{width} + step_east(direction);
  }

  HEADRACE_HOST_DEVICE Place place_of(std::int64_t cell) const {
    const std::int32_t row = static_cast<std::int32_t>(cell) / width;
    const std::int32_t column = static_cast<std::int32_t>(cell) - row * width;
    return {cell, column, row, row > 0 && row + 1 < height && column > 0 && column + 1 < width};
  }

  /// A neighbour's value, or `beyond` if there is none.
  template <class T, class Value>
  HEADRACE_HOST_DEVICE Value beside(View<T> values, const Place& place, int direction, Value beyond) const {
    const std::int32_t column = place.column + step_east(direction);
    const std::int32_t row = place.row + step_south(direction);
    const bool exists = place.is_inner || (column >= 0 && column < width && row >= 0 && row < height);
    return exists ? values[place.cell + offset(direction)] : beyond;
  }
};

template <class T>
inline constexpr T no_number = std::numeric_limits<T>::quiet_NaN();
template <class T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();

/// Heights as the jobs work on them. Where water leaves, as beyond the edge, they are minus infinity. Other
/// cells without data are NaN, and so neither above nor below any.
template <class T>
struct Surface {
  Lattice lattice;
  View<T> heights;

  HEADRACE_HOST_DEVICE static bool has_data(T height) { return height > -infinity<T>; }

  HEADRACE_HOST_DEVICE T beside(const Place& place, int direction) const {
    return lattice.beside(heights, place, direction, -infinity<T>);
  }
};

}  // namespace headrace::terrain

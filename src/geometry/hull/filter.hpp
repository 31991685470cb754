// The passes over all points: their bounds, their extremes, and which of them may be on the hull.
//
// The filter is Akl and Toussaint's, with the rotated frames of Mei's CudaPre3D.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "geometry/cloud.hpp"
#include "geometry/hull/plane.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"

namespace headrace::geometry {

struct Survey {
  Bounds bounds;
  std::int64_t first_not_finite;  ///< Or the cloud's size. If there is one, the bounds mean nothing.
};

/// The axes of the frame, of its three turns by 45 degrees, and its cube's four diagonals.
inline constexpr int filter_axes = 13;

/// Its parts are 0, 1 or -1. So a position along it is a sum, which rounds alike with fused multiply-adds.
HEADRACE_HOST_DEVICE inline Vector3 filter_axis(int axis) {
  // The numbers above the middle of 27, in base 3 with the digits -1, 0 and 1.
  const int code = axis + filter_axes + 1;
  const int x = code / 9 - 1;
  const int y = code / 3 % 3 - 1;
  const int z = code % 3 - 1;
  return {static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)};
}

/// A position between -3 and 3 in 32 bits that rise with it.
HEADRACE_HOST_DEVICE inline std::uint32_t rough_position(double position) {
  return std::bit_cast<std::uint32_t>(static_cast<float>(position + 4));
}

/// Directions go forward and then backward along each axis.
HEADRACE_HOST_DEVICE inline std::uint32_t rough_position(const Vector3& local, int direction) {
  const double position = dot(filter_axis(direction / 2), local);
  return rough_position(direction % 2 == 0 ? position : -position);
}

/// For each direction, the first point of the greatest rough position.
using Extremes = std::array<std::int64_t, 2 * filter_axes>;

/// The most that a hull of the extremes can have.
inline constexpr int most_filter_planes = 2 * (2 * filter_axes) - 4;

/// All their numbers are finite.
struct FilterPlanes {
  Plane planes[most_filter_planes];
  int count = 0;
};

Survey survey(CpuExecutor& cpu, const Cloud& cloud);
Survey survey(GpuExecutor& gpu, const Cloud& cloud);

Extremes find_extremes(CpuExecutor& cpu, const Cloud& cloud, const Frame& frame);
Extremes find_extremes(GpuExecutor& gpu, const Cloud& cloud, const Frame& frame);

/// Sets a point's flag to 0 if it is surely below all planes, and else to 1.
void flag_survivors(CpuExecutor& cpu, const Cloud& cloud, const Frame& frame, const FilterPlanes& planes,
                    View<std::uint8_t> flags);
void flag_survivors(GpuExecutor& gpu, const Cloud& cloud, const Frame& frame, const FilterPlanes& planes,
                    View<std::uint8_t> flags);

}  // namespace headrace::geometry

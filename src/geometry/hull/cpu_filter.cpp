// A thread takes a tile of points, and lays it out axis by axis in its cache. Each lane then has a point.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "geometry/hull/filter.hpp"
#include "headrace/core/integers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "geometry/hull/cpu_filter.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#ifndef HEADRACE_FILTER_TILES
#define HEADRACE_FILTER_TILES
namespace headrace::geometry {
namespace {

constexpr int tile_points = 512;
using RoughExtremes = std::array<std::uint32_t, 2 * filter_axes>;

}  // namespace
}  // namespace headrace::geometry
#endif

HWY_BEFORE_NAMESPACE();
namespace headrace::geometry::HWY_NAMESPACE {
namespace {

namespace simd = hwy::HWY_NAMESPACE;
using Doubles = simd::CappedTag<double, 8>;

/// In the frame's coordinates. A tile that is not full is filled up with its first point.
struct Tile {
  HWY_ALIGN double x[tile_points];
  HWY_ALIGN double y[tile_points];
  HWY_ALIGN double z[tile_points];

  Tile(const Cloud& points, const Frame& given) {
    const Frame frame = given;
    if (points.dimension == 3) {
      load<3>(points.coordinates, static_cast<int>(points.size), frame);
    } else {
      load<2>(points.coordinates, static_cast<int>(points.size), frame);
    }
    for (double* const axis : {x, y, z}) {
      std::fill(axis + points.size, axis + tile_points, axis[0]);
    }
  }

  template <int dimension>
  void load(const double* HWY_RESTRICT coordinates, int size, const Frame& frame) {
    for (int index = 0; index < size; ++index) {
      x[index] = (coordinates[index * dimension] - frame.centre.x) * frame.scale.x;
      y[index] = (coordinates[index * dimension + 1] - frame.centre.y) * frame.scale.y;
      z[index] = dimension == 3 ? (coordinates[index * dimension + 2] - frame.centre.z) * frame.scale.z : 0;
    }
  }
};

Survey survey_tile(const Cloud& points) {
  const Tile tile(points, {.centre = {0, 0, 0}, .scale = {1, 1, 1}});
  const Doubles tag;
  std::array<double, 3> least{};
  std::array<double, 3> greatest{};
  // It turns to NaN at a coordinate that is not finite.
  auto zero = simd::Zero(tag);
  int axis = 0;
  for (const double* const values : {tile.x, tile.y, tile.z}) {
    auto low = simd::Load(tag, values);
    auto high = low;
    for (std::size_t index = 0; index < tile_points; index += simd::Lanes(tag)) {
      const auto value = simd::Load(tag, values + index);
      low = simd::Min(low, value);
      high = simd::Max(high, value);
      zero = simd::Or(zero, simd::Sub(value, value));
    }
    least[axis] = simd::GetLane(simd::MinOfLanes(tag, low));
    greatest[axis++] = simd::GetLane(simd::MaxOfLanes(tag, high));
  }
  std::int64_t bad = points.size;
  if (!simd::AllTrue(tag, simd::Eq(zero, simd::Zero(tag)))) {
    for (bad = 0; std::isfinite(tile.x[bad]) && std::isfinite(tile.y[bad]) && std::isfinite(tile.z[bad]);) {
      ++bad;
    }
  }
  return {{{least[0], least[1], least[2]}, {greatest[0], greatest[1], greatest[2]}}, bad};
}

RoughExtremes extremes_of_tile(const Cloud& points, const Frame& frame) {
  const Tile tile(points, frame);
  const Doubles tag;
  RoughExtremes extremes{};
  for (int axis = 0; axis < filter_axes; ++axis) {
    const Vector3 along = filter_axis(axis);
    auto low = simd::Set(tag, 4);
    auto high = simd::Set(tag, -4);
    for (std::size_t index = 0; index < tile_points; index += simd::Lanes(tag)) {
      auto position = simd::Mul(simd::Set(tag, along.x), simd::Load(tag, tile.x + index));
      position = simd::MulAdd(simd::Set(tag, along.y), simd::Load(tag, tile.y + index), position);
      position = simd::MulAdd(simd::Set(tag, along.z), simd::Load(tag, tile.z + index), position);
      low = simd::Min(low, position);
      high = simd::Max(high, position);
    }
    extremes[2 * axis] = rough_position(simd::GetLane(simd::MaxOfLanes(tag, high)));
    extremes[2 * axis + 1] = rough_position(-simd::GetLane(simd::MinOfLanes(tag, low)));
  }
  return extremes;
}

void flag_tile(const Cloud& points, const Frame& frame, const FilterPlanes& planes, std::uint8_t* flags) {
  const Tile tile(points, frame);
  const Doubles tag;
  // How far each point is above the lowest that a plane may be.
  HWY_ALIGN double clearances[tile_points];
  std::fill_n(clearances, tile_points, -1.0);
  for (const Plane& plane : View(planes.planes, planes.count)) {
    const auto normal_x = simd::Set(tag, plane.normal.x);
    const auto normal_y = simd::Set(tag, plane.normal.y);
    const auto normal_z = simd::Set(tag, plane.normal.z);
    const auto start = simd::Set(tag, plane.doubt - plane.offset);
    HWY_UNROLL(4)
    for (std::size_t index = 0; index < tile_points; index += simd::Lanes(tag)) {
      auto clearance = simd::MulAdd(normal_x, simd::Load(tag, tile.x + index), start);
      clearance = simd::MulAdd(normal_y, simd::Load(tag, tile.y + index), clearance);
      clearance = simd::MulAdd(normal_z, simd::Load(tag, tile.z + index), clearance);
      simd::Store(simd::Max(clearance, simd::Load(tag, clearances + index)), tag, clearances + index);
    }
  }
  std::transform(clearances, clearances + points.size, flags,
                 [](double clearance) { return clearance >= 0; });
}

}  // namespace
}  // namespace headrace::geometry::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::geometry {
namespace {

HWY_EXPORT(survey_tile);
HWY_EXPORT(extremes_of_tile);
HWY_EXPORT(flag_tile);

Cloud tile_of(const Cloud& cloud, std::int64_t tile) {
  const std::int64_t first = tile * tile_points;
  return {cloud.coordinates + first * cloud.dimension,
          std::min<std::int64_t>(tile_points, cloud.size - first), cloud.dimension};
}

template <class Step>
void for_each_tile(CpuExecutor& cpu, const Cloud& cloud, const Step& step) {
  constexpr std::int64_t tiles_at_least = 32;
  cpu.parallel_for(ceil_div(cloud.size, tile_points), tiles_at_least,
                   [&](std::int64_t begin, std::int64_t end) {
                     for (std::int64_t tile = begin; tile < end; ++tile) {
                       cpu.cancellation().throw_if_requested();
                       step(tile, tile_of(cloud, tile));
                     }
                   });
}

}  // namespace

Survey survey(CpuExecutor& cpu, const Cloud& cloud) {
  std::vector<Survey> tiles(ceil_div(cloud.size, tile_points));
  for_each_tile(cpu, cloud, [&](std::int64_t tile, const Cloud& points) {
    tiles[tile] = HWY_DYNAMIC_DISPATCH(survey_tile)(points);
  });
  Bounds bounds = tiles.front().bounds;
  for (std::int64_t tile = 0; tile < std::ssize(tiles); ++tile) {
    if (tiles[tile].first_not_finite < tile_of(cloud, tile).size) {
      return {bounds, tile * tile_points + tiles[tile].first_not_finite};
    }
    bounds.take_in(tiles[tile].bounds);
  }
  return {bounds, cloud.size};
}

Extremes find_extremes(CpuExecutor& cpu, const Cloud& cloud, const Frame& frame) {
  std::vector<RoughExtremes> tiles(ceil_div(cloud.size, tile_points));
  for_each_tile(cpu, cloud, [&](std::int64_t tile, const Cloud& points) {
    tiles[tile] = HWY_DYNAMIC_DISPATCH(extremes_of_tile)(points, frame);
  });
  Extremes extremes{};
  for (int direction = 0; direction < 2 * filter_axes; ++direction) {
    const auto best =
        std::ranges::max_element(tiles, {}, [&](const RoughExtremes& of) { return of[direction]; });
    std::int64_t index = (best - tiles.begin()) * tile_points;
    while (index + 1 < cloud.size &&
           rough_position(frame.local(cloud[index]), direction) < (*best)[direction]) {
      ++index;
    }
    extremes[direction] = index;
  }
  return extremes;
}

void flag_survivors(CpuExecutor& cpu, const Cloud& cloud, const Frame& frame, const FilterPlanes& planes,
                    View<std::uint8_t> flags) {
  for_each_tile(cpu, cloud, [&](std::int64_t tile, const Cloud& points) {
    HWY_DYNAMIC_DISPATCH(flag_tile)(points, frame, planes, &flags[tile * tile_points]);
  });
}

}  // namespace headrace::geometry
#endif

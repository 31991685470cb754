// Each thread strides over the points and keeps its own extremes. A warp joins them, and one of its lanes
// offers them to the whole.
#include <cmath>
#include <cstdint>
#include <vector>

#include "geometry/hull/filter.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/kernel/atomic.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::geometry {
namespace {

constexpr int block_threads = 256;

kernel::LaunchShape shape_for(const GpuExecutor& gpu, const Cloud& cloud) {
  constexpr int blocks_a_multiprocessor = 3;
  return {.blocks = std::min<std::int64_t>(ceil_div(cloud.size, block_threads),
                                           blocks_a_multiprocessor * gpu.multiprocessors()),
          .threads = block_threads};
}

template <class Step>
__device__ __forceinline__ void for_own_points(const Cloud& cloud, const Step& step) {
#pragma unroll 2
  for (std::int64_t index = std::int64_t{blockIdx.x} * block_threads + threadIdx.x; index < cloud.size;
       index += std::int64_t{gridDim.x} * block_threads) {
    step(index, cloud[index]);
  }
}

template <class T>
__device__ __forceinline__ T greatest_in_warp(T value) {
  for (int distance = 1; distance < kernel::warp_size; distance *= 2) {
    const T other = __shfl_xor_sync(kernel::all_lanes, value, distance);
    value = other > value ? other : value;
  }
  return value;
}

template <class T>
__device__ __forceinline__ void offer_greatest(T& place, T value) {
  value = greatest_in_warp(value);
  if (threadIdx.x % kernel::warp_size == 0) {
    kernel::atomic_max(place, value);
  }
}

__device__ __forceinline__ void offer_least(double& place, double value) {
  value = -greatest_in_warp(-value);
  if (threadIdx.x % kernel::warp_size == 0) {
    kernel::atomic_min(place, value);
  }
}

constexpr Bounds no_bounds() {
  return {{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
}

__global__ void __launch_bounds__(block_threads) survey_points(Cloud cloud, Survey* all) {
  Bounds own = no_bounds();
  std::int64_t bad = cloud.size;
  for_own_points(cloud, [&](std::int64_t index, const Vector3& point) {
    own.take_in({point, point});
    if (index < bad && !(std::isfinite(point.x) && std::isfinite(point.y) && std::isfinite(point.z))) {
      bad = index;
    }
  });
  if (bad < cloud.size) {
    kernel::atomic_min(all->first_not_finite, bad);
  }
  offer_least(all->bounds.least.x, own.least.x);
  offer_least(all->bounds.least.y, own.least.y);
  offer_least(all->bounds.least.z, own.least.z);
  offer_greatest(all->bounds.greatest.x, own.greatest.x);
  offer_greatest(all->bounds.greatest.y, own.greatest.y);
  offer_greatest(all->bounds.greatest.z, own.greatest.z);
}

/// A key has the rough position above the complement of the index.
__global__ void __launch_bounds__(block_threads) find_keys(Cloud cloud, Frame frame, std::uint64_t* keys) {
  std::uint64_t own[2 * filter_axes] = {};
  for_own_points(cloud, [&](std::int64_t index, const Vector3& point) {
    const Vector3 local = frame.local(point);
#pragma unroll
    for (int direction = 0; direction < 2 * filter_axes; ++direction) {
      const std::uint64_t key =
          std::uint64_t{rough_position(local, direction)} << 32 | ~static_cast<std::uint32_t>(index);
      own[direction] = key > own[direction] ? key : own[direction];
    }
  });
#pragma unroll
  for (int direction = 0; direction < 2 * filter_axes; ++direction) {
    offer_greatest(keys[direction], own[direction]);
  }
}

}  // namespace

Survey survey(GpuExecutor& gpu, const Cloud& cloud) {
  const Survey nothing{no_bounds(), cloud.size};
  Buffer<Survey> all(gpu, {&nothing, 1});
  kernel::launch(gpu, survey_points, shape_for(gpu, cloud), cloud, all.data());
  return all.download().front();
}

Extremes find_extremes(GpuExecutor& gpu, const Cloud& cloud, const Frame& frame) {
  Buffer<std::uint64_t> keys(gpu, 2 * filter_axes);
  keys.fill_bytes(0);
  kernel::launch(gpu, find_keys, shape_for(gpu, cloud), cloud, frame, keys.data());
  Extremes extremes{};
  std::ranges::transform(keys.download(), extremes.begin(),
                         [](std::uint64_t key) { return ~static_cast<std::uint32_t>(key); });
  return extremes;
}

void flag_survivors(GpuExecutor& gpu, const Cloud& cloud, const Frame& frame, const FilterPlanes& planes,
                    View<std::uint8_t> flags) {
  const Buffer<Plane> copy(gpu, View(planes.planes, planes.count));
  kernel::for_each(gpu, cloud.size, [=, all = copy.view()] __device__(std::int64_t index) {
    const Vector3 local = frame.local(cloud[index]);
    bool survives = false;
    for (const Plane& plane : all) {
      survives |= plane.height(local) >= -plane.doubt;
    }
    flags[index] = survives ? 1 : 0;
  });
}

}  // namespace headrace::geometry

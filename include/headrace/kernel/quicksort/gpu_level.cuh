// What the kernels of one level of the GPU's quicksort hand to each other.
#pragma once

#include <algorithm>
#include <cstdint>

#include "headrace/core/integers.hpp"
#include "headrace/core/view.hpp"
#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/quicksort/pivots.hpp"

namespace headrace::kernel::quick {

/// Its multiprocessors hold only 1024 threads.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
inline constexpr bool on_turing = true;
#else
inline constexpr bool on_turing = false;
#endif

/// The sizes of the work, for elements of some size. Each kernel fits into 64 KB of shared memory.
template <int bytes>
struct Tuning {
  /// A block that partitions a tile has a thread for each bucket.
  static constexpr int greatest_depth = bytes <= 16 ? 9 : 8;
  static constexpr int tile_threads = 1 << greatest_depth;
  /// As many as fit, since a bucket's share of a tile is written as one run.
  static constexpr int tile_items = std::min((bytes <= 16 ? 110 : 140) / (bytes + 2), 16);
  /// Blocks on a multiprocessor, which bound the registers. Scattering is slower with more than two.
  static constexpr int count_blocks = bytes <= 8 && !on_turing ? 3 : 2;
  static constexpr int scatter_blocks = 2;
  static constexpr int leaf_threads = 256;
  static constexpr int leaf_items = std::clamp(152 / bytes, 3, 21) | 1;
};

template <class Sizes>
inline constexpr int tile_size = Sizes::tile_threads * Sizes::tile_items;
template <class Sizes>
inline constexpr int leaf_size = Sizes::leaf_threads * Sizes::leaf_items;

/// The type that CUDA's 64-bit atomics take.
using Counter = unsigned long long;

/// A stretch of elements that is too long for one block to sort.
struct Segment {
  std::int64_t begin = 0;
  std::int64_t size = 0;
  std::int64_t first_tile = 0;
  std::int64_t first_bucket = 0;
  int depth = 0;
  bool any_repeats = false;
};

/// A stretch that one block finishes.
struct Leaf {
  std::int64_t begin = 0;
  int size = 0;
  bool all_equal = false;
};

/// The work that a level leaves behind.
struct Totals {
  Counter leaves = 0;
  Counter segments = 0;
  Counter tiles = 0;
  Counter buckets = 0;
};

template <class T>
struct Level {
  int number = 0;
  const T* source = nullptr;
  T* target = nullptr;
  /// Whether `target` is the output, where equal elements can stay.
  bool into_output = false;
  Segment* segments = nullptr;

  std::uint16_t* bucket_of_element = nullptr;
  int* segment_of_tile = nullptr;
  std::uint16_t* tile_counts = nullptr;  ///< For each tile, a count for each of its threads' buckets.

  // For each bucket of each segment.
  T* trees = nullptr;
  std::uint16_t* repeats = nullptr;
  Counter* places = nullptr;  ///< First its size, and then where its next element goes.

  Totals* totals = nullptr;
  Leaf* leaves = nullptr;
  Segment* next_segments = nullptr;

  __device__ Pivots<T> pivots(const Segment& segment) const {
    return {trees + segment.first_bucket, repeats + segment.first_bucket, segment.depth};
  }
};

/// The sum of the values of all lower threads. `warp_sums` is shared, with a place for each warp.
template <class Number>
__device__ __forceinline__ Number sum_before(Number value, Number* warp_sums) {
  const int lane = static_cast<int>(threadIdx.x) % warp_size;
  const int warp = static_cast<int>(threadIdx.x) / warp_size;
  const auto sum_up_to_lane = [lane](Number sum) {
#pragma unroll
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const Number lower = __shfl_up_sync(all_lanes, sum, distance);
      sum += lane >= distance ? lower : 0;
    }
    return sum;
  };
  const Number in_warp = sum_up_to_lane(value);
  if (lane == warp_size - 1) {
    warp_sums[warp] = in_warp;
  }
  __syncthreads();
  const Number of_warps = sum_up_to_lane(lane < warp ? warp_sums[lane] : 0);
  return __shfl_sync(all_lanes, of_warps, warp_size - 1) + in_warp - value;
}

}  // namespace headrace::kernel::quick

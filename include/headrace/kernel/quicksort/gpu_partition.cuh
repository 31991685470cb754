// The two passes of a level over its elements. A block takes one tile of a segment, and each of its warps a
// stretch of the tile, in rows of 32 neighbours.
//
//   count_tile    finds each element's bucket and notes it, and adds the tile's counts to the buckets' sizes.
//   scatter_tile  claims room in each bucket with one atomic addition, groups the tile by bucket in shared
//                 memory, and writes it out in that order, so that neighbouring threads write neighbours.
#pragma once

#include <cstddef>
#include <cstdint>

#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/quicksort/gpu_level.cuh"

namespace headrace::kernel::quick {

/// What a thread has of its block's tile.
template <class Sizes>
struct TilePart {
  int size;            ///< Of the whole tile.
  std::int64_t first;  ///< The thread's element in the first row.
  int rows;            ///< In which it has one. May be more than there are, or negative.

  __device__ explicit TilePart(const Segment& segment) {
    const std::int64_t before = (blockIdx.x - segment.first_tile) * tile_size<Sizes>;
    const std::int64_t left = segment.size - before;
    size = left < tile_size<Sizes> ? static_cast<int>(left) : tile_size<Sizes>;
    const int lane = static_cast<int>(threadIdx.x) % warp_size;
    const int in_tile = (static_cast<int>(threadIdx.x) - lane) * Sizes::tile_items + lane;
    first = segment.begin + before + in_tile;
    rows = (size - in_tile + warp_size - 1) >> 5;
  }

  /// Calls `step(row, index of the element)`. Most tiles are whole, and need no test for each row.
  template <class Step>
  __device__ __forceinline__ void for_each_row(const Step& step) const {
    if (rows >= Sizes::tile_items) {
#pragma unroll
      for (int row = 0; row < Sizes::tile_items; ++row) {
        step(row, first + row * warp_size);
      }
    } else {
#pragma unroll
      for (int row = 0; row < Sizes::tile_items; ++row) {
        if (row < rows) {
          step(row, first + row * warp_size);
        }
      }
    }
  }
};

template <class Sizes, class T>
struct CountMemory {
  T tree[Sizes::tile_threads];
  unsigned counts[Sizes::tile_threads];
  std::uint16_t repeats[Sizes::tile_threads];
};

template <class Sizes, class T, class Less>
__global__ void __launch_bounds__(Sizes::tile_threads, Sizes::count_blocks)
    count_tile(Level<T> level, Less less) {
  constexpr int items = Sizes::tile_items;
  auto& shared = *shared_memory<CountMemory<Sizes, T>>();
  const Segment segment = level.segments[level.segment_of_tile[blockIdx.x]];
  const TilePart<Sizes> part(segment);
  const int own_bucket = static_cast<int>(threadIdx.x);
  const bool has_bucket = own_bucket < 1 << segment.depth;

  T elements[items];
  if (part.rows < items) {
    // The comparator must see only real elements.
#pragma unroll
    for (T& element : elements) {
      element = level.source[segment.begin];
    }
  }
  part.for_each_row([&](int row, std::int64_t index) { elements[row] = level.source[index]; });
  if (has_bucket) {
    shared.tree[own_bucket] = level.pivots(segment).tree[own_bucket];
    shared.repeats[own_bucket] = level.pivots(segment).repeats[own_bucket];
    shared.counts[own_bucket] = 0;
  }
  __syncthreads();

  if (part.rows > 0) {
    unsigned buckets[items];
    const Pivots<T> pivots{shared.tree, shared.repeats, segment.depth};
    pivots.template classify<items>(elements, buckets, segment.any_repeats, less);
    part.for_each_row([&](int row, std::int64_t index) {
      atomicAdd(&shared.counts[buckets[row]], 1U);
      level.bucket_of_element[index] = static_cast<std::uint16_t>(buckets[row]);
    });
  }
  __syncthreads();

  const unsigned count = has_bucket ? shared.counts[own_bucket] : 0;
  level.tile_counts[std::int64_t{blockIdx.x} * Sizes::tile_threads + own_bucket] =
      static_cast<std::uint16_t>(count);
  if (count > 0) {
    atomicAdd(&level.places[segment.first_bucket + own_bucket], Counter{count});
  }
}

template <class Sizes, class T>
struct ScatterMemory {
  T elements[tile_size<Sizes>];
  /// For each bucket, its elements' places in the target less their places here.
  std::int64_t shifts[Sizes::tile_threads];
  int next_places[Sizes::tile_threads];
  int warp_sums[warp_size];
  std::uint16_t buckets[tile_size<Sizes>];
};

/// Whether the warp's lanes all have this bucket.
__device__ __forceinline__ bool whole_row_in(unsigned bucket) {
  return __all_sync(all_lanes, bucket == __shfl_sync(all_lanes, bucket, 0)) != 0;
}

/// Gives each of the warp's lanes a place in its bucket. Atomics on one address take turns, so a row that
/// falls into one bucket, as those of sorted or equal elements do, takes its places at once.
__device__ __forceinline__ int take_row_of_places(int* next_places, unsigned bucket) {
  if (!whole_row_in(bucket)) {
    return atomicAdd(&next_places[bucket], 1);
  }
  const int lane = static_cast<int>(threadIdx.x) % warp_size;
  const int first = lane == 0 ? atomicAdd(&next_places[bucket], warp_size) : 0;
  return __shfl_sync(all_lanes, first, 0) + lane;
}

template <class Sizes, class T>
__global__ void __launch_bounds__(Sizes::tile_threads, Sizes::scatter_blocks) scatter_tile(Level<T> level) {
  constexpr int items = Sizes::tile_items;
  auto& shared = *shared_memory<ScatterMemory<Sizes, T>>();
  const int own_bucket = static_cast<int>(threadIdx.x);
  const int count = level.tile_counts[std::int64_t{blockIdx.x} * Sizes::tile_threads + own_bucket];
  const Segment segment = level.segments[level.segment_of_tile[blockIdx.x]];
  const TilePart<Sizes> part(segment);

  T elements[items];
  unsigned buckets[items] = {};
  part.for_each_row([&](int row, std::int64_t index) {
    elements[row] = level.source[index];
    buckets[row] = level.bucket_of_element[index];
  });
  const Counter claimed =
      count > 0 ? atomicAdd(&level.places[segment.first_bucket + own_bucket], static_cast<Counter>(count))
                : 0;
  const int first_place = sum_before(count, shared.warp_sums);
  shared.next_places[own_bucket] = first_place;
  __syncthreads();

  const auto put = [&](int row, int place) {
    shared.elements[place] = elements[row];
    shared.buckets[place] = static_cast<std::uint16_t>(buckets[row]);
  };
  if (__all_sync(all_lanes, part.rows >= items) != 0 && whole_row_in(buckets[0])) {
#pragma unroll
    for (int row = 0; row < items; ++row) {
      put(row, take_row_of_places(shared.next_places, buckets[row]));
    }
  } else {
    part.for_each_row(
        [&](int row, std::int64_t /*index*/) { put(row, atomicAdd(&shared.next_places[buckets[row]], 1)); });
  }
  shared.shifts[own_bucket] = static_cast<std::int64_t>(claimed) - first_place;
  __syncthreads();

#pragma unroll
  for (int row = 0; row < items; ++row) {
    const int place = row * Sizes::tile_threads + static_cast<int>(threadIdx.x);
    if (place < part.size) {
      level.target[shared.shifts[shared.buckets[place]] + place] = shared.elements[place];
    }
  }
}

}  // namespace headrace::kernel::quick

// The two small steps of a level, each with a block for a segment: choosing its pivots before the elements
// are counted, and making the next work out of its buckets after.
#pragma once

#include <cstdint>

#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/quicksort/block_sort.cuh"
#include "headrace/kernel/quicksort/gpu_level.cuh"

namespace headrace::kernel::quick {

template <class Sizes, class T, class Less>
__global__ void __launch_bounds__(Sizes::leaf_threads) choose_pivots(Level<T> level, Less less) {
  constexpr int most_samples_a_bucket = 16;
  T* const sample = shared_memory<T>();
  const Segment segment = level.segments[blockIdx.x];
  const int buckets = 1 << segment.depth;
  const int fitting = leaf_size<Sizes> >> segment.depth;
  const int step = fitting < most_samples_a_bucket ? fitting : most_samples_a_bucket;
  const int samples = buckets * step;
  const int thread = static_cast<int>(threadIdx.x);

  if (blockIdx.x == 0 && thread == 0) {
    *level.totals = {};
  }
  const std::int64_t stride = segment.size / samples;
  copy_rows<Sizes::leaf_threads, Sizes::leaf_items>(sample, samples, [&](int index) {
    return level.source[sample_position(index, stride, segment.begin, level.number)];
  });
  __syncthreads();
  block_sort<Sizes::leaf_items>(sample, samples, less);

  bool repeats = false;
  for (int bucket = thread; bucket < buckets; bucket += Sizes::leaf_threads) {
    repeats |= level.pivots(segment).set(bucket, sample, step, less);
    level.places[segment.first_bucket + bucket] = 0;
  }
  if (__syncthreads_or(repeats) != 0 && thread == 0) {
    level.segments[blockIdx.x].any_repeats = true;
  }
  for (std::int64_t tile = thread; tile * tile_size<Sizes> < segment.size; tile += Sizes::leaf_threads) {
    level.segment_of_tile[segment.first_tile + tile] = static_cast<int>(blockIdx.x);
  }
}

template <class Sizes>
struct PlanMemory {
  Counter warp_sums[warp_size];
  Counter starts[Sizes::tile_threads + 1];
  /// For each bucket, the first that does not fit into a leaf with it and those between.
  int beyond[Sizes::tile_threads];
  bool leads[Sizes::tile_threads];
};

template <class Sizes, class T>
__device__ void add_segment(const Level<T>& level, std::int64_t begin, std::int64_t size) {
  Segment segment{.begin = begin, .size = size};
  segment.depth = tree_depth(size, leaf_size<Sizes>, Sizes::greatest_depth);
  const auto tiles = static_cast<Counter>(ceil_div(size, tile_size<Sizes>));
  segment.first_tile = static_cast<std::int64_t>(atomicAdd(&level.totals->tiles, tiles));
  segment.first_bucket =
      static_cast<std::int64_t>(atomicAdd(&level.totals->buckets, Counter{1} << segment.depth));
  level.next_segments[atomicAdd(&level.totals->segments, Counter{1})] = segment;
}

/// Equal elements need only be copied to the output, by as many blocks as they would fill. The lanes that
/// have such a bucket take turns, and the whole warp lists its leaves.
template <class Sizes, class T>
__device__ void add_equal_leaves(const Level<T>& level, bool has_equals, std::int64_t begin,
                                 std::int64_t size) {
  const std::int64_t count = ceil_div(size, leaf_size<Sizes>);
  const Counter first = has_equals ? atomicAdd(&level.totals->leaves, static_cast<Counter>(count)) : 0;
  for (unsigned lanes = __ballot_sync(all_lanes, has_equals); lanes != 0; lanes &= lanes - 1) {
    const int owner = __ffs(static_cast<int>(lanes)) - 1;
    Leaf* const leaves = level.leaves + __shfl_sync(all_lanes, first, owner);
    const std::int64_t its_begin = __shfl_sync(all_lanes, begin, owner);
    const std::int64_t its_size = __shfl_sync(all_lanes, size, owner);
    for (std::int64_t leaf = threadIdx.x % warp_size; leaf * leaf_size<Sizes> < its_size; leaf += warp_size) {
      const std::int64_t left = its_size - leaf * leaf_size<Sizes>;
      leaves[leaf] = {.begin = its_begin + leaf * leaf_size<Sizes>,
                      .size = left < leaf_size<Sizes> ? static_cast<int>(left) : leaf_size<Sizes>,
                      .all_equal = true};
    }
  }
}

/// A thread takes a bucket. Small neighbours are joined into one leaf, so that its block has enough to do.
template <class Sizes, class T>
__global__ void __launch_bounds__(Sizes::tile_threads) plan_buckets(Level<T> level) {
  auto& shared = *shared_memory<PlanMemory<Sizes>>();
  const Segment segment = level.segments[blockIdx.x];
  const int buckets = 1 << segment.depth;
  const int bucket = static_cast<int>(threadIdx.x);

  const Counter own_size = bucket < buckets ? level.places[segment.first_bucket + bucket] : 0;
  const Counter start = segment.begin + sum_before(own_size, shared.warp_sums);
  if (bucket < buckets) {
    level.places[segment.first_bucket + bucket] = start;
  }
  shared.starts[bucket] = start;
  if (bucket == Sizes::tile_threads - 1) {
    shared.starts[bucket + 1] = start + own_size;
  }
  shared.leads[bucket] = false;
  __syncthreads();

  int beyond = bucket + 1;
  for (int step = buckets / 2; step > 0; step /= 2) {
    if (beyond + step <= buckets && shared.starts[beyond + step] - start <= leaf_size<Sizes>) {
      beyond += step;
    }
  }
  shared.beyond[bucket] = beyond;
  __syncthreads();
  if (bucket == 0) {
    for (int leader = 0; leader < buckets; leader = shared.beyond[leader]) {
      shared.leads[leader] = true;
    }
  }
  __syncthreads();

  const auto begin = static_cast<std::int64_t>(start);
  const auto size = static_cast<std::int64_t>(shared.leads[bucket] ? shared.starts[beyond] - start : 0);
  const bool has_equals = size > leaf_size<Sizes> && level.pivots(segment).holds_equals(bucket);
  if (size > leaf_size<Sizes> && !has_equals) {
    add_segment<Sizes>(level, begin, size);
  } else if (size > 0 && !has_equals) {
    level.leaves[atomicAdd(&level.totals->leaves, Counter{1})] = {begin, static_cast<int>(size)};
  }
  add_equal_leaves<Sizes>(level, has_equals && !level.into_output, begin, size);
}

}  // namespace headrace::kernel::quick

// A merge sort of one block's elements in shared memory, which needs no greatest value to pad with.
//
// Each thread owns `items` neighbouring places. It sorts their elements in registers, and then in each round
// finds by bisection what of two sorted runs belongs in its places, and merges that. `items` is odd, so the
// threads' places begin in different banks.
#pragma once

#include <cstdint>
#include <utility>

#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/quicksort/network.hpp"

namespace headrace::kernel::quick {

template <int items, bool merging>
inline constexpr Network network_of = merging ? make_merging_network(items) : make_network(items);

/// Steps that reach past the first `count` elements are left out, unless all are known to be there.
template <int low, int high, bool all_there, class T, class Less>
__device__ __forceinline__ void order_two(T* own, int count, const Less& less) {
  if (all_there || high < count) {
    const T first = own[low];
    const T second = own[high];
    const bool swap = less(second, first);
    own[low] = swap ? second : first;
    own[high] = swap ? first : second;
  }
}

template <int items, bool merging, bool all_there, class T, class Less, int... steps>
__device__ __forceinline__ void run_steps(T* own, int count, const Less& less,
                                          std::integer_sequence<int, steps...> /*steps*/) {
  (order_two<network_of<items, merging>.steps[steps].low, network_of<items, merging>.steps[steps].high,
             all_there>(own, count, less),
   ...);
}

template <int items, bool merging, class T, class Less>
__device__ __forceinline__ void run_network(T* own, int count, bool all_there, const Less& less) {
  constexpr std::make_integer_sequence<int, network_of<items, merging>.size> steps;
  if (all_there) {
    run_steps<items, merging, true>(own, count, less, steps);
  } else {
    run_steps<items, merging, false>(own, count, less, steps);
  }
}

/// Of the first `count` elements of the merge of two runs, how many come from the left one.
template <class Index, class T, class Less>
__device__ __forceinline__ Index merge_split(const T* left, Index left_size, const T* right, Index right_size,
                                             Index count, const Less& less) {
  Index low = count > right_size ? count - right_size : 0;
  Index high = count < left_size ? count : left_size;
  while (low < high) {
    const Index middle = (low + high) >> 1;
    if (less(right[count - 1 - middle], left[middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

__device__ __forceinline__ void meet(int threads) {
  if (threads <= warp_size) {
    __syncwarp();
  } else {
    __syncthreads();
  }
}

template <int items, int merge, class T, class Less>
__device__ __forceinline__ void merge_into(T* own, const T* elements, int* splits, int size,
                                           int threads_a_run, bool all_there, const Less& less) {
  const int thread = static_cast<int>(threadIdx.x);
  const int begin = (thread & -(2 * threads_a_run)) * items;
  const int middle = begin + threads_a_run * items < size ? begin + threads_a_run * items : size;
  const int end = middle + threads_a_run * items < size ? middle + threads_a_run * items : size;
  const int before = thread * items - begin;
  const int count = size - thread * items < items ? size - thread * items : items;
  const int from_left = count <= 0 ? 0
                                   : merge_split(elements + begin, middle - begin, elements + middle,
                                                 end - middle, before, less);
  int left = begin + from_left;
  int right = middle + before - from_left;
  if constexpr (merge == 0) {
    if (count <= 0) {
      return;
    }
    T next_left = elements[left];
    T next_right = elements[right];
#pragma unroll
    for (int item = 0; item < items; ++item) {
      const bool take_right = right < end && (left >= middle || less(next_right, next_left));
      own[item] = take_right ? next_right : next_left;
      right += take_right;
      left += !take_right;
      const T next = elements[take_right ? right : left];
      next_right = take_right ? next : next_right;
      next_left = take_right ? next_left : next;
    }
  } else {
    splits[thread] = right;
    meet(2 * threads_a_run);
    if (count <= 0) {
      return;
    }
    const int right_end = thread * items + items >= end ? end : splits[thread + 1];
    const int from_right = right_end - right;
    const T* const falling = elements + right_end - 1;
    const T* const rising = elements + left - from_right;
#pragma unroll
    for (int item = 0; item < items; ++item) {
      if constexpr (merge == 1) {
        own[item] = *(item < from_right ? falling - item : rising + item);
      } else {
        own[item] = elements[item < from_right ? right_end - 1 - item : left - from_right + item];
      }
    }
    run_network<items, true>(own, count, all_there, less);
  }
}

/// The places in shared memory that `block_sort` needs.
constexpr int block_sort_places(int threads, int items) {
  return (threads + 1) * items + 1 + threads;
}

/// Sorts up to `items` elements a thread. The block must have met since writing them, and meets at the end.
template <int items, int merge, class T, class Less>
__device__ __forceinline__ void block_sort(T* elements, int size, const Less& less) {
  const int first = static_cast<int>(threadIdx.x) * items;
  const int count = size - first;
  T own[items];
  const auto put_back = [&] {
    if (count > 0) {
#pragma unroll
      for (int item = 0; item < items; ++item) {
        elements[first + item] = own[item];
      }
    }
  };

  const bool all_there = __all_sync(all_lanes, count >= items) != 0;
  if (count > 0) {
#pragma unroll
    for (int item = 0; item < items; ++item) {
      own[item] = elements[first + item];
    }
    run_network<items, false>(own, count, all_there, less);
  }
  put_back();

  int* const splits = reinterpret_cast<int*>(elements + (blockDim.x + 1) * items + 1);
  for (int threads_a_run = 1; threads_a_run * items < size; threads_a_run *= 2) {
    meet(2 * threads_a_run);
    merge_into<items, merge>(own, elements, splits, size, threads_a_run, all_there, less);
    meet(2 * threads_a_run);
    put_back();
  }
  __syncthreads();
}

}  // namespace headrace::kernel::quick

// A merge sort of one block's elements in shared memory, which needs no greatest value to pad with.
//
// Each thread owns `items` neighbouring places. It sorts their elements in registers, and then in each round
// finds by bisection what of two sorted runs belongs in its places, and merges that. `items` is odd, so the
// threads' places begin in different banks.
#pragma once

#include <utility>

#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/quicksort/network.hpp"

namespace headrace::kernel::quick {

template <int items>
inline constexpr Network network_of = make_network(items);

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

template <int items, bool all_there, class T, class Less, int... steps>
__device__ __forceinline__ void run_network(T* own, int count, const Less& less,
                                            std::integer_sequence<int, steps...> /*steps*/) {
  (order_two<network_of<items>.steps[steps].low, network_of<items>.steps[steps].high, all_there>(own, count,
                                                                                                 less),
   ...);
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

/// Gives this thread its elements of the merge of two neighbouring runs, each of `threads_a_run` threads. It
/// reads nothing past their end, where another warp may be writing.
template <int items, class T, class Less>
__device__ __forceinline__ void merge_into(T* own, const T* elements, int size, int threads_a_run,
                                           const Less& less) {
  const int thread = static_cast<int>(threadIdx.x);
  const int begin = (thread & -(2 * threads_a_run)) * items;
  const int middle = begin + threads_a_run * items < size ? begin + threads_a_run * items : size;
  const int end = middle + threads_a_run * items < size ? middle + threads_a_run * items : size;
  const int before = thread * items - begin;
  const int from_left =
      merge_split(elements + begin, middle - begin, elements + middle, end - middle, before, less);

  int left = begin + from_left;
  int right = middle + before - from_left;
  const auto element_at = [&](int index) { return elements[index < end - 1 ? index : end - 1]; };
  T next_left = element_at(left);
  T next_right = element_at(right);
#pragma unroll
  for (int item = 0; item < items; ++item) {
    const bool take_right = right < end && (left >= middle || less(next_right, next_left));
    own[item] = take_right ? next_right : next_left;
    right += take_right ? 1 : 0;
    left += take_right ? 0 : 1;
    // One load for the whole warp, since shared memory's bandwidth is the limit.
    const T next = element_at(take_right ? right : left);
    next_right = take_right ? next : next_right;
    next_left = take_right ? next_left : next;
  }
}

/// Sets `to[index]` to `element_at(index)` below `size`, with all of a thread's loads under way at once.
template <int threads, int items, class T, class Source>
__device__ __forceinline__ void copy_rows(T* to, int size, const Source& element_at) {
  const int thread = static_cast<int>(threadIdx.x);
  T held[items];
#pragma unroll
  for (int row = 0; row < items; ++row) {
    if (row * threads < size - thread) {
      held[row] = element_at(thread + row * threads);
    }
  }
#pragma unroll
  for (int row = 0; row < items; ++row) {
    if (row * threads < size - thread) {
      to[thread + row * threads] = held[row];
    }
  }
}

/// Waits at least for the aligned group of this many threads.
__device__ __forceinline__ void meet(int threads) {
  if (threads <= warp_size) {
    __syncwarp();
  } else {
    __syncthreads();
  }
}

/// Sorts up to `items` elements a thread. The block must have met since writing them, and meets at the end.
template <int items, class T, class Less>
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
    constexpr std::make_integer_sequence<int, network_of<items>.size> steps;
    if (all_there) {
      run_network<items, true>(own, count, less, steps);
    } else {
      run_network<items, false>(own, count, less, steps);
    }
  }
  put_back();

  for (int threads_a_run = 1; threads_a_run * items < size; threads_a_run *= 2) {
    meet(2 * threads_a_run);
    if (count > 0) {
      merge_into<items>(own, elements, size, threads_a_run, less);
    }
    meet(2 * threads_a_run);
    put_back();
  }
  __syncthreads();
}

}  // namespace headrace::kernel::quick

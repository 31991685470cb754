// What the module's kernels do as a warp.
#pragma once

#include <cstdint>

#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/warp.cuh"

namespace headrace::linalg {

using kernel::all_lanes;
using kernel::this_lane;
using kernel::this_thread;
using kernel::this_warp;
using kernel::warp_size;

__device__ inline std::int64_t warp_in_grid() {
  return (std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x) / warp_size;
}

__device__ inline int warps_in_grid() {
  return static_cast<int>(gridDim.x * (blockDim.x / warp_size));
}

inline kernel::LaunchShape a_warp_each(std::int64_t count, int threads, std::size_t shared_bytes = 0) {
  return {.blocks = ceil_div(count, threads / warp_size), .threads = threads, .shared_bytes = shared_bytes};
}

/// Gives each lane the sum of its group of `lanes`, a power of two. The whole warp must call it.
template <class T>
__device__ __forceinline__ T add_lanes(T value, int lanes = warp_size) {
  for (int distance = 1; distance < lanes; distance *= 2) {
    value += __shfl_xor_sync(all_lanes, value, distance);
  }
  return value;
}

/// The block's place in the order in which the grid's blocks began. A block may wait for one with a lower
/// ticket, which is sure to be running or done, as is not so for a lower `blockIdx`.
__device__ inline std::int64_t take_ticket(unsigned* counter, unsigned* shared) {
  if (threadIdx.x == 0) {
    *shared = atomicAdd(counter, 1U);
  }
  __syncthreads();
  return *shared;
}

/// A thread that reads a flag with `load_acquire` sees all that was written before its `store_release`: by
/// the writer, and by those who met the writer at a barrier.
__device__ __forceinline__ int load_acquire(const int* flag) {
#ifdef __CUDA_ARCH__
  int value = 0;
  asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory");
  return value;
#else
  return *flag;
#endif
}

__device__ __forceinline__ void store_release(int* flag, int value) {
#ifdef __CUDA_ARCH__
  asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(flag), "r"(value) : "memory");
#else
  atomicExch(flag, value);
#endif
}

/// Within a loop that waits for another block, where a GPU's shortest sleep would be too long.
__device__ __forceinline__ void keep_waiting() {
#ifndef __CUDA_ARCH__
  __nanosleep(0);
#endif
}

/// Waits with the whole warp until a counter has reached `least`, and returns what it has reached. Even and
/// odd lanes may watch two counters, and get the lower.
__device__ __forceinline__ int wait_until(const int* counter, int least) {
  int value = load_acquire(counter);
  for (; __any_sync(all_lanes, value < least ? 1 : 0) != 0; value = load_acquire(counter)) {
    keep_waiting();
  }
  __syncwarp();
  return min(__shfl_sync(all_lanes, value, 0), __shfl_sync(all_lanes, value, 1));
}

}  // namespace headrace::linalg

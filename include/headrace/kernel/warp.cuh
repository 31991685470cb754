// A thread's place in a one-dimensional block. Like all of headrace/kernel, this is not a stable interface.
#pragma once

#include "headrace/kernel/cuda.cuh"

namespace headrace::kernel {

__device__ inline int this_thread() {
  return static_cast<int>(threadIdx.x);
}

__device__ inline int this_lane() {
  return static_cast<int>(threadIdx.x % warp_size);
}

__device__ inline int this_warp() {
  return static_cast<int>(threadIdx.x / warp_size);
}

}  // namespace headrace::kernel

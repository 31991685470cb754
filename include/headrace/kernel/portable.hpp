// Kernels written once for both devices. Like all of headrace/kernel, this is not a stable interface.
//
// A file in PORTABLE_SOURCES is compiled twice, and each time defines one of two overloads:
//
//     void scale(CpuExecutor& executor, View<float> values, float factor);  // scale.hpp
//     void scale(GpuExecutor& executor, View<float> values, float factor);
//
//     void scale(kernel::ThisExecutor& executor, View<float> values, float factor) {  // scale.cpp
//       kernel::for_each(executor, values.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
//         values[index] *= factor;
//       });
//     }
//
// The driver picks between them with kernel::dispatch.
#pragma once

#include <algorithm>
#include <cstdint>

#include "headrace/core/executor.hpp"
#include "headrace/core/integers.hpp"

#if defined(__CUDACC__) || defined(HEADRACE_EMULATED_GPU)
#include "headrace/kernel/cuda.cuh"
#define HEADRACE_COMPILING_FOR_GPU
#define HEADRACE_KERNEL __device__
#else
#define HEADRACE_KERNEL
#endif

namespace headrace::kernel {

/// Enough light calls to pay for handing them to another thread.
inline constexpr std::int64_t default_grain = 4096;

/// Calls `body(index)` for every index in [0, count), in no particular order.
/// A CPU thread takes at least `grain` calls at a time: pass a small number for a heavy body.
template <class Body>
void for_each(CpuExecutor& executor, std::int64_t count, const Body& body,
              std::int64_t grain = default_grain) {
  executor.parallel_for(count, grain, [&body](std::int64_t begin, std::int64_t end) {
    // The compiler knows that no store changes a local copy, so it keeps the captures in registers.
    const Body local = body;
    for (std::int64_t index = begin; index < end; ++index) {
      local(index);
    }
  });
}

#ifdef HEADRACE_COMPILING_FOR_GPU

using ThisExecutor = GpuExecutor;

template <class Body>
__global__ void for_each_kernel(std::int64_t count, Body body) {
  const std::int64_t stride = std::int64_t{gridDim.x} * blockDim.x;
  for (std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; index < count;
       index += stride) {
    body(index);
  }
}

template <class Body>
void for_each(GpuExecutor& executor, std::int64_t count, const Body& body, std::int64_t /*grain*/ = 0) {
  constexpr int threads = 256;
  // Several waves of blocks even out uneven work. More would only cost their scheduling.
  const std::int64_t most_blocks = std::int64_t{32} * executor.multiprocessors();
  const std::int64_t blocks = std::min(ceil_div(count, threads), most_blocks);
  launch(executor, for_each_kernel<Body>, {.blocks = blocks, .threads = threads}, count, body);
}

#else

using ThisExecutor = CpuExecutor;

#endif

}  // namespace headrace::kernel

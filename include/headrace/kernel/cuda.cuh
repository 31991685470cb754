// Launching hand-written kernels. Like all of headrace/kernel, this is not a stable interface.
//
// Code that keeps to these rules also runs on the tests' block emulator:
//   - launch with kernel::launch, not with <<< >>>;
//   - take shared memory from kernel::shared_memory, not from a __shared__ variable;
//   - call __nanosleep in every loop that waits for another thread;
//   - put inline PTX under `#ifdef __CUDA_ARCH__`, with plain C++ in the other branch.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/integers.hpp"

namespace headrace::kernel {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;

/// Throws ResourceError unless a CUDA call succeeded. `action` completes "the GPU failed to ...".
inline void check(cudaError_t status, std::string_view action) {
  if (status != cudaSuccess) {
    // Otherwise the next user of CUDA in this process would be handed our error.
    cudaGetLastError();
    throw ResourceError("the GPU failed to " + std::string(action) + ": " + cudaGetErrorString(status));
  }
}

/// Throws std::bad_cast if the executor is not a GPU's.
inline GpuExecutor& as_gpu(Executor& executor) {
  return dynamic_cast<GpuExecutor&>(executor);
}

struct LaunchShape {
  std::int64_t blocks = 1;
  int threads = warp_size;
  std::size_t shared_bytes = 0;
};

/// The block's shared memory, from `byte_offset` on. Its start is aligned to 16 bytes.
template <class T>
__device__ __forceinline__ T* shared_memory(std::size_t byte_offset = 0) {
#ifdef HEADRACE_EMULATED_GPU
  unsigned char* const headrace_shared_bytes = emulator::shared_memory();
#else
  extern __shared__ __align__(16) unsigned char headrace_shared_bytes[];
#endif
  return reinterpret_cast<T*>(headrace_shared_bytes + byte_offset);
}

/// Lets a kernel have more shared memory than CUDA grants unasked. The GPU must be the current one.
template <class... Parameters>
void allow_shared_memory(const GpuExecutor& gpu, void (*kernel)(Parameters...), std::size_t bytes) {
  constexpr std::size_t granted_unasked = std::size_t{48} * 1024;
  if (bytes <= granted_unasked) {
    return;
  }
  if (std::cmp_greater(bytes, gpu.max_shared_memory())) {
    throw ResourceError("a kernel needs " + std::to_string(bytes) +
                        " bytes of shared memory, and this GPU has " +
                        std::to_string(gpu.max_shared_memory()));
  }
  // The limit belongs to the process. Asking for the most keeps one context from lowering it under another.
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(gpu.max_shared_memory())),
        "reserve shared memory");
}

/// Queues a kernel on the executor's stream. With no blocks it does nothing.
template <class... Parameters, class... Arguments>
void launch(Executor& executor, void (*kernel)(Parameters...), const LaunchShape& shape,
            Arguments&&... arguments) {
  if (shape.blocks == 0) {
    return;
  }
  const GpuExecutor& gpu = as_gpu(executor);
  cudaLaunchConfig_t configuration{};
  configuration.gridDim = dim3(narrow<unsigned>(shape.blocks, "a kernel's number of blocks"));
  configuration.blockDim = dim3(narrow<unsigned>(shape.threads, "a block's number of threads"));
  configuration.dynamicSmemBytes = shape.shared_bytes;
  configuration.stream = gpu.activate();
  allow_shared_memory(gpu, kernel, shape.shared_bytes);
  check(cudaLaunchKernelEx(&configuration, kernel, std::forward<Arguments>(arguments)...), "launch a kernel");
}

/// How many blocks of a kernel the whole GPU holds at once, if nothing else runs on it: at least one.
/// It is for sizing a grid. A kernel must not count on it, because the GPU may be shared.
template <class... Parameters>
int resident_blocks(Executor& executor, void (*kernel)(Parameters...), int threads,
                    std::size_t shared_bytes = 0) {
  const GpuExecutor& gpu = as_gpu(executor);
  gpu.activate();
  allow_shared_memory(gpu, kernel, shared_bytes);
  int per_multiprocessor = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, kernel, threads, shared_bytes),
        "work out a kernel's occupancy");
  if (per_multiprocessor == 0) {
    throw ResourceError("a block of " + std::to_string(threads) + " threads is too large for this GPU");
  }
  return per_multiprocessor * gpu.multiprocessors();
}

}  // namespace headrace::kernel

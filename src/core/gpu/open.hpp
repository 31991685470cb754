#pragma once

#include <memory>
#include <optional>

#include "core/memory_pool.hpp"
#include "headrace/core/devices.hpp"
#include "headrace/core/executor.hpp"

namespace headrace {

/// An executor, or else why there is none.
struct OpenedGpu {
  std::unique_ptr<GpuExecutor> executor{};
  GpuProblem problem{};
};

/// Starts CUDA on the GPU with that index or, given none, on the first that can be used.
OpenedGpu open_gpu(std::optional<int> index, PoolOptions pool);

/// How many GPUs the driver shows, usable or not.
int gpu_count();

}  // namespace headrace

#pragma once

#include <memory>

#include "core/memory_pool.hpp"
#include "headrace/core/executor.hpp"

namespace headrace {

/// For a GPU on which CUDA has started.
std::unique_ptr<GpuExecutor> make_gpu_executor(int index, PoolOptions pool);

}  // namespace headrace

#pragma once

#include <cstdint>
#include <memory>

#include "core/memory_pool.hpp"
#include "headrace/core/executor.hpp"

namespace headrace {

/// An executor on a machine with `memory` bytes. It starts no thread before it has work for two.
std::unique_ptr<CpuExecutor> make_cpu_executor(int threads, std::int64_t memory, PoolOptions pool);

}  // namespace headrace

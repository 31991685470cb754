// Two orders of work on one GPU.
#pragma once

#include "headrace/core/executor.hpp"

namespace headrace::particles {

/// What is queued on the first from now on waits for all that has been queued on the second.
void follow(GpuExecutor& waiter, GpuExecutor& leader);

/// Whether its kernels go before the waiting blocks of other streams.
void set_urgent(GpuExecutor& gpu, bool is_urgent) noexcept;

}  // namespace headrace::particles

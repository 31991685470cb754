// From a driver to the kernels of its device. Like all of headrace/kernel, this is not a stable interface.
#pragma once

#include "headrace/core/executor.hpp"

namespace headrace::kernel {

/// Calls `step` with the executor as a CpuExecutor& or a GpuExecutor&, so that overloading picks the code:
///
///     kernel::dispatch(executor, [&](auto& device) { scale(device, values, 2); });
///
/// Without CUDA the GPU overload is never named, and need not exist. List the calling file in
/// DISPATCH_SOURCES.
template <class Step>
decltype(auto) dispatch(Executor& executor, const Step& step) {
#ifdef HEADRACE_WITH_CUDA
  if (executor.on_gpu()) {
    return step(dynamic_cast<GpuExecutor&>(executor));
  }
#endif
  return step(dynamic_cast<CpuExecutor&>(executor));
}

}  // namespace headrace::kernel

// From a driver to the kernels of its device. Like all of headrace/kernel, this is not a stable interface.
#pragma once

#include "headrace/core/error.hpp"
#include "headrace/core/executor.hpp"

namespace headrace::kernel {

/// Calls `step` with the executor as a CpuExecutor& or a GpuExecutor&, so that overloading picks the code:
///
///     kernel::dispatch(executor, [&](auto& device) { scale(device, values, 2); });
///
/// Without the macro HEADRACE_WITH_CUDA the GPU overload is never named, and need not exist. Within headrace,
/// list the calling file in DISPATCH_SOURCES. In another project, headrace_add_kernels defines the macro.
template <class Step>
decltype(auto) dispatch(Executor& executor, const Step& step) {
  if (executor.on_gpu()) {
#ifdef HEADRACE_WITH_CUDA
    return step(dynamic_cast<GpuExecutor&>(executor));
#else
    // Another project's kernels, built without nvcc against a headrace that has GPU code.
    throw ResourceError(
        "this program's kernels were compiled for the CPU alone; use the CPU, or build them with "
        "headrace_add_kernels where there is an nvcc");
#endif
  }
  return step(dynamic_cast<CpuExecutor&>(executor));
}

}  // namespace headrace::kernel

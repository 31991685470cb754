// An expression for a GPU, through NVRTC.
#pragma once

#include <functional>
#include <string>

#include "flow/stencil/expression.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/kernel/stencil_pass.hpp"

namespace headrace::flow {

/// The whole of a CUDA file, whose kernel is `stencil`.
std::string source_of(const Expression& expression, bool in_double);

/// Whether NVRTC can be loaded.
bool can_compile();
/// Machine code for a compute capability. It needs no GPU. Throws ResourceError without NVRTC.
std::string compile(const std::string& source, int capability);

/// It compiles at its first call.
template <class T>
std::function<void(GpuExecutor&, const StencilPass<T>&)> compiled(const Expression& expression);

}  // namespace headrace::flow

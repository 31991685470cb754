// Like all of headrace/kernel, this is not a stable interface.
#pragma once

#include <memory>
#include <string_view>

#include "headrace/core/executor.hpp"

namespace headrace::kernel {

/// A place for what is costly to make and belongs with a GPU's stream, such as a library's handle. It is
/// empty at first, and lasts as long as the executor.
std::shared_ptr<void>& kept(GpuExecutor& gpu, std::string_view name);

}  // namespace headrace::kernel

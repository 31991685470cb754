#pragma once

#include <cstdint>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"

namespace headrace::test {

/// Adds `factor` times its index to every value.
void add_ramp(CpuExecutor& executor, View<std::int64_t> values, std::int64_t factor);
void add_ramp(GpuExecutor& executor, View<std::int64_t> values, std::int64_t factor);

}  // namespace headrace::test

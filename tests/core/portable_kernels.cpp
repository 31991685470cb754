#include "core/portable_kernels.hpp"

#include "headrace/kernel/portable.hpp"

namespace headrace::test {

void add_ramp(kernel::ThisExecutor& executor, View<std::int64_t> values, std::int64_t factor) {
  kernel::for_each(executor, values.size(),
                   [=] HEADRACE_KERNEL(std::int64_t index) { values[index] += factor * index; });
}

}  // namespace headrace::test

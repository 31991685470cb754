// A portable kernel. The C++ compiler makes one overload of this file, and nvcc the other.
#include "steps.hpp"

#include <cstdint>
#include <headrace/kernel/portable.hpp>

void count_steps(headrace::kernel::ThisExecutor& executor, headrace::View<int> steps) {
  headrace::kernel::for_each(executor, steps.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    int count = 0;
    for (std::uint64_t number = index + 1; number != 1; ++count) {
      number = number % 2 == 0 ? number / 2 : 3 * number + 1;
    }
    steps[index] = count;
  });
}

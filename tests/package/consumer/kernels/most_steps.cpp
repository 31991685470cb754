#include <algorithm>
#include <headrace/core/buffer.hpp>
#include <headrace/core/context.hpp>
#include <headrace/kernel/dispatch.hpp>

#include "../../../../examples/kernel_project/steps.hpp"

int most_steps(int last_start) {
  headrace::Context context;
  headrace::Buffer<int> steps(context.cpu(), last_start);
  headrace::kernel::dispatch(context.cpu(), [&](auto& device) { count_steps(device, steps.view()); });
  return std::ranges::max(steps.download());
}

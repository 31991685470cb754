// The quicksort and the three containers at work on Collatz's tree, in which n leads to n / 2 or to 3n + 1.
// The C++ compiler makes a program for the CPU of this file, and nvcc one for the GPU.
#include <cstdint>
#include <headrace/core/context.hpp>
#include <headrace/kernel/hash_map.hpp>
#include <headrace/kernel/quicksort.hpp>
#include <headrace/kernel/vector.hpp>
#include <headrace/kernel/work_queue.hpp>
#include <iostream>

namespace kernel = headrace::kernel;
using std::int64_t;

struct Start {
  int64_t number;
  int steps;
};

using Steps = kernel::HashMap<int64_t, int>;

/// Walks back from 1 to every number whose way there stays below the limit.
void walk_back(kernel::ThisExecutor& executor, int64_t limit, Steps& steps) {
  kernel::WorkQueue<Start> queue(executor, limit);
  queue.push({.number = 1, .steps = 0});
  const auto map = steps.view();
  kernel::drain(executor, queue, [=] HEADRACE_KERNEL(Start start, kernel::Appender<Start> later) {
    if (start.number < limit && map.insert(start.number, start.steps)) {
      later.push_back({2 * start.number, start.steps + 1});
      if (start.number % 6 == 4) {
        later.push_back({start.number / 3, start.steps + 1});
      }
    }
  });
}

void list_small(kernel::ThisExecutor& executor, Steps& steps, kernel::Appender<Start> out) {
  kernel::for_each_entry(executor, steps, [=] HEADRACE_KERNEL(int64_t number, int count) {
    if (number < 100) {
      out.push_back({number, count});
    }
  });
}

Start longest(kernel::ThisExecutor& executor, int64_t limit) {
  Steps steps(executor, limit);
  walk_back(executor, limit, steps);

  kernel::Vector<Start> starts(executor);
  starts.append([&](kernel::Appender<Start> out) { list_small(executor, steps, out); });

  kernel::quicksort(executor, starts.view(), [] HEADRACE_KERNEL(const Start& one, const Start& other) {
    return one.steps != other.steps ? one.steps > other.steps : one.number < other.number;
  });
  return starts.download().front();
}

int main() {
  headrace::Context context;
#ifdef HEADRACE_COMPILING_FOR_GPU
  const Start start = longest(context.gpu(), 10000);
#else
  const Start start = longest(context.cpu(), 10000);
#endif
  std::cout << start.number << " takes " << start.steps << " steps\n";
}

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <thread>

#include "core/cpu/plain_threads.hpp"
#include "headrace/core/context.hpp"
#include "headrace/core/stopwatch.hpp"
#include "support/backends.hpp"

namespace headrace {
namespace {

bool holds_in_child(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

bool runs_side_by_side(CpuExecutor& cpu) {
  const Stopwatch stopwatch;
  std::atomic<int> arrived = 0;
  std::atomic<bool> all_met = true;
  cpu.parallel_for(cpu.threads(), 1, [&](std::int64_t, std::int64_t) {
    ++arrived;
    while (arrived < cpu.threads() && all_met) {
      all_met = all_met && stopwatch.seconds() < 10;
      std::this_thread::yield();
    }
  });
  return all_met;
}

TEST(Fork, LeavesTheChildItsThreads) {
  Context context({.threads = 3});
  ASSERT_TRUE(runs_side_by_side(context.cpu()));
  EXPECT_TRUE(holds_in_child([&] { return runs_side_by_side(context.cpu()); }));
  EXPECT_TRUE(holds_in_child([] { return runs_side_by_side(Context({.threads = 4}).cpu()); }));
}

TEST(PlainThreads, CoverTheCountWhenNested) {
  std::atomic<std::int64_t> sum = 0;
  run_on_plain_threads(3, 1001, [&](std::int64_t begin, std::int64_t end) {
    run_on_plain_threads(3, end - begin, [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t index = first; index < last; ++index) {
        sum += begin + index;
      }
    });
  });
  EXPECT_EQ(sum, 1000 * 1001 / 2);
}

TEST(PlainThreads, PassAnExceptionOn) {
  EXPECT_THROW(run_on_plain_threads(3, 100, [](std::int64_t, std::int64_t) { throw Cancelled(); }),
               Cancelled);
}

using ForkAfterCuda = test::BackendTest;
HEADRACE_TEST_ON_GPU_BACKENDS(ForkAfterCuda);

TEST_P(ForkAfterCuda, LeavesTheChildTheCpuAndSaysWhy) {
  EXPECT_TRUE(holds_in_child([] {
    Context context;
    try {
      context.gpu();
    } catch (const ResourceError& error) {
      return std::string(error.what()).find("forked") != std::string::npos &&
             !context.choose({.cpu_thread_seconds = 1e6}).on_gpu();
    }
    return false;
  }));
}

}  // namespace
}  // namespace headrace

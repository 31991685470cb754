#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/monitor.hpp"
#include "support/backends.hpp"

namespace headrace {
namespace {

using Launch = test::BackendTest;
HEADRACE_TEST_ON_GPU_BACKENDS(Launch);

/// Each block reverses its `length` values through shared memory.
__global__ void reverse_segments(View<int> values, int length) {
  int* const staged = kernel::shared_memory<int>();
  const View<int> segment = values.subview(std::int64_t{blockIdx.x} * length, length);
  for (auto index = static_cast<int>(threadIdx.x); index < length; index += static_cast<int>(blockDim.x)) {
    staged[index] = segment[index];
  }
  __syncthreads();
  for (auto index = static_cast<int>(threadIdx.x); index < length; index += static_cast<int>(blockDim.x)) {
    segment[index] = staged[length - 1 - index];
  }
}

TEST_P(Launch, GivesEachBlockItsOwnSharedMemoryUpToTheMost) {
  constexpr int blocks = 7;
  for (const int length : {1, 100, static_cast<int>(context().gpu().max_shared_memory() / 4)}) {
    std::vector<int> host(static_cast<std::size_t>(blocks) * length);
    std::iota(host.begin(), host.end(), 0);
    Buffer<int> values(executor(), view_of(host));
    kernel::launch(executor(), reverse_segments,
                   {.blocks = blocks, .threads = 80, .shared_bytes = sizeof(int) * length}, values.view(),
                   length);
    for (auto segment = host.begin(); segment != host.end(); segment += length) {
      std::reverse(segment, segment + length);
    }
    EXPECT_EQ(values.download(), host);
  }
}

TEST_P(Launch, RefusesAnImpossibleShapeAndGoesOn) {
  const auto launch = [&](const kernel::LaunchShape& shape) {
    kernel::launch(executor(), reverse_segments, shape, View<int>(), 0);
    executor().synchronize();
  };
  EXPECT_THROW(launch({.threads = 2048}), ResourceError);
  EXPECT_THROW(launch({.blocks = std::int64_t{1} << 40}), ResourceError);
  EXPECT_THAT([&] { launch({.shared_bytes = 1 << 20}); },
              testing::ThrowsMessage<ResourceError>(testing::HasSubstr("1048576 bytes of shared memory")));
  EXPECT_NO_THROW(launch({.blocks = 0}));
  EXPECT_NO_THROW(launch({}));
}

TEST_P(Launch, HoldsABlockOnEveryMultiprocessor) {
  const GpuExecutor& gpu = context().gpu();
  const auto most_shared = static_cast<std::size_t>(gpu.max_shared_memory());
  EXPECT_GE(kernel::resident_blocks(executor(), reverse_segments, 128, most_shared), gpu.multiprocessors());
}

/// Blocks draw tickets, and each extends the sum of the one before. So none waits for one that has not
/// started.
__global__ void chain_sums(int* next_ticket, volatile int* sums) {
  if (threadIdx.x == 0) {
    const int ticket = atomicAdd(next_ticket, 1);
    // Give later tickets the time to start waiting.
    __nanosleep(100);
    while (ticket > 0 && sums[ticket - 1] == 0) {
      __nanosleep(100);
    }
    sums[ticket] = (ticket > 0 ? sums[ticket - 1] : 0) + ticket + 1;
  }
  __syncthreads();
}

TEST_P(Launch, RunsAPipelineOfMoreBlocksThanAreResident) {
  const int blocks = 3 * kernel::resident_blocks(executor(), chain_sums, 256);
  for (const int resident : {1, 2, 5}) {
    emulator::settings().resident_blocks = resident;
    Buffer<int> ticket(executor(), 1);
    Buffer<int> sums(executor(), blocks);
    ticket.fill_bytes(0);
    sums.fill_bytes(0);
    kernel::launch(executor(), chain_sums, {.blocks = blocks, .threads = 256}, ticket.data(), sums.data());
    EXPECT_EQ(sums.download().back(), blocks * (blocks + 1) / 2);
  }
}

TEST_P(Launch, UploadHasReadPinnedMemoryWhenItReturns) {
  auto* const pinned = static_cast<int*>(context().gpu().mapped_memory());
  *pinned = 5;
  const Buffer<int> copy(executor(), View<const int>(pinned, 1));
  *pinned = 6;
  EXPECT_EQ(copy.download().front(), 5);
}

/// It gives up after some seconds, so that a request that never arrives fails the test and does not hang it.
__global__ void run_until_stopped(kernel::MonitorLink monitor, int* stopped) {
  monitor.publish(42);
  for (int nap = 0; nap < 3000000 && !monitor.stop_requested(); ++nap) {
    __nanosleep(1000);
  }
  *stopped = monitor.stop_requested() ? 1 : 0;
}

__global__ void report_stop(kernel::MonitorLink monitor, int* stopped) {
  *stopped = monitor.stop_requested() ? 1 : 0;
}

class Monitor : public test::BackendTest {
 protected:
  /// False where a launch waits for its kernel, as under CUDA_LAUNCH_BLOCKING or a checking tool.
  bool start_endless_kernel(const kernel::Monitor& monitor, Buffer<int>& stopped) {
    stopped.fill_bytes(0);
    kernel::launch(executor(), run_until_stopped, {.threads = 1}, monitor.link(), stopped.data());
    return cudaStreamQuery(context().gpu().activate()) == cudaErrorNotReady;
  }
};
HEADRACE_TEST_ON_GPU_BACKENDS(Monitor);

TEST_P(Monitor, ShowsProgressAndStopsTheKernelWhenThePollThrows) {
  Buffer<int> stopped(executor(), 1);
  kernel::Monitor monitor(executor());
  const auto cancel_once_seen = [](std::int64_t progress) {
    if (progress == 42) {
      throw Cancelled();
    }
  };
  if (!start_endless_kernel(monitor, stopped)) {
    GTEST_SKIP() << "launches wait for their kernels here";
  }
  EXPECT_THROW(monitor.wait(cancel_once_seen), Cancelled);
  EXPECT_EQ(stopped.download().front(), 1);

  kernel::launch(executor(), report_stop, {.threads = 1}, monitor.link(), stopped.data());
  monitor.wait([](std::int64_t) {});
  EXPECT_EQ(stopped.download().front(), 0) << "the next kernel must not see the old request";
}

TEST_P(Monitor, StopsTheKernelWhenAnExceptionPassesBeforeTheWait) {
  Buffer<int> stopped(executor(), 1);
  try {
    const kernel::Monitor monitor(executor());
    if (!start_endless_kernel(monitor, stopped)) {
      GTEST_SKIP() << "launches wait for their kernels here";
    }
    throw Cancelled();
  } catch (const Cancelled&) {
    EXPECT_EQ(stopped.download().front(), 1);
  }
}

}  // namespace
}  // namespace headrace

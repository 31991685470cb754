// Faulty kernels, which the emulator must expose. They are never compiled for a real GPU.
#include <gmock/gmock.h>

#include <cstdint>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/monitor.hpp"
#include "support/backends.hpp"

namespace headrace {
namespace {

using emulator::Order;
using kernel::all_lanes;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr int poison = 0x01010101 * emulator::poison_byte;

class Emulator : public test::BackendTest {
 protected:
  /// Runs a kernel on an array of zeros, one for each thread, and returns the array.
  std::vector<int> run(void (*body)(int*), int blocks, int threads) {
    emulator::settings().deadlock_seconds = 0.02;
    Buffer<int> values(executor(), std::int64_t{blocks} * threads);
    values.fill_bytes(0);
    kernel::launch(executor(), body,
                   {.blocks = blocks, .threads = threads, .shared_bytes = sizeof(int) * threads},
                   values.data());
    return values.download();
  }

  static bool forward() { return emulator::settings().thread_order == Order::forward; }
};
HEADRACE_TEST_ON_GPU_BACKENDS(Emulator);

enum class Barrier : std::uint8_t { none, warp, block };

template <unsigned writer, Barrier barrier>
__global__ void broadcast(int* values) {
  int& shared = *kernel::shared_memory<int>();
  if (threadIdx.x == writer) {
    shared = 7;
  }
  if (barrier == Barrier::warp) {
    __syncwarp();
  } else if (barrier == Barrier::block) {
    __syncthreads();
  }
  values[threadIdx.x] = shared;
}

TEST_P(Emulator, ExposesAMissingBlockBarrierInOneOfTheTwoOrders) {
  EXPECT_THAT(run(broadcast<0, Barrier::block>, 1, 64), Each(7));
  EXPECT_THAT(run(broadcast<63, Barrier::block>, 1, 64), Each(7));
  EXPECT_THAT(run(forward() ? broadcast<63, Barrier::warp> : broadcast<0, Barrier::warp>, 1, 64),
              Contains(poison));
}

TEST_P(Emulator, ExposesAMissingWarpBarrierInOneOfTheTwoOrders) {
  EXPECT_THAT(run(broadcast<0, Barrier::warp>, 1, 32), Each(7));
  EXPECT_THAT(run(broadcast<31, Barrier::warp>, 1, 32), Each(7));
  EXPECT_THAT(run(forward() ? broadcast<31, Barrier::none> : broadcast<0, Barrier::none>, 1, 32),
              Contains(poison));
}

TEST_P(Emulator, PoisonsFreshMemory) {
  EXPECT_THAT(Buffer<int>(executor(), 10).download(), Each(poison));
}

__global__ void read_absent_lane(int* values) {
  values[threadIdx.x] = __shfl_sync(0xffff, 1, 20);
}

TEST_P(Emulator, PoisonsAShuffleFromAnAbsentLane) {
  EXPECT_THAT(run(read_absent_lane, 1, 16), Each(poison));
}

__global__ void split_between_barriers(int* values) {
  if (threadIdx.x < 32) {
    __syncthreads();
    values[0] = 1;
  } else {
    __syncthreads();
  }
}

TEST_P(Emulator, ReportsDivergentBarriersWithTheirLines) {
  EXPECT_THAT(
      [&] { run(split_between_barriers, 1, 64); },
      ThrowsMessage<ResourceError>(AllOf(HasSubstr("divergent barriers"), HasSubstr("emulator_test.cpp:"))));
  EXPECT_THROW(executor().synchronize(), ResourceError) << "a fault is sticky";
}

__global__ void shuffle_in_a_branch(int* values) {
  if (threadIdx.x < 16) {
    values[threadIdx.x] = __shfl_sync(all_lanes, 1, 0);
  }
  __syncthreads();
}

TEST_P(Emulator, ReportsAShuffleThatLanesSkip) {
  EXPECT_THAT([&] { run(shuffle_in_a_branch, 1, 32); },
              ThrowsMessage<ResourceError>(AllOf(HasSubstr("deadlock"), HasSubstr("0x0000ffff"))));
}

__global__ void mix_operations(int* values) {
  values[threadIdx.x] = threadIdx.x < 16 ? __shfl_sync(all_lanes, 1, 0) : __any_sync(all_lanes, 1);
}

TEST_P(Emulator, ReportsLanesAtDifferentOperations) {
  EXPECT_THAT([&] { run(mix_operations, 1, 32); },
              ThrowsMessage<ResourceError>(HasSubstr("different operations")));
}

TEST_P(Emulator, ReportsALaneOutsideItsMask) {
  EXPECT_THAT([&] { run(read_absent_lane, 1, 32); },
              ThrowsMessage<ResourceError>(HasSubstr("not in its own mask")));
}

/// A barrier across the grid, which needs all blocks to be resident.
__global__ void wait_for_all_blocks(int* arrived) {
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
  }
  while (__syncthreads_or(threadIdx.x == 0 && atomicAdd(arrived, 0) < static_cast<int>(gridDim.x)) != 0) {
    if (threadIdx.x == 0) {
      __nanosleep(100);
    }
  }
}

TEST_P(Emulator, ReportsBlocksThatWaitForOnesNotResident) {
  emulator::settings().resident_blocks = 3;
  EXPECT_EQ(run(wait_for_all_blocks, 3, 64).front(), 3);
  EXPECT_THAT(
      [&] { run(wait_for_all_blocks, 4, 64); },
      ThrowsMessage<ResourceError>(AllOf(HasSubstr("deadlock"), HasSubstr("1 of 4 have not started"))));
}

__global__ void spin_without_sleeping(int* flag) {
  while (atomicAdd(flag, 0) == 0) {
  }
}

TEST_P(Emulator, ReportsASpinOnAnAtomicWhileTheHostPolls) {
  emulator::settings().deadlock_seconds = 0.02;
  Buffer<int> flag(executor(), 1);
  flag.fill_bytes(0);
  kernel::launch(executor(), spin_without_sleeping, {.threads = 1}, flag.data());
  EXPECT_THAT([&] { kernel::Monitor(executor()).wait([](std::int64_t) {}); },
              ThrowsMessage<ResourceError>(HasSubstr("deadlock")));
}

/// Block 0 works through many turns, while block 1 only waits for it.
__global__ void work_while_another_waits(int* values) {
  volatile int* const done = values;
  if (blockIdx.x == 1) {
    while (*done == 0) {
      __nanosleep(100);
    }
    return;
  }
  int value = 0;
  for (int step = 0; step < 100000; ++step) {
    value = __shfl_xor_sync(all_lanes, value, 1) + 1;
  }
  *done = value;
}

TEST_P(Emulator, DoesNotTakeLongWorkForADeadlock) {
  EXPECT_EQ(run(work_while_another_waits, 2, 32).front(), 100000);
}

__global__ void draw_ticket(int* values) {
  if (threadIdx.x == 0) {
    values[1 + blockIdx.x] = atomicAdd(values, 1);
  }
}

TEST_P(Emulator, StartsBlocksInTheChosenOrder) {
  emulator::settings().block_order = Order::forward;
  EXPECT_EQ(run(draw_ticket, 3, 2), (std::vector{3, 0, 1, 2, 0, 0}));
  emulator::settings().block_order = Order::reverse;
  EXPECT_EQ(run(draw_ticket, 3, 2), (std::vector{3, 2, 1, 0, 0, 0}));
}

TEST_P(Emulator, RunsNothingBeforeTheHostWaits) {
  auto* const values = static_cast<int*>(context().gpu().mapped_memory());
  values[0] = 0;
  kernel::launch(executor(), draw_ticket, {.blocks = 2}, values);
  EXPECT_EQ(values[0], 0);
  executor().synchronize();
  EXPECT_EQ(values[0], 2);
}

TEST_P(Emulator, RefusesACopyBeyondAnAllocation) {
  Buffer<char> buffer(executor(), 10);
  std::vector<char> host(11);
  EXPECT_THROW(executor().upload(buffer.data(), host.data(), host.size()), ResourceError);
  EXPECT_THROW(executor().download(host.data(), buffer.data(), host.size()), ResourceError);
}

}  // namespace
}  // namespace headrace

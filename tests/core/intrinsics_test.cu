// The same expectations hold the emulator's intrinsics and a real GPU's to each other.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/kernel/cuda.cuh"
#include "support/backends.hpp"

namespace headrace {
namespace {

using kernel::all_lanes;

/// Gathers the lines of the checks that fail on the device.
class Checks {
 public:
  explicit Checks(View<int> failed) : failed_(failed) {}

  /// Zero, in a way that keeps the compiler from working the answers out by itself.
  __device__ unsigned zero() const { return static_cast<unsigned>(failed_[0]); }

  __device__ void record(bool holds, int line) const {
    if (!holds) {
      atomicExch(&failed_[line], 1);
    }
  }

 private:
  View<int> failed_;
};

#define CHECK(condition) checks.record(condition, __LINE__)

class Intrinsics : public test::BackendTest {
 protected:
  /// The lines at which a kernel's checks fail, on one block.
  std::vector<int> failures(void (*body)(Checks), int threads) {
    constexpr int most_lines = 1000;
    Buffer<int> failed(executor(), most_lines);
    failed.fill_bytes(0);
    kernel::launch(executor(), body, {.threads = threads, .shared_bytes = 64}, Checks(failed.view()));
    const std::vector<int> flags = failed.download();
    std::vector<int> lines;
    for (int line = 0; line < most_lines; ++line) {
      if (flags[line] != 0) {
        lines.push_back(line);
      }
    }
    return lines;
  }
};
HEADRACE_TEST_ON_GPU_BACKENDS(Intrinsics);

const std::vector<int> none;

__global__ void fail_in_one_thread(Checks checks) {
  CHECK(threadIdx.x != 40);
}

TEST_P(Intrinsics, AFailedCheckIsSeen) {
  EXPECT_EQ(failures(fail_in_one_thread, 64).size(), 1U);
}

__global__ void check_shuffles(Checks checks) {
  const auto lane = static_cast<int>(threadIdx.x % 32);
  CHECK(__shfl_sync(all_lanes, lane, 5) == 5);
  CHECK(__shfl_sync(all_lanes, lane, lane - 1) == (lane + 31) % 32);
  CHECK(__shfl_sync(all_lanes, lane, 9, 8) == lane / 8 * 8 + 1);
  CHECK(__shfl_up_sync(all_lanes, lane, 3) == (lane < 3 ? lane : lane - 3));
  CHECK(__shfl_up_sync(all_lanes, lane, 1, 4) == (lane % 4 == 0 ? lane : lane - 1));
  CHECK(__shfl_down_sync(all_lanes, lane, 2, 16) == (lane % 16 < 14 ? lane + 2 : lane));
  CHECK(__shfl_xor_sync(all_lanes, lane, 6) == (lane ^ 6));
  CHECK(__shfl_xor_sync(all_lanes, -(1LL << (lane + 20)), 1) == -(1LL << ((lane ^ 1) + 20)));
  CHECK(__shfl_sync(all_lanes, 0.5 * lane, 3) == 1.5);

  // The halves of the warp part, and meet again.
  if (lane < 16) {
    CHECK(__shfl_sync(0x0000ffff, lane, 2) == 2);
    CHECK(__ballot_sync(0x0000ffff, 1) == 0x0000ffff);
  } else {
    CHECK(__shfl_sync(0xffff0000, lane, 20) == 20);
  }
  CHECK(__shfl_sync(all_lanes, lane, 31) == 31);
}

TEST_P(Intrinsics, Shuffles) {
  EXPECT_EQ(failures(check_shuffles, 96), none);
}

__global__ void check_votes(Checks checks) {
  const auto thread = static_cast<int>(threadIdx.x);
  const int lane = thread % 32;
  CHECK(__ballot_sync(all_lanes, lane % 4 == 3) == 0x88888888);
  CHECK((__any_sync(all_lanes, thread == 40) != 0) == (thread / 32 == 1));
  CHECK((__all_sync(all_lanes, thread != 40) != 0) == (thread / 32 != 1));
  CHECK(__syncthreads_count(thread % 3 == 0) == 32);
  CHECK(__syncthreads_or(thread == 95) != 0);
  CHECK(__syncthreads_and(thread != 95) == 0);
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  CHECK(__reduce_max_sync(all_lanes, lane - 20) == 11);
  CHECK(__reduce_max_sync(all_lanes, static_cast<unsigned>(lane - 20)) == 0xffffffff);
  CHECK(__reduce_min_sync(all_lanes, lane - 20) == -20);
  CHECK(__reduce_add_sync(all_lanes, lane) == 496);
#endif

  // Nobody waits for a warp that has left.
  if (thread >= 64) {
    return;
  }
  __syncthreads();
  CHECK(__ballot_sync(all_lanes, 1) == all_lanes);
}

TEST_P(Intrinsics, VotesAndBarriers) {
  EXPECT_EQ(failures(check_votes, 96), none);
}

__global__ void check_atomics(Checks checks) {
  struct Totals {
    unsigned long long sum;
    long long lowest;
    int highest;
    int lock;
    int winners;
  };
  Totals& totals = *kernel::shared_memory<Totals>();
  const auto thread = static_cast<int>(threadIdx.x);
  if (thread == 0) {
    totals = {.sum = 0, .lowest = 0, .highest = -100, .lock = -1, .winners = 0};
  }
  __syncthreads();
  atomicAdd(&totals.sum, 1ULL << 40);
  atomicMin(&totals.lowest, -(1LL << 40) * thread);
  atomicMax(&totals.highest, thread - 70);
  if (atomicCAS(&totals.lock, -1, thread) == -1) {
    atomicAdd(&totals.winners, 1);
  }
  __syncthreads();
  CHECK(totals.sum == 64ULL << 40);
  CHECK(totals.lowest == -(63LL << 40));
  CHECK(totals.highest == -7);
  CHECK(totals.winners == 1);
}

TEST_P(Intrinsics, Atomics) {
  EXPECT_EQ(failures(check_atomics, 64), none);
}

__global__ void check_bits(Checks checks) {
  const unsigned zero = checks.zero();
  const unsigned low = 0x83828180 + zero;
  const unsigned high = 0x07060504 + zero;
  CHECK(__popc(low) == 8);
  CHECK(__clz(static_cast<int>(high)) == 5);
  CHECK(__clz(static_cast<int>(zero)) == 32);
  CHECK(__ffs(static_cast<int>(low)) == 8);
  CHECK(__ffs(static_cast<int>(zero)) == 0);
  CHECK(__brev(high) == 0x20a060e0);
  CHECK(__byte_perm(low, high, 0x0617 + zero) == 0x80068107);
  CHECK(__byte_perm(low, high, 0x8888 + zero) == 0x80808080);
  CHECK(__funnelshift_l(low, high, 40) == 0x06050483);
  CHECK(__funnelshift_r(low, high, 40) == 0x04838281);
  CHECK(__funnelshift_lc(low, high, 40) == low);
  CHECK(__funnelshift_rc(low, high, 40) == high);
  CHECK(__dp4a(low, high, 1U) == 1 + 128 * 4 + 129 * 5 + 130 * 6 + 131 * 7);
  CHECK(__dp4a(static_cast<int>(low), static_cast<int>(high), 1) ==
        1 - 128 * 4 - 127 * 5 - 126 * 6 - 125 * 7);
}

TEST_P(Intrinsics, Bits) {
  EXPECT_EQ(failures(check_bits, 1), none);
}

__global__ void check_dpx32(Checks checks) {
  const int three = 3 + static_cast<int>(checks.zero());
  CHECK(__viaddmax_s32(three, -10, -9) == -7);
  CHECK(__viaddmax_s32_relu(three, -10, -9) == 0);
  CHECK(__viaddmin_s32(three, -10, -9) == -9);
  CHECK(__vimax3_s32(-three, -2, -9) == -2);
  CHECK(__vimax3_s32_relu(-three, -2, -9) == 0);
  CHECK(__vimax_s32_relu(three, -2) == 3);
  bool first = false;
  CHECK(__vibmax_s32(three, 3, &first) == 3 && first);
  CHECK(__vibmax_s32(three, 4, &first) == 4 && !first);
}

__device__ unsigned pack(int high, int low) {
  return (static_cast<unsigned>(high) << 16) | (static_cast<unsigned>(low) & 0xffff);
}

__global__ void check_dpx16(Checks checks) {
  const unsigned a = pack(32767, -5) + checks.zero();
  const unsigned b = pack(1, 7) + checks.zero();
  CHECK(__vadd2(a, b) == pack(-32768, 2));
  CHECK(__vsub2(b, a) == pack(-32766, 12));
  CHECK(__vmaxs2(a, b) == pack(32767, 7));
  CHECK(__vmins2(a, b) == pack(1, -5));
  CHECK(__vcmpeq2(a, pack(0, -5)) == 0x0000ffff);
  // The sum wraps before the maximum is taken.
  CHECK(__viaddmax_s16x2(a, b, pack(-9, 1)) == pack(-9, 2));
  CHECK(__viaddmax_s16x2_relu(a, b, pack(-9, 1)) == pack(0, 2));
  CHECK(__viaddmax_u16x2(a, b, pack(9, 1)) == pack(32768, 2));
  CHECK(__vimax3_s16x2(a, b, pack(0, 8)) == pack(32767, 8));
  CHECK(__vimax3_u16x2(a, b, pack(0, 8)) == a);
  CHECK(__vimax3_s16x2_relu(a, pack(0, -1), pack(0, -2)) == pack(32767, 0));
  CHECK(__vimax_s16x2_relu(a, pack(0, -1)) == pack(32767, 0));
  bool high_first = false;
  bool low_first = false;
  CHECK(__vibmax_s16x2(a, b, &high_first, &low_first) == pack(32767, 7) && high_first && !low_first);
  CHECK(__vibmax_u16x2(a, a, &high_first, &low_first) == a && high_first && low_first);
}

TEST_P(Intrinsics, Dpx) {
  EXPECT_EQ(failures(check_dpx32, 1), none);
  EXPECT_EQ(failures(check_dpx16, 1), none);
}

}  // namespace
}  // namespace headrace

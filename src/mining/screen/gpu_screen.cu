// A warp has a tile of 64 x 64 scores in its registers, and goes along the columns. Both sides were packed as
// the tensor cores' fragments, so a lane loads its part of one with a single instruction, a step ahead of its
// use. There is no shared memory and no barrier: the warps of a block meet in the first cache, and while one
// sifts its scores the others multiply.
//
// A lane has 8 rows of a tile, `16 m + 8 h + lane / 4`, and of each 16 columns, `8 n + 2 (lane % 4) + {0,
// 1}`.
#include <bit>

#include "headrace/kernel/atomic.hpp"
#include "headrace/kernel/warp.cuh"
#include "mining/screen/coarse.hpp"

namespace headrace::mining {
namespace {

constexpr int side = 64;
constexpr int row_warps = Coarse::row_padding / side;

using Scores = std::array<std::array<std::array<float, 4>, 8>, 4>;
using Fragments = std::array<uint4, 4>;

__device__ __forceinline__ void multiply(std::array<float, 4>& sums, const uint4& rows, unsigned low,
                                         unsigned high) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(rows.x), "r"(rows.y), "r"(rows.z), "r"(rows.w), "r"(low), "r"(high));
#elif defined(__CUDA_ARCH__)
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(rows.x), "r"(rows.y), "r"(rows.z), "r"(rows.w), "r"(low), "r"(high));
#else
  static_cast<void>(std::tie(sums, rows, low, high));
#endif
}

/// The first of a tile's four panels, at this lane.
__device__ __forceinline__ const uint4* fragments_of(const Coarse& coarse, int first) {
  return reinterpret_cast<const uint4*>(coarse.words + std::int64_t{first} * coarse.pairs) +
         kernel::this_lane();
}

__device__ __forceinline__ int row_in_tile(int member) {
  return 8 * member + kernel::this_lane() / 4;
}

__device__ __forceinline__ int column_in_tile(int number) {
  return number / 2 * 8 + kernel::this_lane() % 4 * 2 + number % 2;
}

__device__ __forceinline__ float& score_at(Scores& scores, int member, int number) {
  return scores[member / 2][number / 2][member % 2 * 2 + number % 2];
}

#ifdef HEADRACE_EMULATED_GPU
/// There are no tensor cores here, so each lane reads the fragments for itself.
void multiply_plainly(Scores& scores, const Coarse& rows, int row, const Coarse& columns, int column) {
  const auto value = [](const Coarse& coarse, int place, int depth) -> float {
    const std::uint32_t word =
        coarse.words[std::int64_t{place / 16 * 16} * coarse.pairs + depth / 16 * 128 +
                     (place % 8 * 4 + depth / 2 % 4) * 4 + depth % 16 / 8 * 2 + place % 16 / 8];
    return std::bit_cast<_Float16>(static_cast<std::uint16_t>(word >> depth % 2 * 16));
  };
  for (int score = 0; score < 128; ++score) {
    const int own = row + row_in_tile(score / 16);
    const int other = column + column_in_tile(score % 16);
    for (int depth = 0; own < rows.count && other < columns.count && depth < 2 * rows.pairs; ++depth) {
      score_at(scores, score / 16, score % 16) += value(rows, own, depth) * value(columns, other, depth);
    }
  }
}
#endif

/// Calls `take(scores, column)` for the tiles of these rows, from one column to another.
template <class Take>
__device__ __forceinline__ void each_tile(const Coarse& rows, int row, const Coarse& columns, int begin,
                                          int end, int stride, const Take& take) {
  const int panel = rows.pairs * 4;
  const uint4* const own = fragments_of(rows, row);
  const auto fetch = [panel](Fragments& fragments, const uint4* from) {
#pragma unroll
    for (int part = 0; part < 4; ++part) {
      fragments[part] = __ldg(from + part * panel);
    }
  };
  std::array<Fragments, 2> left;
  std::array<Fragments, 2> right;
  Scores scores;
  const auto step = [&](int buffer) {
#pragma unroll
    for (int product = 0; product < 16; ++product) {
      const uint4& other = right[buffer][product % 4];
      multiply(scores[product / 4][product % 4 * 2], left[buffer][product / 4], other.x, other.z);
      multiply(scores[product / 4][product % 4 * 2 + 1], left[buffer][product / 4], other.y, other.w);
    }
  };
  fetch(left[0], own);
  fetch(right[0], fragments_of(columns, begin));
  for (int column = begin; column < end; column += stride) {
#pragma unroll
    for (int eighth = 0; eighth < 8; ++eighth) {
      const float2 bias =
          __ldg(reinterpret_cast<const float2*>(columns.biases + column + column_in_tile(2 * eighth)));
#pragma unroll
      for (int quarter = 0; quarter < 4; ++quarter) {
        scores[quarter][eighth] = {bias.x, bias.y, bias.x, bias.y};
      }
    }
    const uint4* const other = fragments_of(columns, column);
    const uint4* const next = fragments_of(columns, column + stride < end ? column + stride : column);
    for (int place = 0; place < panel; place += 2 * kernel::warp_size) {
      fetch(left[1], own + place + kernel::warp_size);
      fetch(right[1], other + place + kernel::warp_size);
      step(0);
      const int later = place + 2 * kernel::warp_size;
      fetch(left[0], later < panel ? own + later : own);
      fetch(right[0], later < panel ? other + later : next);
      step(1);
    }
#ifdef HEADRACE_EMULATED_GPU
    multiply_plainly(scores, rows, row, columns, column);
#endif
    take(scores, column);
  }
}

__device__ __attribute__((noinline)) void report(const SieveJob& job, int row, int column, unsigned passed) {
  for (unsigned left = passed; left != 0; left &= left - 1) {
    const int other = column + column_in_tile(__ffs(left) - 1);
    passed &= other >= job.begin && other < job.end ? ~0U : ~(left & -left);
  }
  for (std::int64_t place = kernel::atomic_add(*job.count, __popc(passed));
       passed != 0 && place < job.found.size(); passed &= passed - 1) {
    job.found[place++] = {row, column + column_in_tile(__ffs(passed) - 1)};
  }
}

/// A band of rows stays in the second cache while all columns go by, and its blocks share each stretch of
/// them.
template <bool Absolute>
__global__ void __launch_bounds__(2 * row_warps * kernel::warp_size, 1)
    sieve_kernel(const __grid_constant__ SieveJob job, int band_blocks, int stretches, int stretch) {
  const auto block = static_cast<int>(blockIdx.x);
  const std::int64_t row_block = block / band_blocks / stretches * band_blocks + block % band_blocks;
  const auto row = static_cast<int>(std::min<std::int64_t>(
      row_block * Coarse::row_padding + kernel::this_warp() % row_warps * side, job.rows.count));
  const int first = job.begin / side * side + block / band_blocks % stretches * stretch;
  const int begin = first + kernel::this_warp() / row_warps * side;
  const int end = first + std::min(stretch, job.end - first);
  if (row >= job.rows.count || begin >= end) {
    return;
  }
  std::array<float, 8> thresholds;
#pragma unroll
  for (int member = 0; member < 8; ++member) {
    thresholds[member] =
        row + row_in_tile(member) < job.rows.count ? job.thresholds[row + row_in_tile(member)] : HUGE_VALF;
  }
  each_tile(job.rows, row, job.columns, begin, end, 2 * side, [&](Scores& scores, int column) {
#pragma unroll
    for (int member = 0; member < 8; ++member) {
      const auto score = [&](int number) {
        return Absolute ? fabsf(score_at(scores, member, number)) : score_at(scores, member, number);
      };
      float most = score(0);
#pragma unroll
      for (int number = 1; number < 16; ++number) {
        most = fmaxf(most, score(number));
      }
      if (most >= thresholds[member]) {
        unsigned passed = 0;
#pragma unroll
        for (int number = 0; number < 16; ++number) {
          passed |= score(number) >= thresholds[member] ? 1U << number : 0;
        }
        report(job, row + row_in_tile(member), column, passed);
      }
    }
  });
}

/// A score's last four bits hold its number in the lane's row.
__global__ void __launch_bounds__(row_warps* kernel::warp_size, 2)
    best_kernel(Coarse rows, Coarse columns, Best* best) {
  const int row = static_cast<int>(blockIdx.x) * Coarse::row_padding + kernel::this_warp() * side;
  std::array<Best, 8> leaders;
#pragma unroll
  for (Best& leader : leaders) {
    leader = {-HUGE_VALF, -HUGE_VALF, 0};
  }
  each_tile(rows, row, columns, 0, columns.count, side, [&](Scores& scores, int column) {
#pragma unroll
    for (int member = 0; member < 8; ++member) {
      Best& leader = leaders[member];
      const float before = leader.first;
#pragma unroll
      for (int number = 0; number < 16; ++number) {
        const auto score =
            std::bit_cast<float>((std::bit_cast<int>(score_at(scores, member, number)) & ~15) | number);
        leader.second = fmaxf(leader.second, fminf(leader.first, score));
        leader.first = fmaxf(leader.first, score);
      }
      leader.column = leader.first > before ? column : leader.column;
    }
  });
#pragma unroll
  for (int member = 0; member < 8; ++member) {
    Best own = leaders[member];
    own.column += column_in_tile(std::bit_cast<int>(own.first) & 15);
    for (int distance = 1; distance < 4; distance *= 2) {
      const Best other{__shfl_xor_sync(kernel::all_lanes, own.first, distance),
                       __shfl_xor_sync(kernel::all_lanes, own.second, distance),
                       __shfl_xor_sync(kernel::all_lanes, own.column, distance)};
      own = {fmaxf(own.first, other.first),
             fmaxf(fminf(own.first, other.first), fmaxf(own.second, other.second)),
             other.first > own.first ? other.column : own.column};
    }
    if (kernel::this_lane() % 4 == 0 && row + row_in_tile(member) < rows.count) {
      best[row + row_in_tile(member)] = own;
    }
  }
}

}  // namespace

void sieve(GpuExecutor& executor, const SieveJob& job) {
  const int row_blocks = ceil_div(job.rows.count, Coarse::row_padding);
  const std::int64_t tiles = ceil_div(job.end - job.begin / side * side, 2 * side);
  // Long enough to pay for a block's start, and short enough for the last wave not to matter.
  const std::int64_t most = std::max(1024 / job.rows.pairs, 1);
  const auto each = static_cast<int>(
      std::clamp<std::int64_t>(tiles * row_blocks / (8 * executor.multiprocessors()), 1, most));
  const auto stretches = static_cast<int>(ceil_div(tiles, each));
  constexpr std::int64_t band_words = 3 << 20;
  const std::int64_t bands =
      ceil_div(row_blocks, std::max<std::int64_t>(band_words / Coarse::row_padding / job.rows.pairs, 1));
  const auto band_blocks = static_cast<int>(ceil_div(row_blocks, bands));
  kernel::launch(executor, job.absolute ? sieve_kernel<true> : sieve_kernel<false>,
                 {bands * band_blocks * stretches, 2 * row_warps * kernel::warp_size}, job, band_blocks,
                 stretches, each * 2 * side);
}

void find_best(GpuExecutor& executor, const Coarse& rows, const Coarse& columns, Best* best) {
  kernel::launch(executor, best_kernel,
                 {ceil_div(rows.count, Coarse::row_padding), row_warps * kernel::warp_size}, rows, columns,
                 best);
}

}  // namespace headrace::mining

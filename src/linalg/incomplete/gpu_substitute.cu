// Triangular solves. A wide level has a launch of its own, with a warp for each slice.
//
// A run of thin levels has one launch and no barrier. Its part of x is first filled with a mark. Warps take
// slices in order, load their entries, and read x until the mark has given way to each element that they
// need: the element is its own flag, so a level costs one write to the cache and one read.
#include <algorithm>
#include <bit>
#include <limits>

#include "headrace/kernel/atomic.hpp"
#include "linalg/incomplete/triangle.hpp"
#include "linalg/product/lane_sums.cuh"
#include "linalg/sparse/tune.hpp"

namespace headrace::linalg {
namespace {

constexpr int threads = 128;
/// The mark has this in every byte, and is a NaN.
constexpr std::uint8_t mark_byte = 0xff;

template <Real T>
__device__ __forceinline__ bool is_mark(T element) {
  return std::bit_cast<kernel::AtomicWord<T>>(element) == ~kernel::AtomicWord<T>{0};
}

template <Real T>
struct ReadWhenSolved {
  T* x;
  int nap;

  template <int Terms>
  __device__ __forceinline__ void operator()(const Index (&columns)[Terms], const T (&values)[Terms],
                                             T (&elements)[Terms]) const {
#pragma unroll
    for (int term = 0; term < Terms; ++term) {
      elements[term] = values[term] != 0 ? kernel::atomic_load(x[columns[term]]) : 0;
    }
    while (true) {
      bool waiting = false;
#pragma unroll
      for (int term = 0; term < Terms; ++term) {
        waiting |= is_mark(elements[term]);
      }
      if (!waiting) {
        return;
      }
      keep_waiting();
      if (nap > 0) {
        __nanosleep(nap);
      }
#pragma unroll
      for (int term = 0; term < Terms; ++term) {
        if (is_mark(elements[term])) {
          elements[term] = kernel::atomic_load(x[columns[term]]);
        }
      }
    }
  }
};

template <int Block, Real T, class Read>
__device__ __forceinline__ void solve_slice(const Substitution<T>& step, std::int64_t number,
                                            const Read& read) {
  constexpr int slots = Block == 1 ? 4 : 3;
  const Slice slice = load_slice(step.strict.table.data() + number);
  const Index row = own_place(slice);
  const T start = row >= 0 ? step.start_of(row, Block == any_block ? step.strict.block : Block) : 0;
  const T with = row >= 0 && step.dots.with != nullptr ? step.dots.with[row] : 0;
  const T result = start - row_sums<Block, false, slots>(step.strict, slice, read);
  if (row >= 0) {
    kernel::atomic_store(step.x[row], is_mark(result) ? std::numeric_limits<T>::quiet_NaN() : result);
  }
  if (step.dots.with != nullptr) {
    leave_dots<T>(step.dots.parts[number], row >= 0 ? result : 0, with);
  }
}

template <int Block, Real T>
__global__ void __launch_bounds__(threads) level_kernel(Substitution<T> step, Phase phase) {
  if (const std::int64_t number = phase.first + warp_in_grid(); number < phase.end) {
    solve_slice<Block>(step, number, ReadAtOnce<T>{step.x});
  }
}

/// A warp takes its next ticket early. That is safe, as the lowest slice that is unsolved is always in work.
template <int Block, Real T>
__global__ void __launch_bounds__(threads)
    levels_kernel(Substitution<T> step, Phase phase, bool upper, unsigned* tickets, int nap, bool early) {
  const auto take = [tickets] { return this_lane() == 0 ? atomicAdd(tickets, 1U) : 0; };
  unsigned next = take();
  while (true) {
    const std::int64_t ticket = __shfl_sync(all_lanes, next, 0);
    if (ticket >= phase.end - phase.first) {
      return;
    }
    if (early) {
      next = take();
    }
    solve_slice<Block>(step, upper ? phase.end - 1 - ticket : phase.first + ticket,
                       ReadWhenSolved<T>{step.x, nap});
    if (!early) {
      next = take();
    }
  }
}

}  // namespace

template <Real T>
void substitute(GpuExecutor& gpu, const Triangle& triangle, const Substitution<T>& step,
                View<unsigned> tickets) {
  const std::vector<Phase>& phases = triangle.phases;
  if (std::ranges::any_of(phases, [](const Phase& phase) { return phase.levels > 1; })) {
    gpu.fill(tickets.data(), 0, sizeof(unsigned) * phases.size());
  }
  with_block(step.strict.block, [&](auto block) {
    for (std::size_t turn = 0; turn < phases.size(); ++turn) {
      const Phase& phase = phases[triangle.upper ? phases.size() - 1 - turn : turn];
      const std::int64_t slices = phase.end - phase.first;
      if (phase.levels == 1) {
        kernel::launch(gpu, level_kernel<block, T>, a_warp_each(slices, threads), step, phase);
        continue;
      }
      gpu.fill(step.x + phase.first_row, mark_byte, sizeof(T) * (phase.end_row - phase.first_row));
      // More warps would only wait, and their reads would slow those that can go on.
      const std::int64_t levels_ahead = tune("AHEAD", 8);
      const std::int64_t warps = std::min(
          {slices, levels_ahead * ceil_div(slices, phase.levels), std::int64_t{48} * gpu.multiprocessors()});
      kernel::launch(gpu, levels_kernel<block, T>, a_warp_each(warps, threads), step, phase, triangle.upper,
                     &tickets[turn], int(tune("NAP", 0)), tune("EARLY", 1) != 0);
    }
  });
}

template void substitute(GpuExecutor&, const Triangle&, const Substitution<float>&, View<unsigned>);
template void substitute(GpuExecutor&, const Triangle&, const Substitution<double>&, View<unsigned>);

}  // namespace headrace::linalg

// Triangular solves. A wide level has a launch of its own, with a warp for each slice.
//
// A run of thin levels has one launch and no barrier. Warps take slices in order, load their entries, and
// read x until the mark has given way to each element that they need. The element is its own flag, so a level
// costs one write to the cache and one read.
#include <algorithm>
#include <bit>
#include <limits>

#include "headrace/kernel/atomic.hpp"
#include "linalg/incomplete/triangle.hpp"
#include "linalg/product/lane_sums.cuh"

namespace headrace::linalg {
namespace {

constexpr int threads = 128;
constexpr int few_levels = 48;

template <Real T>
__device__ __forceinline__ bool is_mark(T element) {
  return std::bit_cast<kernel::AtomicWord<T>>(element) == ~kernel::AtomicWord<T>{0};
}

template <Real T>
struct ReadWhenSolved {
  T* x;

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
#pragma unroll
      for (int term = 0; term < Terms; ++term) {
        if (is_mark(elements[term])) {
          elements[term] = kernel::atomic_load(x[columns[term]]);
        }
      }
    }
  }
};

template <class Shape, bool Waits, Real T>
__device__ __forceinline__ void solve_slice(const Substitution<T>& step, int number, const Slice& slice) {
  const Index row = own_place(slice);
  // The factors of the row's start are only loaded here. Using them would hold up the loads of the entries.
  constexpr bool single = Shape::block(0) == 1;
  const T scale = single && row >= 0 && step.scales != nullptr ? step.scales[row] : 1;
  const T start = row < 0 ? 0 : single ? step.b[row] : step.start_of(row, Shape::block(step.strict.block));
  const T with = row >= 0 && step.dots.with != nullptr ? step.dots.with[row] : 0;
  using Read = std::conditional_t<Waits, ReadWhenSolved<T>, ReadAtOnce<T>>;
  const T sum = row_sums<Shape>(step.strict, slice, Read{step.x});
  const T result = scale * start - sum;
  if (row >= 0 && Waits) {
    kernel::atomic_store(step.x[row], is_mark(result) ? std::numeric_limits<T>::quiet_NaN() : result);
    step.next_x[row] = std::bit_cast<T>(~kernel::AtomicWord<T>{0});
  } else if (row >= 0) {
    step.x[row] = is_mark(result) ? std::numeric_limits<T>::quiet_NaN() : result;
  }
  if (step.dots.with != nullptr) {
    leave_dots<T>(step.dots.parts[number], row >= 0 ? result : 0, with);
  }
}

template <class Shape, Real T>
__global__ void __launch_bounds__(threads, Shape::resident) level_kernel(Substitution<T> step, Phase phase) {
  for_slices(step.strict.table.data(), phase.first + static_cast<int>(warp_in_grid()), phase.end,
             warps_in_grid(),
             [&](int number, const Slice& slice) { solve_slice<Shape, false>(step, number, slice); });
}

/// Whoever takes the last of a launch's tickets sets the counter back.
__device__ unsigned take_one_of(unsigned* tickets, unsigned all) {
  const unsigned ticket = atomicAdd(tickets, 1U);
  if (ticket == all - 1) {
    atomicExch(tickets, 0U);
  }
  return ticket;
}

template <class Shape, Real T>
__device__ __forceinline__ void solve_in_turn(const Substitution<T>& step, const Phase& phase, bool upper,
                                              int turn) {
  const int number = upper ? phase.end - 1 - turn : phase.first + turn;
  solve_slice<Shape, true>(step, number, load_slice(step.strict.table.data() + number));
}

/// For a short run, with a warp for each slice.
template <class Shape, Real T>
__global__ void __launch_bounds__(2 * threads, Shape::resident / 2)
    few_levels_kernel(Substitution<T> step, Phase phase, bool upper) {
  unsigned& ticket = *kernel::shared_memory<unsigned>();
  if (threadIdx.x == 0) {
    ticket = take_one_of(step.tickets, gridDim.x);
  }
  __syncthreads();
  if (const auto turn = static_cast<int>(ticket * (blockDim.x / warp_size)) + this_warp();
      turn < phase.end - phase.first) {
    solve_in_turn<Shape>(step, phase, upper, turn);
  }
}

/// For a long one. A warp takes its next ticket early, which is safe, as the lowest unsolved slice is always
/// in work.
template <class Shape, Real T>
__global__ void __launch_bounds__(threads, Shape::resident)
    levels_kernel(Substitution<T> step, Phase phase, bool upper) {
  const int slices = phase.end - phase.first;
  const auto take = [&] {
    return this_lane() == 0 ? take_one_of(step.tickets, slices + warps_in_grid()) : 0;
  };
  for (unsigned next = take();;) {
    const auto turn = static_cast<int>(__shfl_sync(all_lanes, next, 0));
    if (turn >= slices) {
      return;
    }
    next = take();
    solve_in_turn<Shape>(step, phase, upper, turn);
  }
}

template <class Shape, Real T>
void solve_phase(GpuExecutor& gpu, const Substitution<T>& step, const Phase& phase, bool upper) {
  const int slices = phase.end - phase.first;
  if (phase.levels == 1) {
    kernel::launch(gpu, level_kernel<Shape, T>, shape_for_slices(gpu, slices, threads), step, phase);
  } else if (phase.levels <= few_levels) {
    kernel::launch(gpu, few_levels_kernel<Shape, T>, a_warp_each(slices, 2 * threads, sizeof(unsigned)), step,
                   phase, upper);
  } else {
    // More warps would only wait, and their reads would slow those that can go on.
    const int a_level = ceil_div(slices, phase.levels);
    const int warps =
        std::clamp((step.strict.block == 1 ? 18 : 10) * gpu.multiprocessors(), 3 * a_level, 12 * a_level);
    kernel::launch(gpu, levels_kernel<Shape, T>, a_warp_each(warps, threads), step, phase, upper);
  }
}

}  // namespace

template <Real T>
void substitute(GpuExecutor& gpu, const Triangle& triangle, const Substitution<T>& step) {
  const std::vector<Phase>& phases = triangle.phases;
  for (std::size_t turn = 0; turn < phases.size(); ++turn) {
    const Phase& phase = phases[triangle.upper ? phases.size() - 1 - turn : turn];
    with_round(step.strict.block,
               [&]<class Shape>(Shape) { solve_phase<Shape>(gpu, step, phase, triangle.upper); });
  }
}

template void substitute(GpuExecutor&, const Triangle&, const Substitution<float>&);
template void substitute(GpuExecutor&, const Triangle&, const Substitution<double>&);

}  // namespace headrace::linalg

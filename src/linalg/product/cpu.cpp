// Shares slices and tiles among the CPU's threads.
#include <algorithm>

#include "linalg/product/cpu_kernels.hpp"

namespace headrace::linalg {
namespace {

/// Slices that pay for waking a thread.
constexpr std::int64_t slice_grain = 32;

}  // namespace

template <Real T>
void multiply(CpuExecutor& cpu, const SlicedView<T>& matrix, const T* x, T* y, DotsWanted<T> dots) {
  const auto multiply_slices = sparse_kernels<T>().multiply_slices;
  cpu.parallel_for(matrix.table.size(), 2 * slice_grain, [&](std::int64_t begin, std::int64_t end) {
    multiply_slices(matrix, begin, end, x, y, dots);
  });
}

template <Real T>
void multiply(CpuExecutor& cpu, const BalancedView<T>& matrix, const T* x, T* y) {
  const auto multiply_tiles = sparse_kernels<T>().multiply_tiles;
  const std::int64_t tiles = matrix.first_rows.size() - 1;
  cpu.parallel_for(tiles, 1,
                   [&](std::int64_t begin, std::int64_t end) { multiply_tiles(matrix, begin, end, x, y); });
  for (std::int64_t tile = 0; tile + 1 < tiles; ++tile) {
    y[matrix.rows(matrix.first_rows[tile + 1])] += matrix.carries[tile];
  }
}

template <Real T>
void substitute(CpuExecutor& cpu, const Triangle& triangle, const Substitution<T>& step) {
  const auto solve_slices = sparse_kernels<T>().solve_slices;
  const std::vector<Phase>& phases = triangle.phases;
  for (std::size_t turn = 0; turn < phases.size(); ++turn) {
    const Phase& phase = phases[triangle.upper ? phases.size() - 1 - turn : turn];
    if (phase.levels > 1) {
      solve_slices(step, phase.first, phase.end, triangle.upper);
      continue;
    }
    cpu.parallel_for(phase.end - phase.first, slice_grain, [&](std::int64_t begin, std::int64_t end) {
      solve_slices(step, phase.first + begin, phase.first + end, triangle.upper);
    });
  }
}

template void multiply(CpuExecutor&, const SlicedView<float>&, const float*, float*, DotsWanted<float>);
template void multiply(CpuExecutor&, const SlicedView<double>&, const double*, double*, DotsWanted<double>);
template void multiply(CpuExecutor&, const BalancedView<float>&, const float*, float*);
template void multiply(CpuExecutor&, const BalancedView<double>&, const double*, double*);
template void substitute(CpuExecutor&, const Triangle&, const Substitution<float>&);
template void substitute(CpuExecutor&, const Triangle&, const Substitution<double>&);

}  // namespace headrace::linalg

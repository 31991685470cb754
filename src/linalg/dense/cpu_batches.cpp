#include <algorithm>

#include "headrace/kernel/atomic.hpp"
#include "linalg/dense/batches.hpp"
#include "linalg/dense/cpu.hpp"

namespace headrace::linalg {
namespace {

/// Matrices that pay for waking a thread.
std::int64_t grain_for(std::int64_t size) {
  return 16384 / (size * size + 64);
}

}  // namespace

template <Real T>
std::optional<std::int64_t> factor_all(CpuExecutor& cpu, Context& /*context*/,
                                       const SquareMatrices<T>& matrices, CholAlgorithm& algorithm) {
  algorithm = CholAlgorithm::tiles;
  std::int64_t first_failed = INT64_MAX;
  cpu.parallel_for(matrices.count, grain_for(matrices.size), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t number = begin; number < end; ++number) {
      cpu.cancellation().throw_if_requested();
      if (const std::optional<int> failed = factor_trapezoid(cpu, matrix_of(matrices, number))) {
        kernel::atomic_min(first_failed, number * matrices.size + *failed);
      }
    }
  });
  return first_failed == INT64_MAX ? std::nullopt : std::optional(first_failed);
}

template <Real T>
void solve_all(CpuExecutor& cpu, const SquareMatrices<T>& factors, View<T> b) {
  const std::int64_t columns = b.size() / factors.size;
  cpu.parallel_for(columns, grain_for(factors.size), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t column = begin; column < end; ++column) {
      cpu.cancellation().throw_if_requested();
      const Block<T> factor = matrix_of(factors, column / (columns / factors.count));
      solve_forward(cpu, factor, b.data() + column * factors.size);
      solve_backward(cpu, factor, b.data() + column * factors.size);
    }
  });
}

template std::optional<std::int64_t> factor_all(CpuExecutor&, Context&, const SquareMatrices<float>&,
                                                CholAlgorithm&);
template std::optional<std::int64_t> factor_all(CpuExecutor&, Context&, const SquareMatrices<double>&,
                                                CholAlgorithm&);
template void solve_all(CpuExecutor&, const SquareMatrices<float>&, View<float>);
template void solve_all(CpuExecutor&, const SquareMatrices<double>&, View<double>);

}  // namespace headrace::linalg

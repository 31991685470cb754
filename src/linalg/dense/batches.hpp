// Cholesky and its solves for matrices that lie one after another, on each device.
#pragma once

#include <optional>

#include "headrace/linalg/chol.hpp"
#include "linalg/dense/block.hpp"

namespace headrace::linalg {

template <Real T>
Block<T> matrix_of(const SquareMatrices<T>& matrices, std::int64_t number) {
  const auto size = static_cast<int>(matrices.size);
  return block_of(matrices.values.data() + number * size * size, size, size);
}

/// Returns the place among all columns of the first pivot that is not positive. An automatic algorithm is
/// replaced.
template <Real T>
std::optional<std::int64_t> factor_all(CpuExecutor& cpu, Context& context, const SquareMatrices<T>& matrices,
                                       CholAlgorithm& algorithm);
template <Real T>
std::optional<std::int64_t> factor_all(GpuExecutor& gpu, Context& context, const SquareMatrices<T>& matrices,
                                       CholAlgorithm& algorithm);

/// The arrays are in the device's memory.
template <Real T>
void solve_all(CpuExecutor& cpu, const SquareMatrices<T>& factors, View<T> b);
template <Real T>
void solve_all(GpuExecutor& gpu, const SquareMatrices<T>& factors, View<T> b);

}  // namespace headrace::linalg

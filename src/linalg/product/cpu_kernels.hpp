// The CPU's vector loops over slices and tiles. Each call runs on one thread.
#pragma once

#include <cstdint>

#include "linalg/incomplete/triangle.hpp"
#include "linalg/product/balanced.hpp"
#include "linalg/product/slices.hpp"

namespace headrace::linalg {

template <Real T>
struct SparseKernels {
  void (*multiply_slices)(const SlicedView<T>& matrix, std::int64_t begin, std::int64_t end, const T* x, T* y,
                          DotsWanted<T> dots);
  /// From the last slice to the first if `upper`.
  void (*solve_slices)(const Substitution<T>& step, std::int64_t begin, std::int64_t end, bool upper);
  void (*multiply_tiles)(const BalancedView<T>& matrix, std::int64_t begin, std::int64_t end, const T* x,
                         T* y);
};

/// Those of the best vector target.
template <Real T>
SparseKernels<T> sparse_kernels();

}  // namespace headrace::linalg

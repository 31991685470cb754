// Symmetric scaling by powers of two, which rounds nothing.
#pragma once

#include "headrace/core/buffer.hpp"
#include "linalg/sparse/pattern.hpp"

namespace headrace::linalg {

template <Real T>
struct Scaled {
  Buffer<T> scales;    ///< The diagonal of S.
  Buffer<T> values;    ///< Of S A S.
  double log_det = 0;  ///< Of S.
};

/// Makes the largest magnitude of each row about 1, by the iteration of Ruiz. A matrix that is taken to be
/// `definite` has a positive diagonal, and that is made about 1.
template <Real T>
Scaled<T> equilibrate(CpuExecutor& device, const SparseView<T>& symmetric, bool definite);
template <Real T>
Scaled<T> equilibrate(GpuExecutor& device, const SparseView<T>& symmetric, bool definite);

/// Multiplies a vector in the given order by S.
template <Real T>
void scale(CpuExecutor& device, const T* scales, View<const Index> order, T* vector);
template <Real T>
void scale(GpuExecutor& device, const T* scales, View<const Index> order, T* vector);

}  // namespace headrace::linalg

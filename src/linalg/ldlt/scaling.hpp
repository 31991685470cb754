// Symmetric scaling by powers of two, which rounds nothing.
#pragma once

#include "headrace/core/buffer.hpp"
#include "linalg/sparse/pattern.hpp"

namespace headrace::linalg {

/// The diagonal of an S that makes that of S A S about 1. That of A is positive.
template <Real T>
Buffer<T> scales_by_diagonal(CpuExecutor& device, const SparseView<T>& symmetric);
template <Real T>
Buffer<T> scales_by_diagonal(GpuExecutor& device, const SparseView<T>& symmetric);

/// The same for the largest magnitude of each row, by the iteration of Ruiz.
template <Real T>
Buffer<T> scales_by_rows(CpuExecutor& device, const SparseView<T>& symmetric);
template <Real T>
Buffer<T> scales_by_rows(GpuExecutor& device, const SparseView<T>& symmetric);

template <Real T>
struct Scaled {
  Buffer<T> values;    ///< Of S A S.
  double log_det = 0;  ///< Of S.
};

template <Real T>
Scaled<T> apply_scales(CpuExecutor& device, const SparseView<T>& symmetric, View<const T> scales);
template <Real T>
Scaled<T> apply_scales(GpuExecutor& device, const SparseView<T>& symmetric, View<const T> scales);

/// Multiplies a vector in the given order by S.
template <Real T>
void scale(CpuExecutor& device, const T* scales, View<const Index> order, T* vector);
template <Real T>
void scale(GpuExecutor& device, const T* scales, View<const Index> order, T* vector);

}  // namespace headrace::linalg

// Passes over the elements of dense matrices, on either device.
#pragma once

#include <optional>

#include "linalg/dense/block.hpp"
#include "linalg/sparse/survey.hpp"

namespace headrace::linalg {

struct Flaw {
  std::int64_t matrix;
  Place place;
};

/// Puts zeros above the diagonals of square matrices that lie one after another. Returns the first element
/// that was not finite, or unlike its mirror by more than rounding.
template <Real T>
std::optional<Flaw> fold_to_lower(CpuExecutor& device, Block<T> first, std::int64_t count);
template <Real T>
std::optional<Flaw> fold_to_lower(GpuExecutor& device, Block<T> first, std::int64_t count);

/// Those of matrices that lie one after another.
template <Real T>
Buffer<T> diagonals_of(CpuExecutor& device, Block<T> first, std::int64_t count);
template <Real T>
Buffer<T> diagonals_of(GpuExecutor& device, Block<T> first, std::int64_t count);

/// The place among all columns of the first Cholesky pivot that is no more than the rounding of its element
/// of the diagonal, given the factors and the matrices' diagonals.
template <Real T>
std::optional<std::int64_t> find_rounded_pivot(CpuExecutor& device, Block<T> first, View<const T> diagonals);
template <Real T>
std::optional<std::int64_t> find_rounded_pivot(GpuExecutor& device, Block<T> first, View<const T> diagonals);

/// Copies what lies on and below the diagonal: to the same places, or with `mirrored` to those above.
template <Real T>
void copy_lower(CpuExecutor& device, Block<T> from, Block<T> to, bool mirrored = false);
template <Real T>
void copy_lower(GpuExecutor& device, Block<T> from, Block<T> to, bool mirrored = false);

template <Real T>
double trace_of(CpuExecutor& device, Block<T> square);
template <Real T>
double trace_of(GpuExecutor& device, Block<T> square);

template <Real T>
void make_dense(CpuExecutor& device, const SparseView<T>& sparse, Block<T> dense);
template <Real T>
void make_dense(GpuExecutor& device, const SparseView<T>& sparse, Block<T> dense);

}  // namespace headrace::linalg

#pragma once

#include "particles/engine/pass.hpp"

namespace headrace::particles {

/// The columns of the table, which has a row for each triple of types.
enum TersoffColumn : std::uint8_t {
  middle_column,     ///< Where the cutoff function is a half.
  rate_column,       ///< Of its angle with the distance.
  repulsion_column,  ///< Halved, as is the attraction: each of a bond's atoms has a half.
  lambda1_column,
  attraction_column,
  lambda2_column,
  beta_column,
  power_column,
  outer_power_column,  ///< -1 / 2n.
  gamma_column,
  bend_column,  ///< gamma c^2 / d^2.
  d_squared_column,
  cosine_column,
  linear_column,  ///< lambda3 if m is 1.
  cubic_column,   ///< Its cube if m is 3.
  tersoff_columns
};

inline constexpr int most_bonds = 24;

template <class T>
struct TersoffJob {
  Pass pass;
  int types;
  bool has_lambda3;
  const T* table;                        ///< Column after column.
  std::array<T, tersoff_columns> first;  ///< Its first row, which is all if there is one type.
  const T* reaches;  ///< At `i * types + k`: the square of the most that k can be from i and still matter.
  T first_reach;
};

Kernels<TersoffJob> tersoff_kernels(CpuExecutor& cpu);
Kernels<TersoffJob> tersoff_kernels(GpuExecutor& gpu);

}  // namespace headrace::particles

// CSR in tiles of equal work, however uneven the rows (Merrill and Garland, SC 2016).
//
// The entries of each row, then its end, make one list, which is cut into tiles. A tile writes the rows that
// end in it. What it has of the next row is its carry, which a second pass adds to that row.
#pragma once

#include <cstdint>

#include "linalg/sparse/pattern.hpp"

namespace headrace::linalg {

inline constexpr int gpu_tile_items = 256;
inline constexpr int cpu_tile_items = 16384;

template <Real T>
struct BalancedView {
  Pattern pattern;
  const T* values;  ///< Null if all are 1.
  Mapping rows;     ///< Where each row's result goes.
  /// The row in which each tile begins, and at the end the number of rows.
  View<const Index> first_rows;
  T* carries;
};

/// y = A x.
template <Real T>
void multiply(CpuExecutor& cpu, const BalancedView<T>& matrix, const T* x, T* y);
template <Real T>
void multiply(GpuExecutor& gpu, const BalancedView<T>& matrix, const T* x, T* y);

}  // namespace headrace::linalg

// A triangular factor in slices, whose rows are stored by level, and its static schedule.
#pragma once

#include <cstdint>
#include <vector>

#include "linalg/product/slices.hpp"

namespace headrace::linalg {

/// Slices that are solved together: one level, or a run of levels that are too thin to fill the device.
struct Phase {
  std::int64_t first = 0;
  std::int64_t end = 0;
  Index first_row = 0;
  Index end_row = 0;
  std::int64_t levels = 1;
};

struct Triangle {
  Slices slices{};
  std::vector<Phase> phases{};  ///< In the order of the rows.
  bool upper = false;           ///< It is solved from the last row to the first.
};

/// x = S b - N x, where N is the strict triangle and S is block diagonal.
template <Real T>
struct Substitution {
  SlicedView<T> strict;
  const T* scales;  ///< The blocks of S, row by row. Null for the identity.
  const T* b;
  T* x;
  DotsWanted<T> dots;

  HEADRACE_HOST_DEVICE T start_of(Index row, int block) const {
    if (scales == nullptr) {
      return b[row];
    }
    T sum = 0;
    for (int column = 0; column < block; ++column) {
      sum += scales[Offset{row} * block + column] * b[row / block * block + column];
    }
    return sum;
  }
};

/// `tickets` has a counter for each phase.
template <Real T>
void substitute(CpuExecutor& cpu, const Triangle& triangle, const Substitution<T>& step,
                View<unsigned> tickets);
template <Real T>
void substitute(GpuExecutor& gpu, const Triangle& triangle, const Substitution<T>& step,
                View<unsigned> tickets);

}  // namespace headrace::linalg

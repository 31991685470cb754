// A triangular factor in slices, whose rows are stored by level, and its static schedule.
#pragma once

#include <cstdint>
#include <vector>

#include "linalg/product/slices.hpp"

namespace headrace::linalg {

/// Slices that are solved together: one level, or a run of levels that are too thin to fill the device.
struct Phase {
  int first = 0;
  int end = 0;
  int levels = 1;
};

/// The two of a factorisation have their phases at the same rows.
struct Triangle {
  Slices slices{};
  std::vector<Phase> phases{};  ///< In the order of the rows.
  bool upper = false;           ///< It is solved from the last row to the first.
};

/// On a GPU, an element of x that is not yet solved has this in every byte, which makes a NaN.
inline constexpr std::uint8_t mark_byte = 0xff;

/// x = S b - N x, where N is the strict triangle and S is block diagonal.
template <Real T>
struct Substitution {
  SlicedView<T> strict;
  const T* scales;  ///< The blocks of S, row by row. Null for the identity.
  const T* b;
  T* x;  ///< On a GPU it must be marked.
  DotsWanted<T> dots;
  /// The other triangle's x, which a GPU marks on the way. It may be b if there are no scales.
  T* next_x;
  unsigned* tickets;  ///< One counter, which is 0 before and after.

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

template <Real T>
void substitute(CpuExecutor& cpu, const Triangle& triangle, const Substitution<T>& step);
template <Real T>
void substitute(GpuExecutor& gpu, const Triangle& triangle, const Substitution<T>& step);

}  // namespace headrace::linalg

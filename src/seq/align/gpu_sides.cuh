// The right border of a block that another rank continues. Each band reaches that column in a step of its
// own, within the few tiles that cross it, and there writes its cells out.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "seq/align/gpu_search.cuh"

namespace headrace::seq::pairwise {

template <class Lanes, int rows>
struct SidedSearch : TileSearch<Lanes, rows> {
  int right_column[Lanes::halves];  ///< Counted as the other columns are.
  BorderCell* right_cells;          ///< Those of this thread's first band.
  std::int64_t base;

  __device__ __forceinline__ void examine(const Column<Lanes, rows> (&columns)[step_columns], int step,
                                          const GapWords& gaps, Snapshots<Lanes, rows>& snapshots) {
    TileSearch<Lanes, rows>::examine(columns, step, gaps, snapshots);
#pragma unroll
    for (int half = 0; half < Lanes::halves; ++half) {
      if (right_column[half] >> 1 == step) [[unlikely]] {
        keep(columns, half, gaps);
      }
    }
  }

 private:
  __device__ __forceinline__ void keep(const Column<Lanes, rows> (&columns)[step_columns], int half,
                                       const GapWords& gaps) const {
    const bool second = (right_column[half] & 1) != 0;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const Word cell = second ? columns[1].cell[r] : columns[0].cell[r];
      const Word deletion = second ? columns[1].deletion[r] : columns[0].deletion[r];
      right_cells[half * kernel::warp_size * rows + r] =
          BorderCell::of(base + Lanes::get(cell, half),
                         base + Lanes::get(Lanes::add_max(cell, gaps.open_splat, deletion), half));
    }
  }
};

}  // namespace headrace::seq::pairwise

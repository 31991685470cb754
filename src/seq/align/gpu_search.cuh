// Looking for the end of an alignment inside a GPU tile. Few tiles need it: those that may beat the best
// local score so far, and those on the matrix's last row or column.
//
// A thread keeps a whole column in shared memory when it finds a better cell in it, and looks for the row
// once the tile is over. Columns are counted from each band's first in the tile.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "headrace/kernel/cuda.cuh"
#include "seq/align/gpu_lanes.cuh"
#include "seq/align/gpu_link.cuh"

namespace headrace::seq::pairwise {

enum class Snapshot : std::uint8_t { best, edge };

template <class Lanes, int rows>
struct Snapshots {
  Word cells[2][Lanes::halves][rows][kernel::warp_size];

  __device__ Word cell(Snapshot which, int half, int r) const {
    return cells[static_cast<int>(which)][half][r][threadIdx.x];
  }

  __device__ __forceinline__ void keep(Snapshot which, int half,
                                       const Column<Lanes, rows> (&columns)[step_columns], bool second) {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      cells[static_cast<int>(which)][half][r][threadIdx.x] = second ? columns[1].cell[r] : columns[0].cell[r];
    }
  }
};

template <class Lanes, int rows>
struct TileSearch {
  Word row_offset[rows];           ///< Undoes a row's tilt, or makes it negative if no alignment ends there.
  Word best;                       ///< The score to beat, tilted as in the band's first cell.
  int best_column[Lanes::halves];  ///< That of `Snapshot::best`, or -1.
  int first_column[Lanes::halves];
  int last_column[Lanes::halves];
  int edge_column[Lanes::halves];  ///< The column to keep as `Snapshot::edge`.

  __device__ __forceinline__ void examine(const Column<Lanes, rows> (&columns)[step_columns], int step,
                                          const GapWords& gaps, Snapshots<Lanes, rows>& snapshots) {
    Word highest[step_columns];
#pragma unroll
    for (int c = 0; c < step_columns; ++c) {
      highest[c] = Lanes::splat(-1);
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        highest[c] = Lanes::add_max(columns[c].cell[r], row_offset[r], highest[c]);
      }
    }
    const int gap_extend = Lanes::get(gaps.extend_step, 0);
    const Word both = Lanes::add_max(highest[1], gaps.extend_splat, highest[0]);
    const Word raised = Lanes::add_max(both, Lanes::splat(-gap_extend * step_columns * step), best);
    bool eventful = raised != best;
#pragma unroll
    for (int half = 0; half < Lanes::halves; ++half) {
      eventful |= edge_column[half] >> 1 == step;
    }
    if (!eventful) [[likely]] {
      return;
    }
    const int at = step_columns * step;
#pragma unroll
    for (int half = 0; half < Lanes::halves; ++half) {
      // Columns outside the matrix can look higher than those inside.
      const auto score_of = [&](int c) {
        const bool inside = at + c >= first_column[half] && at + c <= last_column[half];
        return inside ? Lanes::get(highest[c], half) - gap_extend * (at + c) : -1;
      };
      const bool second = score_of(1) > score_of(0);
      const int score = second ? score_of(1) : score_of(0);
      if (score > Lanes::get(best, half)) {
        best = (best & ~Lanes::put(-1, half)) | Lanes::put(score, half);
        best_column[half] = at + (second ? 1 : 0);
        snapshots.keep(Snapshot::best, half, columns, second);
      }
      if (edge_column[half] >> 1 == step) {
        snapshots.keep(Snapshot::edge, half, columns, edge_column[half] != at);
      }
    }
  }
};

}  // namespace headrace::seq::pairwise

// The GPU's tile: a parallelogram that one warp computes in 32 steps, with its cells in registers.
//
// Each half of each thread's words is a *band* of a few rows: band b is half b / 32 of thread b % 32. In one step
// every band computes two columns, two columns behind the band above, whose last row it gets by a shuffle:
//
//     top row    0 0 1 1 2 2 . . . 31 31         (numbers are steps)
//     band 0     0 0 1 1 2 2 . . . 31 31 |
//     band 1 0 0 1 1 2 2 . . . 31 31 |  the next tile
//     band 2 1 1 2 2 . . . 31 31 |
//
// The slanted right edge of a tile is the left edge of the next and stays in the registers. So no thread idles
// between tiles: a strip fills once and drains once.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "headrace/kernel/cuda.cuh"
#include "seq/align/gpu_lanes.cuh"
#include "seq/align/gpu_link.cuh"

namespace headrace::seq::pairwise {

/// What a tile needs beyond the plain recurrence. Each includes the one before.
enum class Extras : std::uint8_t { none, floor, search };

/// What a searching tile looks for in each half, in columns counted from that band's first in the tile.
template <class Lanes, int rows>
struct TileSearch {
  Word row_offset[rows];  ///< Undoes a row's tilt, or makes it negative if no alignment ends there.
  int first_column[Lanes::halves];
  int last_column[Lanes::halves];
  /// The column in `Snapshot::best` is the first whose best cell is higher than this.
  int best[Lanes::halves];
  int best_column[Lanes::halves];
  /// The column to keep in `Snapshot::edge`, if it is in this tile.
  int edge_column[Lanes::halves];
};

enum class Snapshot : std::uint8_t { best, edge };

template <class Lanes, int rows>
class Tile {
 public:
  static constexpr int halves = Lanes::halves;
  static constexpr int bands = halves * kernel::warp_size;
  static constexpr int strip_rows = bands * rows;
  /// How many columns the bottom row lags the top.
  static constexpr int skew = step_columns * bands;
  static constexpr int steps = kernel::warp_size;

  using Scores = ColumnScores<Lanes, rows>;
  static constexpr int score_quads = Scores::words / 4;

  /// A warp's shared memory, which the query profile follows: [letter][half][quad][thread], so that threads
  /// never meet in a bank whichever letters they look up.
  struct Shared {
    uint4 top[steps];        // Cell and insertion of a step's two columns.
    uint4 zeros[steps + 2];  // The top row of every thread but the first.
    uint4 bottom[steps];
    uint2 letters[bands + steps + 2];  // Byte offsets into the profile, from `skew` columns before the tile.
    uint4 snapshots[2][halves][rows / 4][kernel::warp_size];
  };
  static constexpr int letter_bytes = halves * score_quads * kernel::warp_size * int{sizeof(uint4)};

  /// One more letter than the target has stands for the columns outside a strip.
  static constexpr std::size_t shared_bytes(int letters) {
    return sizeof(Shared) + static_cast<std::size_t>(letters + 1) * letter_bytes;
  }

  Column<Lanes, rows> column;
  Word corner;                        ///< The cell above each band's first row, in its latest column.
  Word last_cell[step_columns];       ///< Each band's last row, in its two latest columns.
  Word last_insertion[step_columns];  ///< The insertions that leave those cells.

  __device__ static Shared& shared() { return *kernel::shared_memory<Shared>(); }

  __device__ static uint4& profile(unsigned letter_offset, int half, int quad) {
    return kernel::shared_memory<uint4>(sizeof(Shared) +
                                        letter_offset)[(half * score_quads + quad) * kernel::warp_size + threadIdx.x];
  }

  __device__ static Word snapshot(Snapshot which, int half, int r) {
    const uint4& quad = shared().snapshots[static_cast<int>(which)][half][r / 4][threadIdx.x];
    return reinterpret_cast<const Word*>(&quad)[r % 4];
  }

  __device__ __forceinline__ void add_to_all(Word step) {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      column.cell[r] += step;
      column.deletion[r] += step;
    }
    corner += step;
#pragma unroll
    for (int c = 0; c < step_columns; ++c) {
      last_cell[c] += step;
      last_insertion[c] += step;
    }
  }

  /// Turns `Shared::top` and `Shared::letters` into `Shared::bottom`. `floor` is that of each band's first cell.
  template <Extras extras>
  __device__ __forceinline__ void compute(const GapWords<Lanes>& gaps, int gap_extend, Word floor,
                                          TileSearch<Lanes, rows>& search) {
    constexpr int unrolled = 2;
    const bool first_thread = threadIdx.x == 0;
    // Thread 0 gets the top row, and moves the last thread's low half up to its own high half.
    const Word from_above = first_thread ? (halves == 2 ? 0x10000U : 0U) : 1U;
    const int thread_above = static_cast<int>(threadIdx.x + kernel::warp_size - 1) % kernel::warp_size;
    const uint4* const top = first_thread ? shared().top : shared().zeros + 1;
    const uint2* const letters = shared().letters + bands - threadIdx.x;

    Scores scores[step_columns];
    look_up(letters, scores);
#pragma unroll 1
    for (int first = 0; first < steps; first += unrolled) {
#pragma unroll
      for (int offset = 0; offset < unrolled; ++offset) {
        const int step = first + offset;
        const uint4 edge = top[step];
        Scores next_scores[step_columns];
        look_up(letters + step + 1, next_scores);
        const Word cell_above[] = {
            __shfl_sync(kernel::all_lanes, last_cell[0], thread_above) * from_above + edge.x,
            __shfl_sync(kernel::all_lanes, last_cell[1], thread_above) * from_above + edge.z};
        const Word insertion_above[] = {
            __shfl_sync(kernel::all_lanes, last_insertion[0], thread_above) * from_above + edge.y,
            __shfl_sync(kernel::all_lanes, last_insertion[1], thread_above) * from_above + edge.w};
        if (threadIdx.x == kernel::warp_size - 1) {
          shared().bottom[step] = make_uint4(last_cell[0], last_insertion[0], last_cell[1], last_insertion[1]);
        }
#pragma unroll
        for (int c = 0; c < step_columns; ++c) {
          last_insertion[c] = insertion_above[c];
          column.template advance<extras != Extras::none>(scores[c], gaps, corner, last_insertion[c], floor,
                                                          step_columns * offset + c);
          corner = cell_above[c];
          last_cell[c] = column.cell[rows - 1];
          scores[c] = next_scores[c];
          if constexpr (extras == Extras::search) {
            examine(step_columns * step + c, gap_extend, search);
          }
        }
      }
      floor += unrolled * step_columns * gaps.extend_step;
    }
  }

 private:
  /// The halves' scores lie in different bytes, so that their sum holds both.
  __device__ __forceinline__ static void look_up(const uint2* letters, Scores (&scores)[step_columns]) {
#pragma unroll
    for (int half = 0; half < halves; ++half) {
      const uint2 pair = *(letters - half * kernel::warp_size);
#pragma unroll
      for (int c = 0; c < step_columns; ++c) {
#pragma unroll
        for (int quad = 0; quad < score_quads; ++quad) {
          const uint4 loaded = profile(c == 0 ? pair.x : pair.y, half, quad);
          const Word words[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
          for (int w = 0; w < 4; ++w) {
            Word& word = scores[c].word[4 * quad + w];
            word = half == 0 ? words[w] : word + words[w];
          }
        }
      }
    }
  }

  /// Keeps the whole column when it improves, which is cheaper than finding the row each time.
  __device__ __forceinline__ void examine(int at, int gap_extend, TileSearch<Lanes, rows>& search) const {
    Word highest = Lanes::splat(-1);
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      highest = Lanes::add_max(column.cell[r], search.row_offset[r], highest);
    }
#pragma unroll
    for (int half = 0; half < halves; ++half) {
      const int score = Lanes::get(highest, half) - gap_extend * at;
      if (score > search.best[half] && at >= search.first_column[half] && at <= search.last_column[half]) {
        search.best[half] = score;
        search.best_column[half] = at;
        keep(Snapshot::best, half);
      }
      if (at == search.edge_column[half]) {
        keep(Snapshot::edge, half);
      }
    }
  }

  __device__ __forceinline__ void keep(Snapshot which, int half) const {
#pragma unroll
    for (int quad = 0; quad < rows / 4; ++quad) {
      const Word* const cells = column.cell + 4 * quad;
      shared().snapshots[static_cast<int>(which)][half][quad][threadIdx.x] =
          make_uint4(cells[0], cells[1], cells[2], cells[3]);
    }
  }
};

}  // namespace headrace::seq::pairwise

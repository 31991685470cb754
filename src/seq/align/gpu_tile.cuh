// The GPU's tile: a parallelogram that one warp computes in 32 steps, with its cells in registers.
//
// Each half of each thread's words is a *band* of a few rows: band b is half b / 32 of thread b % 32. In one
// step every band computes two columns, two columns behind the band above, whose last row it gets by a
// shuffle:
//
//     top row    0 0 1 1 2 2 . . . 31 31         (numbers are steps)
//     band 0     0 0 1 1 2 2 . . . 31 31 |
//     band 1 0 0 1 1 2 2 . . . 31 31 |  the next tile
//     band 2 1 1 2 2 . . . 31 31 |
//
// The slanted right edge of a tile is the left edge of the next and stays in the registers. So no thread
// idles between tiles: a strip fills once and drains once.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/shared_pointer.cuh"
#include "seq/align/gpu_lanes.cuh"
#include "seq/align/gpu_link.cuh"
#include "seq/align/gpu_search.cuh"

namespace headrace::seq::pairwise {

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
    uint4 zeros[steps + 2];  // The top row of every thread but the first, off by one to miss its banks.
    uint4 bottom[steps];
    uint2 letters[bands + steps + 2];  // Byte offsets into the profile, from `skew` columns before the tile.
    Snapshots<Lanes, rows> snapshots;
  };
  static constexpr int letter_bytes = halves * score_quads * kernel::warp_size * int{sizeof(uint4)};

  /// One more letter than the target has stands for the columns outside a strip.
  static constexpr std::size_t shared_bytes(int letters) {
    return sizeof(Shared) + static_cast<std::size_t>(letters + 1) * letter_bytes;
  }

  Column<Lanes, rows> column;
  Word corner;                          ///< The cell above each band's first row, in its latest column.
  Word passed_cell[step_columns];       ///< The last row of the thread before, in its two latest columns.
  Word passed_insertion[step_columns];  ///< The insertions that leave those cells.

  __device__ static Shared& shared() { return *kernel::shared_memory<Shared>(); }

  __device__ static uint4& profile(unsigned letter_offset, int half, int quad) {
    return kernel::shared_memory<uint4>(
        sizeof(Shared) + letter_offset)[(half * score_quads + quad) * kernel::warp_size + threadIdx.x];
  }

  static constexpr int word_count = 2 * rows + 1 + 2 * step_columns;

  /// Calls `visit` with each word of the tile's edge.
  template <class Visit>
  __device__ __forceinline__ void words(const Visit& visit) {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      visit(column.cell[r]);
      visit(column.deletion[r]);
    }
    visit(corner);
#pragma unroll
    for (int c = 0; c < step_columns; ++c) {
      visit(passed_cell[c]);
      visit(passed_insertion[c]);
    }
  }

  /// Hands a value to the next thread, and the last thread's to the first.
  __device__ __forceinline__ static Word pass_down(Word value) {
    return __shfl_sync(kernel::all_lanes, value, static_cast<int>(threadIdx.x) + kernel::warp_size - 1);
  }

  /// Turns `Shared::top` and `Shared::letters` into `Shared::bottom`. `floor` is that of each band's first
  /// cell.
  template <Extras extras, class Search>
  __device__ __forceinline__ void compute(const GapWords& gaps, Word floor, Search& search) {
    constexpr int unrolled = extras == Extras::search ? 2 : 64 / rows;
    const bool first_thread = threadIdx.x == 0;
    // Thread 0 gets the top row, and moves the last thread's low half up to its own high half.
    const Word from_above = first_thread ? (halves == 2 ? 0x10000U : 0U) : 1U;
    kernel::SharedPointer<uint4> top(first_thread ? shared().top : shared().zeros + 1);
    kernel::SharedPointer<uint2> letters(shared().letters + bands - threadIdx.x);
    const kernel::SharedPointer<uint4> own_profile(&profile(0, 0, 0));

    // A warp often has its scheduler to itself, so it loads letters two steps ahead, and scores one.
    Inputs inputs = look_up(own_profile, load_letters(letters, 0), top.load(0));
    Letters next_letters = load_letters(letters, 1);
#pragma unroll 1
    for (int first = 0; first < steps; first += unrolled) {
#pragma unroll
      for (int offset = 0; offset < unrolled; ++offset) {
        const Inputs next_inputs = look_up(own_profile, next_letters, top.load(offset + 1));
        next_letters = load_letters(letters, offset + 2);
        if (first_thread) {
          shared().bottom[first + offset] =
              make_uint4(passed_cell[0], passed_insertion[0], passed_cell[1], passed_insertion[1]);
        }
        Column<Lanes, rows> columns[step_columns];
#pragma unroll
        for (int c = 0; c < step_columns; ++c) {
          Word insertion = passed_insertion[c] * from_above + (c == 0 ? inputs.top.y : inputs.top.w);
          column.template advance<extras != Extras::none>(inputs.scores(c), gaps, corner, insertion, floor,
                                                          step_columns * offset + c);
          corner = passed_cell[c] * from_above + (c == 0 ? inputs.top.x : inputs.top.z);
          passed_cell[c] = pass_down(column.cell[rows - 1]);
          passed_insertion[c] = pass_down(insertion);
          columns[c] = column;
        }
        if constexpr (extras == Extras::search) {
          search.examine(columns, first + offset, gaps, shared().snapshots);
        }
        inputs = next_inputs;
      }
      floor += unrolled * step_columns * gaps.extend_step;
      top.advance(unrolled);
      letters.advance(unrolled);
    }
  }

 private:
  struct Letters {
    uint2 of_half[halves];
  };

  /// What one step reads from shared memory.
  struct Inputs {
    uint4 top;
    uint4 quads[step_columns][halves][score_quads];

    /// The halves' scores lie in different bytes, so that their sum holds both.
    __device__ __forceinline__ Scores scores(int c) const {
      Scores sum{};
#pragma unroll
      for (int half = 0; half < halves; ++half) {
#pragma unroll
        for (int quad = 0; quad < score_quads; ++quad) {
          sum.add(quad, quads[c][half][quad]);
        }
      }
      return sum;
    }
  };

  __device__ __forceinline__ static Letters load_letters(kernel::SharedPointer<uint2> letters, int step) {
    Letters loaded;
#pragma unroll
    for (int half = 0; half < halves; ++half) {
      loaded.of_half[half] = letters.load(step - half * kernel::warp_size);
    }
    return loaded;
  }

  __device__ __forceinline__ static Inputs look_up(kernel::SharedPointer<uint4> own_profile,
                                                   const Letters& letters, uint4 top) {
    Inputs inputs;
    inputs.top = top;
#pragma unroll
    for (int c = 0; c < step_columns; ++c) {
#pragma unroll
      for (int half = 0; half < halves; ++half) {
        const uint2 pair = letters.of_half[half];
        const kernel::SharedPointer<uint4> of_letter = own_profile.plus_bytes(c == 0 ? pair.x : pair.y);
#pragma unroll
        for (int quad = 0; quad < score_quads; ++quad) {
          inputs.quads[c][half][quad] = of_letter.load((half * score_quads + quad) * kernel::warp_size);
        }
      }
    }
    return inputs;
  }
};

}  // namespace headrace::seq::pairwise

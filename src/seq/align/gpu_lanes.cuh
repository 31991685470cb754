// The GPU's arithmetic: one column of a thread's rows, in registers.
//
// The three maxima of a cell are DPX instructions, which run on the integer pipe. All else goes to the
// multiply-add pipe beside it: scores are added by dot products, and constants by plain 32-bit additions,
// which act on both halves of a word as long as neither leaves its range. Older GPUs emulate DPX in software.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "seq/align/rules.hpp"

namespace headrace::seq::pairwise {

using Word = std::uint32_t;

/// Two cells to a word, each in [0, 2^15).
struct NarrowLanes {
  static constexpr int halves = 2;
  static constexpr std::int64_t range = std::int64_t{1} << 15;
  /// A profile word has a byte for each half of two rows. The high half's is doubled, as the dot product can
  /// only multiply it by 2^15.
  static constexpr int rows_per_score_word = 2;
  static constexpr int largest_pair = 63;

  __device__ static Word score_bits(int score, int half, int row) {
    return (static_cast<Word>(half == 0 ? score : -2 * score) & 0xffU) << (8 * (half + 2 * (row % 2)));
  }

  __device__ static Word add_score(Word cells, Word scores, int row) {
    constexpr int weights = -32768 * 65536 + 1;
    const auto bytes = static_cast<int>(scores);
    const auto sum = static_cast<int>(cells);
    return static_cast<Word>(row % 2 == 0 ? __dp2a_lo(weights, bytes, sum) : __dp2a_hi(weights, bytes, sum));
  }

  /// A value in one half, and 0 in the other.
  HEADRACE_HOST_DEVICE static Word put(int value, int half) {
    return (static_cast<Word>(value) & 0xffffU) << (16 * half);
  }
  __device__ static int get(Word word, int half) { return static_cast<std::int16_t>(word >> (16 * half)); }
  /// A value for both halves, of either sign, to be added with `+`.
  HEADRACE_HOST_DEVICE static Word step(int value) { return static_cast<Word>(value) * 0x10001U; }
  /// The same for `add_max`.
  HEADRACE_HOST_DEVICE static Word splat(int value) { return put(value, 0) | put(value, 1); }

  __device__ static Word max3(Word a, Word b, Word c) { return __vimax3_s16x2(a, b, c); }
  /// max(a + b, c)
  __device__ static Word add_max(Word a, Word b, Word c) { return __viaddmax_s16x2(a, b, c); }
};

/// One cell to a word, for steep scorings and for GPUs without DPX.
struct WideLanes {
  static constexpr int halves = 1;
  static constexpr std::int64_t range = std::int64_t{1} << 31;
  static constexpr int rows_per_score_word = 1;

  __device__ static Word score_bits(int score, int /*half*/, int /*row*/) { return static_cast<Word>(score); }
  __device__ static Word add_score(Word cells, Word scores, int /*row*/) { return cells + scores; }
  HEADRACE_HOST_DEVICE static Word put(int value, int /*half*/) { return static_cast<Word>(value); }
  __device__ static int get(Word word, int /*half*/) { return static_cast<int>(word); }
  HEADRACE_HOST_DEVICE static Word step(int value) { return static_cast<Word>(value); }
  HEADRACE_HOST_DEVICE static Word splat(int value) { return static_cast<Word>(value); }

  __device__ static Word max3(Word a, Word b, Word c) {
    return static_cast<Word>(__vimax3_s32(static_cast<int>(a), static_cast<int>(b), static_cast<int>(c)));
  }
  __device__ static Word add_max(Word a, Word b, Word c) {
    return static_cast<Word>(__viaddmax_s32(static_cast<int>(a), static_cast<int>(b), static_cast<int>(c)));
  }
};

/// The gap costs in the forms that kernels add. Made on the host, they can stay in uniform registers. The
/// ordinary register file gives two operands a cycle, and that is what limits the loop.
struct GapWords {
  Word open_step;
  Word open_splat;
  Word extend_step;
  Word extend_splat;

  template <class Lanes>
  static GapWords of(const Rules& rules) {
    return {.open_step = Lanes::step(-rules.gap_open),
            .open_splat = Lanes::splat(-rules.gap_open),
            .extend_step = Lanes::step(rules.gap_extend),
            .extend_splat = Lanes::splat(-rules.gap_extend)};
  }
};

/// The scores of a thread's rows against one target letter a half.
template <class Lanes, int rows>
struct ColumnScores {
  static constexpr int words = rows / Lanes::rows_per_score_word;
  Word word[words];

  /// Adds to the words [4 * quad, 4 * quad + 4).
  __device__ __forceinline__ void add(int quad, uint4 values) {
    word[4 * quad] += values.x;
    word[4 * quad + 1] += values.y;
    word[4 * quad + 2] += values.z;
    word[4 * quad + 3] += values.w;
  }
};

template <class Lanes, int rows>
struct Column {
  Word cell[rows];
  Word deletion[rows];

  /// Moves one column to the right. `diagonal` is the old cell above the first row. `insertion` comes in at
  /// the first row, and goes out at the last. With `floored`, row r stays above `floor` + (r + `ramp`)
  /// extensions.
  template <bool floored>
  __device__ __forceinline__ void advance(const ColumnScores<Lanes, rows>& scores, const GapWords& gaps,
                                          Word diagonal, Word& insertion, Word floor, int ramp) {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const Word pair = Lanes::add_score(diagonal, scores.word[r / Lanes::rows_per_score_word], r);
      diagonal = cell[r];
      if constexpr (floored) {
        // A deletion that rests on the floor does no harm, and this maximum has an operand to spare.
        deletion[r] = Lanes::max3(deletion[r], cell[r] + gaps.open_step,
                                  floor + static_cast<Word>(r + ramp) * gaps.extend_step);
      } else {
        deletion[r] = Lanes::add_max(cell[r], gaps.open_splat, deletion[r]);
      }
      cell[r] = Lanes::max3(pair, deletion[r], insertion);
      insertion = Lanes::add_max(cell[r], gaps.open_splat, insertion);
    }
  }
};

}  // namespace headrace::seq::pairwise

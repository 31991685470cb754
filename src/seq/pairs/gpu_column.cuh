// The GPU's arithmetic: one column of a thread's rows, in registers.
//
// A cell takes one look-up in shared memory and three DPX instructions, which run on the integer pipe. Its
// additions go to the multiply-add pipe beside it, as products with factors that the compiler cannot see.
#pragma once

#include "headrace/kernel/cuda.cuh"
#include "seq/pairs/engine.hpp"

namespace headrace::seq::pairs {

inline constexpr int gpu_strip_rows = 16;

/// Scores must stay within this, so that a row's number fits beneath one.
inline constexpr std::int64_t gpu_score_range = std::int64_t{1} << 26;
/// Of a cell outside the band.
inline constexpr int no_gpu_score = -(1 << 30);

/// Made on the host, so that they stay operands from constant memory.
struct Operands {
  int one = 1;
  int score_bytes = sizeof(int);
  int minus_extend = 0;
  int minus_open = 0;  ///< For a gap's first letter.

  static Operands of(const Rules& rules) {
    return {.minus_extend = -rules.gap_extend, .minus_open = -rules.gap_open - rules.gap_extend};
  }
};

/// A block's copy of the scores, each raised by the cost of a gap's first letter. Rows are spaced so that the
/// pairs of bases lie in different banks.
struct SharedScores {
  static constexpr int stride = PairTable::codes + 4;
  static constexpr int bytes = PairTable::codes * stride * sizeof(int);

  __device__ static void load(const PairTable& table, const Operands& operands) {
    for (unsigned index = threadIdx.x; index < PairTable::codes * PairTable::codes; index += blockDim.x) {
      const unsigned query = index / PairTable::codes;
      const unsigned target = index % PairTable::codes;
      kernel::shared_memory<int>()[query * stride + target] =
          table.scores[query][target] - operands.minus_open;
    }
    __syncthreads();
  }
};

/// What a cell gives the one below.
struct Above {
  int opened = no_gpu_score;     ///< Its score less the cost of a gap's first letter.
  int insertion = no_gpu_score;  ///< The score of the best insertion into it.
};

struct Column {
  static constexpr int rows = gpu_strip_rows;

  int score_row[rows];  ///< Where each row's scores start in shared memory.
  int opened[rows];
  int deletion[rows];

  __device__ __forceinline__ void start_row(int r, int code, int opened_to_the_left) {
    score_row[r] = code * SharedScores::stride * static_cast<int>(sizeof(int));
    opened[r] = opened_to_the_left;
    deletion[r] = no_gpu_score;
  }

  /// Moves one column to the right. `diagonal` is the old `opened` above the first row.
  template <bool local>
  __device__ __forceinline__ Above advance(const Operands& operands, int letter, int diagonal, Above above) {
    // All that reads the old column comes first, so that the new one can take its registers.
    int pair[rows];
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const auto offset = static_cast<unsigned>(times_plus(letter, operands.score_bytes, score_row[r]));
      pair[r] =
          times_plus(r == 0 ? diagonal : opened[r - 1], operands.one, *kernel::shared_memory<int>(offset));
      deletion[r] = __viaddmax_s32(deletion[r], operands.minus_extend, opened[r]);
    }
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      above.insertion = __viaddmax_s32(above.insertion, operands.minus_extend, above.opened);
      const int cell = local ? __vimax3_s32_relu(pair[r], deletion[r], above.insertion)
                             : __vimax3_s32(pair[r], deletion[r], above.insertion);
      opened[r] = above.opened = times_plus(cell, operands.one, operands.minus_open);
    }
    return above;
  }

  __device__ __forceinline__ uint4 low_bytes() const {
    return make_uint4(low_bytes_from(0), low_bytes_from(4), low_bytes_from(8), low_bytes_from(12));
  }

  /// The highest `opened`, above four bits that are the higher for an earlier row.
  __device__ __forceinline__ int highest_key() const {
    int key = no_gpu_score;
#pragma unroll
    for (int r = 0; r < rows; r += 2) {
      key = __vimax3_s32(key, opened[r] * rows + (rows - 1 - r), opened[r + 1] * rows + (rows - 2 - r));
    }
    return key;
  }

  /// Registers cannot be indexed.
  __device__ __forceinline__ int opened_at(int row) const {
    int found = 0;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      found = r <= row ? opened[r] : found;
    }
    return found;
  }

 private:
  __device__ __forceinline__ static int times_plus(int value, int factor, int addend) {
#ifdef __CUDA_ARCH__
    int result;
    asm("mad.lo.s32 %0, %1, %2, %3;" : "=r"(result) : "r"(value), "r"(factor), "r"(addend));
    return result;
#else
    return value * factor + addend;
#endif
  }

  __device__ __forceinline__ unsigned low_bytes_from(int r) const {
    return __byte_perm(__byte_perm(opened[r], opened[r + 1], 0x40),
                       __byte_perm(opened[r + 2], opened[r + 3], 0x40), 0x5410);
  }
};

}  // namespace headrace::seq::pairs

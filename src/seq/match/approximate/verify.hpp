// The exact distances of whole patterns in the marked cells. Both devices run this code.
//
// Myers (1999), "A fast bit-vector algorithm for approximate string matching based on dynamic programming":
// the matrix has a row for each letter of the pattern and a column for each byte of the text, and a column is
// held as the differences between neighbouring rows, 64 to a block. Rows that match anything are put before
// the pattern, so that its last row is a block's top bit.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "headrace/core/view.hpp"
#include "seq/match/approximate/marks.hpp"
#include "seq/match/engine.hpp"

namespace headrace::seq::match::approximate {

inline constexpr int block_rows = 64;

struct PatternEntry {
  std::int64_t first_mask = 0;  ///< Then come, for each class of bytes, the rows that match it.
  std::int32_t length = 0;
  std::int32_t blocks = 0;
};

template <class Word>
struct Block {
  static constexpr int top = 8 * sizeof(Word) - 1;

  Word plus;   ///< The rows that are one more than the row above.
  Word minus;  ///< One less.

  /// Moves to the next column. Takes the change of the row above the block, and returns that of its last row.
  HEADRACE_HOST_DEVICE int advance(Word equal, int change_above) {
    const Word vertical = equal | minus;
    equal |= change_above < 0 ? 1 : 0;
    const Word horizontal = (((equal & plus) + plus) ^ plus) | equal;
    const Word rises = minus | ~(horizontal | plus);
    const Word falls = plus & horizontal;
    const Word rises_above = (rises << 1) | (change_above > 0 ? 1 : 0);
    const Word falls_above = (falls << 1) | (change_above < 0 ? 1 : 0);
    plus = falls_above | ~(vertical | rises_above);
    minus = rises_above & vertical;
    return static_cast<int>(rises >> top) - static_cast<int>(falls >> top);
  }
};

HEADRACE_HOST_DEVICE inline int count_bits(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return std::popcount(bits);
#endif
}

HEADRACE_HOST_DEVICE inline int lowest_bit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return std::countr_zero(bits);
#endif
}

/// In the memory of the device that verifies.
struct Verification {
  const std::uint8_t* text = nullptr;
  const std::uint8_t* classes = nullptr;
  const PatternEntry* entries = nullptr;
  const std::uint64_t* masks = nullptr;
  Metric metric = Metric::edit;
  std::int32_t errors = 0;
};

/// Room for a column of the longest pattern. Threads side by side interleave theirs.
struct ColumnSpace {
  Block<std::uint64_t>* blocks = nullptr;
  std::int64_t thread = 0;
  std::int64_t threads = 1;

  HEADRACE_HOST_DEVICE Block<std::uint64_t>& operator[](int index) const {
    return blocks[index * threads + thread];
  }
};

/// For one pattern. `report(occurrence)` returns whether to go on, and so do the methods.
template <class Report>
class Verifier {
 public:
  HEADRACE_HOST_DEVICE Verifier(const Verification& job, std::int32_t pattern, ColumnSpace column,
                                Report report)
      : job_(job), entry_(job.entries[pattern]), pattern_(pattern), column_(column), report_(report) {}

  /// Verifies the `cells` of the word that starts at `origin`.
  HEADRACE_HOST_DEVICE bool verify_cells(const Marks& marks, std::int64_t origin, std::uint32_t cells) {
    // Starting afresh takes a run-up, so it is cheaper to go on through a short gap.
    const int longest_gap = job_.metric == Metric::edit ? entry_.length / cell_bytes : 0;
    while (cells != 0) {
      const int first_cell = lowest_bit(cells);
      int end_cell = first_cell;
      for (; cells != 0 && lowest_bit(cells) - end_cell <= longest_gap; cells &= cells - 1) {
        end_cell = lowest_bit(cells) + 1;
      }
      const auto first = std::max<std::int64_t>(origin + first_cell * cell_bytes, marks.first);
      const auto last = std::min<std::int64_t>(origin + end_cell * cell_bytes, marks.last);
      if (!verify(static_cast<int>(first), static_cast<int>(last))) {
        return false;
      }
    }
    return true;
  }

 private:
  HEADRACE_HOST_DEVICE bool verify(int first, int last) {
    if (job_.metric == Metric::hamming) {
      return count_mismatches(first, last);
    }
    if (entry_.length <= block_rows / 2) {
      return sweep_one_block<std::uint32_t>(first, last);
    }
    return entry_.blocks == 1 ? sweep_one_block<std::uint64_t>(first, last) : sweep_band(first, last);
  }

  HEADRACE_HOST_DEVICE int padding() const { return entry_.blocks * block_rows - entry_.length; }

  HEADRACE_HOST_DEVICE int run_up_start(int first) const {
    return std::max(std::max(first + 1 - entry_.length, 0) - job_.errors, 0);
  }

  HEADRACE_HOST_DEVICE const std::uint64_t* masks_of(std::uint8_t byte) const {
    return job_.masks + entry_.first_mask + std::int64_t{job_.classes[byte]} * entry_.blocks;
  }

  HEADRACE_HOST_DEVICE bool found(int place, int distance) {
    return report_(Occurrence{.end = place + 1, .pattern = pattern_, .distance = distance});
  }

  HEADRACE_HOST_DEVICE bool count_mismatches(int first, int last) {
    for (int place = std::max(first, entry_.length - 1); place < last; ++place) {
      int mismatches = 0;
      for (int back = 0; back < entry_.length && mismatches <= job_.errors; ++back) {
        const std::uint8_t byte = job_.text[place - back];
        const auto row = static_cast<unsigned>(entry_.blocks * block_rows - 1 - back);
        const auto differs = static_cast<int>(~masks_of(byte)[row / block_rows] >> (row % block_rows) & 1);
        mismatches = byte == '\n' ? job_.errors + 1 : mismatches + differs;
      }
      if (mismatches <= job_.errors && !found(place, mismatches)) {
        return false;
      }
    }
    return true;
  }

  template <class Word>
  HEADRACE_HOST_DEVICE bool sweep_one_block(int first, int last) {
    constexpr int unused_rows = block_rows - 8 * sizeof(Word);
    const Block<Word> fresh{.plus = static_cast<Word>(~Word{0} << (padding() - unused_rows)), .minus = 0};
    const std::uint64_t* const masks = job_.masks + entry_.first_mask;
    Block<Word> block = fresh;
    int distance = entry_.length;
    for (int place = run_up_start(first); place < last; ++place) {
      const std::uint8_t byte = job_.text[place];
      distance += block.advance(static_cast<Word>(masks[job_.classes[byte]] >> unused_rows), 0);
      if (byte == '\n') {
        block = fresh;
        distance = entry_.length;
      }
      if (distance <= job_.errors && place >= first && !found(place, distance)) {
        return false;
      }
    }
    return true;
  }

  /// Computes only the blocks from `top` to `bottom`. Those below hold too many errors (Ukkonen's cut-off),
  /// and from those above the pattern cannot be finished by `last`.
  HEADRACE_HOST_DEVICE bool sweep_band(int first, int last) {
    int top = 0;
    int bottom = -1;
    int distance = -padding();  // Of the last row of `bottom`.
    for (int place = run_up_start(first); place < last; ++place) {
      const std::uint8_t byte = job_.text[place];
      if (byte == '\n') {
        bottom = -1;
        distance = -padding();
      }
      while (distance <= job_.errors && bottom + 1 < entry_.blocks) {
        ++bottom;
        column_[bottom] = {.plus = ~std::uint64_t{0} << (bottom == 0 ? padding() : 0), .minus = 0};
        distance += block_rows;
      }
      while ((entry_.blocks - 1 - top) * block_rows - job_.errors >= last - place) {
        ++top;
      }
      if (top > bottom) {
        return true;
      }
      if (byte == '\n') {
        continue;
      }
      distance += advance_blocks(top, bottom, masks_of(byte));
      if (distance <= job_.errors && bottom + 1 == entry_.blocks && place >= first &&
          !found(place, distance)) {
        return false;
      }
      if (place % cell_bytes == 0) {
        drop_hopeless_blocks(top, bottom, distance);
      }
    }
    return true;
  }

  HEADRACE_HOST_DEVICE int advance_blocks(int top, int bottom, const std::uint64_t* masks) {
    // Above the band a row is taken to rise, which can only overstate a distance that no longer matters.
    int change = top > 0 ? 1 : 0;
    for (int index = top; index <= bottom; ++index) {
      change = column_[index].advance(masks[index], change);
    }
    return change;
  }

  /// No row of a block, nor the one above it, is less than its last row less its rises.
  HEADRACE_HOST_DEVICE void drop_hopeless_blocks(int top, int& bottom, int& distance) const {
    for (; bottom >= top && distance - count_bits(column_[bottom].plus) > job_.errors; --bottom) {
      distance += count_bits(column_[bottom].minus) - count_bits(column_[bottom].plus);
    }
  }

  Verification job_;
  PatternEntry entry_;
  std::int32_t pattern_;
  ColumnSpace column_;
  Report report_;
};

/// Verifies the `cells` of a word of the marks. `members` are the group's patterns.
template <class Report>
HEADRACE_HOST_DEVICE bool verify_word(const Verification& job, const Marks& marks,
                                      const std::int32_t* members, std::uint32_t index, std::uint32_t cells,
                                      ColumnSpace column, Report report) {
  const auto words = static_cast<std::uint32_t>(marks.words_per_member);
  Verifier<Report> verifier(job, members[index / words], column, report);
  return verifier.verify_cells(marks, marks.origin() + std::int64_t{index % words} * bytes_per_word, cells);
}

}  // namespace headrace::seq::match::approximate

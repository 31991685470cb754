// The arithmetic that the host and both devices share.
//
// Cell (row, column) of the matrix aligns the first `row` letters of the query with the first `column` of the
// target. Kernels work on *tilted* scores: the score plus gap_extend * (row + column). Extending a gap is
// then free, which leaves three maxima a cell:
//
//     deletion  = max(deletion to the left, cell to the left - gap_open)
//     insertion = max(insertion above, cell above - gap_open)
//     cell      = max(diagonal cell + pair score + 2 * gap_extend, deletion, insertion)
//
// Along a row or a column, tilted scores never fall by more than gap_open in all, and rise by at most
// `steepest()` a step. So the cells of a tile fit in 16 bits above a common base, however high they are.
#pragma once

#include <algorithm>
#include <cstdint>

#include "headrace/core/view.hpp"

namespace headrace::seq::pairwise {

/// Below every score, and safe to add to.
inline constexpr std::int64_t no_score = -(std::int64_t{1} << 60);

struct Rules {
  int gap_open = 0;
  int gap_extend = 0;
  int best_pair = 0;  ///< The highest score of two letters, or 0 if that is more.
  bool local = false;
  bool free_query_start = false;  ///< Never with `local`, whose floor of 0 covers it.

  /// What a score of 0 is at a cell, once tilted.
  HEADRACE_HOST_DEVICE std::int64_t tilt(std::int64_t row, std::int64_t column) const {
    return gap_extend * (row + column);
  }

  HEADRACE_HOST_DEVICE int steepest() const { return best_pair + 2 * gap_extend; }

  HEADRACE_HOST_DEVICE std::int64_t gap_cost(std::int64_t length) const {
    return length == 0 ? 0 : gap_open + gap_extend * length;
  }

  /// Raises a tilted score to a local alignment's floor.
  HEADRACE_HOST_DEVICE std::int64_t floored(std::int64_t tilted, std::int64_t row,
                                            std::int64_t column) const {
    return local ? std::max(tilted, tilt(row, column)) : tilted;
  }

  /// A pair that scores worse than two gaps is never taken, so it need not take up range.
  HEADRACE_HOST_DEVICE int tilted_pair(int score) const {
    return std::max(score + 2 * gap_extend, -2 * gap_open - 1);
  }
};

/// What a tile needs beyond the plain recurrence. Each includes the one before.
enum class Extras : std::uint8_t { none, floor, search };

/// A cell in which an alignment may end.
struct End {
  std::int64_t score = no_score;
  std::int64_t row = 0;
  std::int64_t column = 0;

  /// Keeps the better of two: the higher score, then the smaller column, then the smaller row.
  HEADRACE_HOST_DEVICE void offer(const End& other) {
    const bool earlier = other.column != column ? other.column < column : other.row < row;
    if (other.score > score || (other.score == score && earlier)) {
      *this = other;
    }
  }
};

/// Where a path must end, and what it must score there.
struct Goal {
  std::int64_t row = 0;
  std::int64_t column = 0;
  bool any_row = false;     ///< It may end higher up the last column.
  bool any_column = false;  ///< It may end further left in the last row.
  std::int64_t at_least = no_score;

  /// The most that a path can score at the goal, given its tilted score at a cell. For a fixed tilted score
  /// it never grows downwards or to the right.
  HEADRACE_HOST_DEVICE std::int64_t ceiling(const Rules& rules, std::int64_t from_row,
                                            std::int64_t from_column, std::int64_t tilted) const {
    const std::int64_t rows_left = std::max<std::int64_t>(row - from_row, 0);
    const std::int64_t columns_left = std::max<std::int64_t>(column - from_column, 0);
    const std::int64_t pairs = std::min(rows_left, columns_left);
    const std::int64_t gaps = (any_row ? 0 : rows_left - pairs) + (any_column ? 0 : columns_left - pairs);
    return tilted - rules.tilt(from_row, from_column) + rules.best_pair * pairs - rules.gap_extend * gaps;
  }

  /// Whether an alignment may end in a cell.
  HEADRACE_HOST_DEVICE bool admits(const Rules& rules, std::int64_t at_row, std::int64_t at_column) const {
    const bool last_row = at_row == row;
    const bool last_column = at_column == column;
    return at_row <= row && at_column <= column &&
           (rules.local || (last_row && (any_column || last_column)) || (last_column && any_row));
  }
};

/// All that the rows below need of a cell: its tilted score, and that of the best insertion that leaves it
/// downwards. The second is at most gap_open lower, so that one word holds both. In a border that
/// runs down a column, the second is the deletion that leaves to the right.
struct BorderCell {
  static constexpr int drop_bits = 20;
  static constexpr std::int64_t drop_mask = (std::int64_t{1} << drop_bits) - 1;
  static constexpr std::int64_t score_limit = std::int64_t{1} << (63 - drop_bits);

  std::int64_t bits;

  HEADRACE_HOST_DEVICE static BorderCell of(std::int64_t score, std::int64_t insertion) {
    return {(score << drop_bits) | (score - insertion)};
  }

  HEADRACE_HOST_DEVICE std::int64_t score() const { return bits >> drop_bits; }
  HEADRACE_HOST_DEVICE std::int64_t insertion() const { return score() - (bits & drop_mask); }
};

/// Each byte of a cell that was not computed. Its score is far below any real one.
inline constexpr std::uint8_t unknown_cell_byte = 0xc0;
inline constexpr BorderCell unknown_cell{static_cast<std::int64_t>(0x0101010101010101U * unknown_cell_byte)};

/// A cell to the right of all that were computed in its row, the last of which has the tilted score `last`.
/// A deletion reaches it, so its value belongs to a real path, and it keeps the row's steps bounded.
HEADRACE_HOST_DEVICE inline BorderCell cell_beyond(const Rules& rules, std::int64_t last, std::int64_t row,
                                                   std::int64_t column) {
  const std::int64_t score = rules.floored(last - rules.gap_open, row, column);
  return BorderCell::of(score, score - rules.gap_open);
}

}  // namespace headrace::seq::pairwise

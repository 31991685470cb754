// Which cells of a pair's matrix are computed, and the proof that no others matter.
//
// Cell (row, column) aligns the first `row` letters of the query with the first `column` of the target, and
// lies on diagonal `column - row`. The further a path strays from the diagonals between the matrix's corners,
// the fewer pairs of letters it can have. So any score that has been reached bounds how far an optimal path
// can stray, and a band that holds that bound holds every optimal path. Ties then fall as in the full matrix.
#pragma once

#include <algorithm>
#include <cstdint>

#include "headrace/core/view.hpp"
#include "headrace/seq/align.hpp"

namespace headrace::seq::pairs {

/// A cell in which an alignment may end.
struct End {
  int score = INT32_MIN;
  int row = 0;
  int column = 0;

  /// Keeps the better of two: the higher score, then the smaller column, then the smaller row.
  HEADRACE_HOST_DEVICE void offer(const End& other) {
    const bool earlier = other.column != column ? other.column < column : other.row < row;
    if (other.score > score || (other.score == score && earlier)) {
      *this = other;
    }
  }
};

/// The diagonals from `lowest` to `highest`.
struct Band {
  int lowest = 0;
  int highest = 0;

  /// Those between the corners of a matrix, and margins beside them.
  HEADRACE_HOST_DEVICE static Band with_margins(int rows, int columns, int below, int above) {
    const int shorter = std::min(rows, columns);
    return {.lowest = shorter - rows - std::min(below, shorter),
            .highest = columns - shorter + std::min(above, shorter)};
  }

  HEADRACE_HOST_DEVICE int width() const { return highest - lowest + 1; }
  HEADRACE_HOST_DEVICE bool holds(const Band& other) const {
    return lowest <= other.lowest && other.highest <= highest;
  }

  /// How many it has of a matrix for which it was made.
  std::int64_t cells(std::int64_t rows, std::int64_t columns) const {
    const auto triangle = [](std::int64_t side) { return side * (side - 1) / 2; };
    return rows * columns - triangle(rows + lowest) - triangle(columns - highest);
  }
};

struct Rules {
  int gap_open = 0;
  int gap_extend = 0;
  int best_pair = 0;   ///< The highest score of two letters, or 0 if that is more.
  int worst_pair = 0;  ///< The lowest, or 0 if that is less.
  /// Whether equal codes match and score `best_pair`, and all others score `worst_pair`.
  bool uniform = false;
  bool local = false;
  bool score_only = false;
  FreeEnds free{};  ///< All four in local mode.

  /// The score of a cell in row 0 or column 0.
  HEADRACE_HOST_DEVICE int edge_score(int row, int column) const {
    const bool is_free = row == 0 ? column == 0 || free.target_start : free.query_start;
    return is_free ? 0 : -gap_open - gap_extend * (row + column);
  }

  /// The best end in row 0 or column 0, along which scores never rise.
  HEADRACE_HOST_DEVICE End best_on_edges(int rows, int columns) const {
    if (local || (rows == 0 && free.target_end) || (columns == 0 && free.query_end)) {
      return {.score = 0};
    }
    End best;
    if (columns == 0 || free.target_end) {
      best.offer({.score = edge_score(rows, 0), .row = rows});
    }
    if (rows == 0 || free.query_end) {
      best.offer({.score = edge_score(0, columns), .column = columns});
    }
    return best;
  }

  /// A band that holds every path with at least this score.
  HEADRACE_HOST_DEVICE Band band_for(int rows, int columns, int score) const {
    const int shorter = std::min(rows, columns);
    const int slack = best_pair * shorter - score;
    const int surplus_rows = rows - shorter;
    const int surplus_columns = columns - shorter;
    return Band::with_margins(
        rows, columns, margin(slack, !free.query_start, surplus_rows, !free.target_end, surplus_columns),
        margin(slack, !free.target_start, surplus_columns, !free.query_end, surplus_rows));
  }

  /// No score that a kernel meets in such a matrix, or in a band of it, is further from 0.
  std::int64_t score_range(std::int64_t rows, std::int64_t columns) const {
    return std::int64_t{best_pair - worst_pair} * std::min(rows, columns) + std::int64_t{3} * gap_open +
           gap_extend * (rows + columns + 1);
  }

 private:
  /// Each diagonal further out has one pair fewer. Where an end is not free, it also takes a longer gap to
  /// get there, or back.
  HEADRACE_HOST_DEVICE int margin(int slack, bool gap_there, int length_there, bool gap_back,
                                  int length_back) const {
    slack -= (gap_there ? gap_open + gap_extend * length_there : 0) +
             (gap_back ? gap_open + gap_extend * length_back : 0);
    const int slope = best_pair + (gap_there ? gap_extend : 0) + (gap_back ? gap_extend : 0);
    if (slack < 0) {
      return 0;
    }
    return slope == 0 ? INT32_MAX : slack / slope;
  }
};

/// A band as the kernels cover it: in strips of rows, each of which spans whole columns.
template <int strip_rows>
struct Staircase {
  Band band;
  int columns = 0;

  HEADRACE_HOST_DEVICE static int strip_of(int row) { return static_cast<unsigned>(row - 1) / strip_rows; }
  HEADRACE_HOST_DEVICE static int strips(int rows) { return (rows + strip_rows - 1) / strip_rows; }

  HEADRACE_HOST_DEVICE int first_column(int strip) const {
    return std::max(strip * strip_rows + 1 + band.lowest, 1);
  }
  HEADRACE_HOST_DEVICE int last_column(int strip) const {
    return std::min((strip + 1) * strip_rows + band.highest, columns);
  }
  HEADRACE_HOST_DEVICE bool covers(int strip, int column) const {
    return first_column(strip) <= column && column <= last_column(strip);
  }
  /// The most columns that so many neighbouring strips span.
  HEADRACE_HOST_DEVICE int span(int count) const {
    return std::min(band.width() + count * strip_rows - 1, columns);
  }
};

}  // namespace headrace::seq::pairs

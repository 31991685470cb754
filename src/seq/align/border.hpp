// Rows of the matrix that outlive the sweep that computed them.
#pragma once

#include <cstdint>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "seq/align/problem.hpp"

namespace headrace::seq::pairwise {

/// Part of one row, on the host. It has at least one cell, and nothing left of it matters.
struct Border {
  std::int64_t row = 0;
  std::int64_t first = 0;
  std::vector<BorderCell> cells;

  std::int64_t end() const { return first + std::ssize(cells); }

  /// Any cell from `first` on.
  BorderCell at(const Rules& rules, std::int64_t column) const {
    return column < end() ? cells[column - first] : cell_beyond(rules, cells.back().score(), row, column);
  }

  /// The columns [from, to), which must be among the cells.
  Border part(std::int64_t from, std::int64_t to) const {
    return {
        .row = row, .first = from, .cells = {cells.begin() + (from - first), cells.begin() + (to - first)}};
  }
};

/// The columns [from, to) of row 0.
Border first_row(const Problem& problem, std::int64_t from, std::int64_t to);

/// How many columns of row 0 must be spelled out, for `cell_beyond` to give the rest.
inline std::int64_t first_row_length(const Problem& problem) {
  return problem.free_ends.target_start && !problem.rules.local ? problem.columns() + 1 : 1;
}

/// Evenly spaced rows, in the memory of the device that swept them.
struct SavedRows {
  /// The columns [first, end) of a row were computed. Empty if the sweep died out above it.
  struct Extent {
    std::int64_t row = 0;
    std::int64_t first = 0;
    std::int64_t end = 0;
  };

  std::vector<Extent> extents;
  Executor* executor = nullptr;
  /// Row i starts at `i * stride`, with its column `first`.
  Buffer<BorderCell> cells;
  std::int64_t stride = 0;

  /// Copies the columns [from, to) of a row to the host.
  Border part(std::size_t index, std::int64_t from, std::int64_t to) const;
};

}  // namespace headrace::seq::pairwise

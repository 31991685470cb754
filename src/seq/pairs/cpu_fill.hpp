// The CPU's kernel, which fills the bands of as many pairs as a vector has 16-bit lanes.
#pragma once

#include <cstdint>
#include <span>

#include "seq/pairs/engine.hpp"

namespace headrace::seq::pairs {

inline constexpr int most_cpu_lanes = 32;
inline constexpr int cpu_strip_rows = 4;
using CpuStaircase = Staircase<cpu_strip_rows>;

/// Where the vectors of a fill lie, counted in vectors.
struct FillLayout {
  explicit FillLayout(const Hull& hull)
      : staircase{.band = hull.band, .columns = hull.columns},
        strips(CpuStaircase::strips(hull.rows)),
        span(staircase.span(1)) {}

  /// Codes are transposed four columns at a time.
  std::int64_t row_length() const { return staircase.columns + 4; }
  /// Before the cells come three rows: the target's codes, and the scores and insertions of a strip's last
  /// row.
  std::int64_t column_at(int strip, int column) const {
    return 3 * row_length() +
           (std::int64_t{strip} * span + column - staircase.first_column(strip)) * cpu_strip_rows;
  }
  std::int64_t cells() const { return std::int64_t{strips} * span * cpu_strip_rows; }
  std::int64_t vectors() const { return 3 * row_length() + cells(); }

  CpuStaircase staircase;
  int strips;
  int span;
};

/// In local mode, each lane's best score, and the first column and then the first strip that have it.
struct LocalBests {
  std::int16_t score[most_cpu_lanes];
  std::int16_t column[most_cpu_lanes];
  std::int16_t strip[most_cpu_lanes];
};

struct Fill {
  const Rules& rules;
  const std::int8_t* scores;  ///< PairTable::scores as bytes. Not used under a uniform scoring.
  const std::uint8_t* codes;
  std::span<const Task> tasks;
  const FillLayout& layout;
  std::int16_t* vectors;  ///< Aligned.
  LocalBests& bests;
};

int cpu_lanes();
void fill_lanes(const Fill& fill);

}  // namespace headrace::seq::pairs

// A strip of rows that moves to the right on one CPU thread, a tile at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "headrace/core/view.hpp"
#include "seq/align/problem.hpp"

namespace headrace::seq::pairwise {

/// A multiple of every vector's length. Only the last strip of a sweep may have another height.
inline constexpr int cpu_row_step = 32;

struct TileShape {
  int rows = 0;
  int columns = 0;
  bool wide_lanes = false;  ///< 32 bits rather than 16.
};

/// The largest tile within `wanted` whose scores fit its lanes, which are narrow if that costs little.
/// It keeps `least_rows` rows (512 at most) if `wanted` has them.
TileShape fit_tile(const Rules& rules, TileShape wanted, int least_rows);

class CpuStrip {
 public:
  /// All that `advance` changes.
  struct Checkpoint {
    std::int64_t column = 0;
    std::int64_t base = 0;
    std::int64_t corner = 0;
    std::vector<std::uint32_t> lanes;
  };

  CpuStrip() = default;
  CpuStrip(const CpuStrip&) = delete;
  CpuStrip& operator=(const CpuStrip&) = delete;
  virtual ~CpuStrip() = default;

  /// Takes the rows (top_row, top_row + rows] in a column whose cell in the top row is `top`, and whose cells
  /// below are `left`. If that is empty, nothing comes from the left. Returns the cell in the bottom row.
  virtual BorderCell start_beside(std::int64_t top_row, int rows, std::int64_t column, BorderCell top,
                                  View<const BorderCell> left) = 0;
  BorderCell start(std::int64_t top_row, int rows, std::int64_t column, BorderCell top) {
    return start_beside(top_row, rows, column, top, {});
  }

  /// Computes the next `cells.size()` columns. `cells` holds their top row, and then their bottom row.
  /// With `best`, it offers every cell that scores at least `at_least` as the end of a local alignment.
  virtual void advance(View<BorderCell> cells, End* best, std::int64_t at_least) = 0;

  /// The tilted score of a cell in the latest column. If the strip keeps its tiles, also of any cell in the
  /// latest tile or the column before it.
  virtual std::int64_t score(std::int64_t row, std::int64_t column) const = 0;

  /// The latest column, as the left border of the next.
  virtual void copy_column(View<BorderCell> cells) const = 0;

  virtual Checkpoint save() const = 0;
  virtual void restore(const Checkpoint& checkpoint) = 0;
};

/// A strip for tiles up to a shape from `fit_tile`, on the best vector target of this CPU.
std::unique_ptr<CpuStrip> make_cpu_strip(const Problem& problem, const TileShape& shape, bool keep_tiles);

}  // namespace headrace::seq::pairwise

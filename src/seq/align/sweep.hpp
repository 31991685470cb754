// One pass over the matrix below a known row: the only heavy step of an alignment.
//
// The rows are cut into strips. Each strip runs from left to right a little behind the one above, from which
// it takes its top row, so that strips form a pipeline. With pruning, a cell is *live* if its ceiling
// reaches the goal's score. A strip starts at the first live cell above it, and stops once it has passed the
// end of the strip above and holds no live cell. What it leaves out is replaced by the scores of real but
// poor paths. So no cell is ever too high, and every cell on a path that reaches the goal's score is exact.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "headrace/core/executor.hpp"
#include "seq/align/border.hpp"
#include "seq/align/problem.hpp"
#include "seq/align/tuning.hpp"

namespace headrace::seq::pairwise {

/// What is known beforehand of the cells that a sweep needs.
struct Region {
  Goal goal;
  bool prune = false;
  /// Paths may start in column 0, or enter by a left border, down to this row. Strips above it start there.
  std::int64_t last_start_row = 0;
  /// The least and the greatest column - row of a live cell.
  std::int64_t lowest_diagonal = 0;
  std::int64_t highest_diagonal = 0;
  std::int64_t rightmost =
      0;  ///< The last column, which is the goal's unless the sweep is in blocks or has sides.

  /// Whether the strip below a row must start in the sweep's first column.
  HEADRACE_HOST_DEVICE bool starts_at_edge(std::int64_t top_row) const { return top_row < last_start_row; }

  HEADRACE_HOST_DEVICE std::int64_t first_column(std::int64_t row) const { return row + lowest_diagonal; }

  HEADRACE_HOST_DEVICE std::int64_t last_column(std::int64_t row) const {
    return std::min(rightmost, row + highest_diagonal);
  }

  /// The most columns that the bounds leave to a strip, if none starts left of `leftmost`.
  std::int64_t width(std::int64_t leftmost, std::int64_t strip_rows) const {
    return std::min(rightmost - leftmost, highest_diagonal - lowest_diagonal + strip_rows) + 1;
  }
};

/// The region between a row and a goal. Without `prune` it is the whole rectangle.
Region region_below(const Problem& problem, const Border& top, const Goal& goal, bool prune);

/// The last row in (top_row, goal.row] whose cell in column 0 is a live start, or `top_row`.
std::int64_t last_start_row(const Rules& rules, std::int64_t top_row, const Goal& goal);

/// A short query has too few strips to keep a device busy. But if it may lie anywhere in the target, no good
/// alignment spans many columns, and overlapping blocks of columns can be swept each on its own.
struct ColumnBlocks {
  std::int64_t count = 1;
  std::int64_t step = 0;  ///< From one block's first column to the next one's.

  /// Blocks for alignments of up to `span` columns, which start `step` apart or further.
  static ColumnBlocks of(std::int64_t columns, std::int64_t span, std::int64_t step);
};

/// The most columns that an alignment can span if it scores what the goal asks for. Nothing if there is no
/// such bound, or if the problem's ends do not allow blocks.
std::optional<std::int64_t> widest_alignment(const Problem& problem, const Goal& goal);

/// Makes a sweep one block of a matrix that ranks share. It goes down to `bottom_row`, and unless that is the
/// goal's, saves that row alone.
struct Sides {
  std::int64_t bottom_row = 0;  ///< The goal's, or a multiple of `Sweeper::least_rows` below the top.
  /// The top row's first column from the top row to the bottom, with bounded steps. Empty if none is live.
  View<const BorderCell> left{};
  bool wants_right = false;
};

struct Sweep {
  const Border& top;
  Region region;
  /// Whether to go down to the goal and find the best end. If not, the sweep stops at its last saved row.
  bool find_end = false;
  /// How many cells it may save. A sweep without `find_end` saves a row at least.
  std::int64_t saved_cells = 0;
  /// With several, `region` is that of the first, each starts from its own part of row 0, and none saves a
  /// row.
  ColumnBlocks blocks{};
  std::optional<Sides> sides{};
  /// Called with the fraction done. It may throw, which ends the sweep.
  std::function<void(double)> checkpoint;

  std::int64_t bottom_row() const { return sides ? sides->bottom_row : region.goal.row; }
  std::int64_t rows() const { return bottom_row() - top.row; }
  bool wants_right() const { return sides && sides->wants_right; }
};

struct SweepResult {
  /// The best end below the top row, if one scores at least what the goal asks for. Else any lower one, or
  /// none.
  End end;
  SavedRows saved;
  /// If it was wanted, the column `rightmost` below the top row, with `unknown_cell` where it was pruned.
  std::vector<BorderCell> right{};
  std::int64_t cells = 0;
};

/// A sweep cut into strips, of which every `save_every`-th saves its bottom row.
struct StripPlan {
  std::int64_t top_row = 0;
  std::int64_t strip_rows = 0;
  std::int64_t strips = 0;
  std::int64_t save_every = 1;
  std::int64_t saved_rows = 0;
  std::int64_t saved_stride = 0;

  HEADRACE_HOST_DEVICE std::int64_t top_of(std::int64_t strip) const { return top_row + strip * strip_rows; }

  /// Which saved row a strip's bottom row is, or -1.
  HEADRACE_HOST_DEVICE std::int64_t saved_index(std::int64_t strip) const {
    const std::int64_t index = (strip + 1) / save_every - 1;
    return (strip + 1) % save_every == 0 && index < saved_rows ? index : -1;
  }

  /// Room for the rows, with empty extents.
  SavedRows allocate(Executor& executor) const;
};

/// `overhang` is how many columns a strip may compute outside the region's bounds.
StripPlan plan_strips(const Sweep& sweep, std::int64_t strip_rows, std::int64_t overhang,
                      const Tuning& tuning);

/// Runs the sweeps of one problem on one device.
class Sweeper {
 public:
  Sweeper() = default;
  Sweeper(const Sweeper&) = delete;
  Sweeper& operator=(const Sweeper&) = delete;
  virtual ~Sweeper() = default;

  /// Without `find_end`, the goal must lie more than `least_rows()` below the top.
  virtual SweepResult run(const Sweep& sweep) = 0;
  virtual std::int64_t least_rows() const = 0;
  /// A sweep of fewer rows leaves some of the device idle. A multiple of `least_rows()`.
  virtual std::int64_t busy_rows() const = 0;
  /// The blocks of so many columns that suit this device, for alignments of up to `span`. Often just one.
  virtual ColumnBlocks cut_columns(std::int64_t columns, std::int64_t span) const = 0;
  /// How many cells a sweep should save at most: linear in the sequences' length.
  virtual std::int64_t cells_to_save() const = 0;
};

std::unique_ptr<Sweeper> make_sweeper(CpuExecutor& cpu, const Problem& problem, const Tuning& tuning);
std::unique_ptr<Sweeper> make_sweeper(GpuExecutor& gpu, const Problem& problem, const Tuning& tuning);

/// For `Sweeper::cells_to_save`. It leaves room for the sweeps that the traceback nests inside.
std::int64_t cells_to_save(const Executor& executor, const Problem& problem, int cells_per_letter);

}  // namespace headrace::seq::pairwise

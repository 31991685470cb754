#include "seq/align/traceback.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>

#include "seq/align/leaf.hpp"
#include "seq/align/walk.hpp"

namespace headrace::seq::pairwise {
namespace {

/// The leftmost column in which a path to the goal could start below a row, or the goal's own if none can.
std::int64_t leftmost_start(const Rules& rules, std::int64_t top_row, const Goal& goal) {
  const std::int64_t rows = goal.row - top_row;
  const std::int64_t slack = rules.best_pair * rows - goal.at_least;
  if (rules.local && slack >= 0) {
    return rules.gap_extend == 0 ? 0 : goal.column - rows - slack / rules.gap_extend;
  }
  return last_start_row(rules, top_row, goal) > top_row ? 0 : goal.column;
}

/// Gives the columns [from, to) of a row.
using ReadRow = std::function<Border(std::int64_t from, std::int64_t to)>;

/// The part of a row that paths to the goal can use. That is mostly a tiny fraction, so the row is searched
/// from the right in growing windows.
Border useful_part(const Rules& rules, const SavedRows::Extent& extent, const Goal& goal,
                   const ReadRow& read) {
  const std::int64_t rows = goal.row - extent.row;
  const std::int64_t to = std::min(extent.end, goal.column + 1);
  const std::int64_t start = std::max(leftmost_start(rules, extent.row, goal), extent.first);
  // Left of a cell that is lower than this, none is high enough.
  const std::int64_t hopeless =
      goal.at_least + rules.tilt(goal.row, goal.column) - rules.steepest() * rows - rules.gap_open;
  for (std::int64_t window = 2 * rows;; window *= 4) {
    const Border border = read(std::clamp(to - window, extent.first, start), to);
    if (border.first == extent.first || border.cells.front().score() < hopeless) {
      std::int64_t first = border.first;
      while (first < std::min(start, to) &&
             goal.ceiling(rules, border.row, first, border.at(rules, first).score()) < goal.at_least) {
        ++first;
      }
      // If all that was computed is dead, the path starts below this row.
      return first < to ? border.part(first, to)
                        : Border{.row = border.row, .first = start, .cells = {border.at(rules, start)}};
    }
  }
}

class Traceback {
 public:
  Traceback(Context& context, const Problem& problem, const Tuning& tuning, Sweeper& sweeper, const End& end)
      : context_(context),
        problem_(problem),
        tuning_(tuning),
        sweeper_(sweeper),
        host_sweeper_(make_sweeper(context.cpu(), problem, tuning)),
        walk_(problem, end),
        end_row_(end.row) {}

  /// Takes the walk up to a sweep's top row, by way of the rows that the sweep saved.
  void climb_through(const SavedRows& saved, const SavedRows::Extent& top, const ReadRow& read_top) {
    for (std::size_t index = saved.extents.size(); index-- > 0 && !walk_.finished();) {
      if (saved.extents[index].row < walk_.row()) {
        climb_to(
            useful_part(problem_.rules, saved.extents[index], walk_.goal(),
                        [&](std::int64_t from, std::int64_t to) { return saved.part(index, from, to); }));
      }
    }
    if (!walk_.finished()) {
      climb_to(useful_part(problem_.rules, top, walk_.goal(), read_top));
    }
  }

  void climb_through(const DistantRows& rows) {
    while (rows.spacing > 0 && walk_.row() > rows.spacing && !walk_.finished()) {
      climb_to(rows.useful_part((walk_.row() - 1) / rows.spacing - 1, walk_.goal()));
    }
  }

  Path take_path() {
    return {.first_row = walk_.row(), .first_column = walk_.column(), .cigar = walk_.take_cigar()};
  }

 private:
  void climb_to(const Border& top) {
    checkpoint();
    if (walk_.try_diagonal(top)) {
      return;
    }
    const std::int64_t rows = walk_.row() - top.row;
    if (rows <= tuning_.leaf_rows) {
      if (!leaf_) {
        leaf_.emplace(problem_, tuning_);
      }
      leaf_->cover(top, walk_.row(), walk_.column());
      walk_.cross(*leaf_, top);
      return;
    }
    Sweeper& sweeper = rows > sweeper_.least_rows() ? sweeper_ : *host_sweeper_;
    const SweepResult result = sweeper.run({.top = top,
                                            .region = region_below(problem_, top, walk_.goal(), true),
                                            .saved_cells = sweeper.cells_to_save(),
                                            .checkpoint = [this](double) { checkpoint(); }});
    climb_through(result.saved, {.row = top.row, .first = top.first, .end = top.end()},
                  [&](std::int64_t from, std::int64_t to) { return top.part(from, to); });
  }

  void checkpoint() {
    context_.checkpoint("tracing", 1 - static_cast<double>(walk_.row()) / static_cast<double>(end_row_));
  }

  Context& context_;
  const Problem& problem_;
  const Tuning& tuning_;
  Sweeper& sweeper_;
  std::unique_ptr<Sweeper> host_sweeper_;
  std::optional<Leaf> leaf_;
  Walk walk_;
  std::int64_t end_row_;
};

}  // namespace

Border useful_part(const Rules& rules, const Border& row, const Goal& goal) {
  return useful_part(rules, {.row = row.row, .first = row.first, .end = row.end()}, goal,
                     [&](std::int64_t from, std::int64_t to) { return row.part(from, to); });
}

Path trace_back(Context& context, const Problem& problem, const Tuning& tuning, Sweeper& sweeper,
                const SweepResult& result, const DistantRows& distant) {
  Traceback traceback(context, problem, tuning, sweeper, result.end);
  traceback.climb_through(distant);
  traceback.climb_through(result.saved, {.end = first_row_length(problem)},
                          [&](std::int64_t from, std::int64_t to) { return first_row(problem, from, to); });
  return traceback.take_path();
}

}  // namespace headrace::seq::pairwise

#include "seq/align/sweep.hpp"

#include <algorithm>

#include "headrace/core/integers.hpp"

namespace headrace::seq::pairwise {
namespace {

/// A path from the top row to a fixed corner gives up one pair for each diagonal by which it strays beyond
/// both its ends. How far it can afford to stray bounds the band.
void narrow_to_band(Region& region, const Rules& rules, const Border& top) {
  const Goal& goal = region.goal;
  const std::int64_t goal_diagonal = goal.column - goal.row;
  std::int64_t lowest = goal_diagonal;
  std::int64_t highest = goal_diagonal;
  for (std::int64_t column = top.first; column < top.end(); ++column) {
    const std::int64_t slack =
        goal.ceiling(rules, top.row, column, top.at(rules, column).score()) - goal.at_least;
    if (slack >= 0) {
      const std::int64_t stray = slack / rules.steepest();
      lowest = std::min(lowest, std::min(column - top.row, goal_diagonal) - stray);
      highest = std::max(highest, std::max(column - top.row, goal_diagonal) + stray);
    }
  }
  region.lowest_diagonal = std::max(region.lowest_diagonal, lowest);
  region.highest_diagonal = std::min(region.highest_diagonal, highest);
}

}  // namespace

std::int64_t last_start_row(const Rules& rules, std::int64_t top_row, const Goal& goal) {
  std::int64_t row = rules.free_query_start ? goal.row : top_row;
  while (row > top_row && goal.ceiling(rules, row, 0, rules.tilt(row, 0)) < goal.at_least) {
    --row;
  }
  return row;
}

Region region_below(const Problem& problem, const Border& top, const Goal& goal, bool prune) {
  const Rules& rules = problem.rules;
  Region region{.goal = goal,
                .prune = prune,
                .last_start_row = top.first == 0 ? last_start_row(rules, top.row, goal) : top.row,
                .lowest_diagonal = top.first - goal.row,
                .highest_diagonal = goal.column - top.row,
                .rightmost = goal.column};
  const bool may_start_inside = rules.local && rules.best_pair * (goal.row - top.row) >= goal.at_least;
  if (may_start_inside) {
    // With this weaker ceiling, no fresh start is live unless the cells above it and left of it are.
    region.goal.any_row = true;
    region.goal.any_column = true;
  }
  const bool corner_to_corner =
      !region.goal.any_row && !region.goal.any_column && !region.starts_at_edge(top.row);
  if (prune && corner_to_corner && rules.steepest() > 0) {
    narrow_to_band(region, rules, top);
  }
  return region;
}

ColumnBlocks ColumnBlocks::of(std::int64_t columns, std::int64_t span, std::int64_t step) {
  constexpr std::int64_t least_spans = 4;
  step = std::max(step, least_spans * span);
  return {.count = ceil_div(std::max<std::int64_t>(columns - span, 1), step), .step = step};
}

std::optional<std::int64_t> widest_alignment(const Problem& problem, const Goal& goal) {
  const Rules& rules = problem.rules;
  const FreeEnds& free = problem.free_ends;
  const bool semiglobal = free.target_start && free.target_end && !free.query_start && !free.query_end;
  if (rules.gap_extend == 0 || !(rules.local || semiglobal)) {
    return std::nullopt;
  }
  return goal.row + std::max<std::int64_t>(rules.best_pair * goal.row - goal.at_least, 0) / rules.gap_extend;
}

StripPlan plan_strips(const Sweep& sweep, std::int64_t strip_rows, std::int64_t overhang,
                      const Tuning& tuning) {
  StripPlan plan{.top_row = sweep.top.row,
                 .strip_rows = strip_rows,
                 .strips = ceil_div(sweep.rows(), strip_rows),
                 .saved_stride = sweep.region.width(sweep.top.first, strip_rows) + overhang};
  if (sweep.sides) {
    plan.save_every = plan.strips;
    plan.saved_rows = sweep.bottom_row() < sweep.region.goal.row ? 1 : 0;
    return plan;
  }
  const std::int64_t affordable = std::clamp<std::int64_t>(sweep.saved_cells / plan.saved_stride,
                                                           sweep.find_end ? 0 : 1, tuning.saved_rows);
  plan.save_every = ceil_div(plan.strips, affordable + 1);
  plan.saved_rows = (plan.strips - 1) / plan.save_every;
  if (!sweep.find_end) {
    plan.strips = plan.saved_rows * plan.save_every;
  }
  return plan;
}

SavedRows StripPlan::allocate(Executor& executor) const {
  SavedRows saved{.extents = std::vector<SavedRows::Extent>(saved_rows),
                  .executor = &executor,
                  .cells = Buffer<BorderCell>(executor, saved_rows * saved_stride),
                  .stride = saved_stride};
  for (std::int64_t index = 0; index < saved_rows; ++index) {
    saved.extents[index].row = top_of((index + 1) * save_every);
  }
  return saved;
}

std::int64_t cells_to_save(const Executor& executor, const Problem& problem, int cells_per_letter) {
  constexpr std::int64_t always_cheap = std::int64_t{1} << 20;
  const std::int64_t wanted = std::max(always_cheap, cells_per_letter * (problem.rows() + problem.columns()));
  return std::min(wanted, executor.available_memory() / 3 / std::int64_t{sizeof(BorderCell)});
}

}  // namespace headrace::seq::pairwise

#include "seq/align/seam.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace headrace::seq::pairwise {
namespace {

void raise(BorderCell& cell, std::int64_t score, const Rules& rules) {
  if (score > cell.score()) {
    cell = BorderCell::of(score, std::max(cell.insertion(), score - rules.gap_open));
  }
}

/// `cells` run along a row or a column, from the cell (row, column).
void mend_steps(const Rules& rules, std::span<BorderCell> cells, std::int64_t row, std::int64_t column) {
  std::int64_t ahead = no_score;
  for (BorderCell& cell : std::views::reverse(cells)) {
    ahead = std::max(ahead - rules.steepest(), cell.score());
    raise(cell, ahead - rules.gap_open, rules);
  }
  // Two gaps reach any cell.
  std::int64_t behind = -rules.gap_open;
  for (std::int64_t step = 0; BorderCell& cell : cells) {
    behind = std::max(behind, cell.score());
    raise(cell, rules.floored(behind - rules.gap_open, row, column + step++), rules);
  }
}

}  // namespace

Border join(const Rules& rules, std::span<const Border> parts) {
  const std::int64_t first = std::ranges::min(parts | std::views::transform(&Border::first));
  const std::int64_t end = std::ranges::max(parts | std::views::transform(&Border::end));
  Border whole{.row = parts.front().row, .first = first, .cells = std::vector(end - first, unknown_cell)};
  for (const Border& part : parts) {
    for (std::int64_t index = part.first - first; const BorderCell known : part.cells) {
      BorderCell& cell = whole.cells[index++];
      cell = BorderCell::of(std::max(cell.score(), known.score()),
                            std::max(cell.insertion(), known.insertion()));
    }
  }
  mend_steps(rules, whole.cells, whole.row, first);
  return whole;
}

Corner fit_corner(const Rules& rules, std::int64_t row, std::int64_t column, std::optional<Border> above,
                  std::vector<BorderCell> beside) {
  const bool reaches_corner = above && above->first == column;
  const BorderCell known = reaches_corner ? above->cells.front() : unknown_cell;
  for (BorderCell& cell : beside) {
    raise(cell, known.insertion(), rules);
  }
  Corner corner{.top = {}, .left = std::move(beside)};
  corner.left.insert(corner.left.begin(), known);
  mend_steps(rules, corner.left, row, column);
  if (reaches_corner && corner.left.front().score() == known.score()) {
    corner.top = std::move(*above);
    return corner;
  }
  std::vector<Border> parts{{.row = row, .first = column, .cells = {corner.left.front()}}};
  if (above) {
    parts.push_back(std::move(*above));
  }
  corner.top = join(rules, parts);
  corner.left.front() = corner.top.cells.front();
  mend_steps(rules, corner.left, row, column);
  return corner;
}

}  // namespace headrace::seq::pairwise

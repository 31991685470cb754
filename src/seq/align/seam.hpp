// Fitting together borders that were swept apart, and pruned apart.
//
// The kernels count on the bounded steps that rules.hpp describes, and a gap between two swept parts breaks
// those. But the true matrix has such steps, so each known cell gives a lower bound for all cells of its row
// and its column. Raising cells to these bounds mends the steps, and still leaves no cell too high.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "seq/align/border.hpp"

namespace headrace::seq::pairwise {

/// One row from parts of it, of which there must be one at least. They may overlap.
Border join(const Rules& rules, std::span<const Border> parts);

/// The top and the left border of a block, which share the first cell.
struct Corner {
  Border top;
  std::vector<BorderCell> left;
};

/// Makes the borders of the block whose corner is the cell (row, column). `above` is a part of that row, if
/// any is known, and `beside` holds that column below it, where cells may be unknown.
Corner fit_corner(const Rules& rules, std::int64_t row, std::int64_t column, std::optional<Border> above,
                  std::vector<BorderCell> beside);

}  // namespace headrace::seq::pairwise

#include "seq/align/border.hpp"

namespace headrace::seq::pairwise {

Border first_row(const Problem& problem) {
  const Rules& rules = problem.rules;
  // Unless an alignment may start anywhere along it, `cell_beyond` gives all of the row but its corner.
  const bool spelled_out = problem.free_ends.target_start && !rules.local;
  Border border;
  border.cells.resize(spelled_out ? problem.columns() + 1 : 1);
  for (std::int64_t column = 0; column < border.end(); ++column) {
    border.cells[column] = BorderCell::of(rules.tilt(0, column), rules.tilt(0, column) - rules.gap_open);
  }
  return border;
}

Border SavedRows::part(std::size_t index, std::int64_t from, std::int64_t to) const {
  const Extent& extent = extents[index];
  const View<const BorderCell> source =
      cells.view().subview(static_cast<std::int64_t>(index) * stride + from - extent.first, to - from);
  Border border{.row = extent.row, .first = from, .cells = std::vector<BorderCell>(source.size())};
  executor->download(border.cells.data(), source.data(), border.cells.size() * sizeof(BorderCell));
  return border;
}

}  // namespace headrace::seq::pairwise

#include "seq/align/border.hpp"

namespace headrace::seq::pairwise {

Border first_row(const Problem& problem, std::int64_t from, std::int64_t to) {
  Border border{.row = 0, .first = from, .cells = std::vector<BorderCell>(to - from)};
  for (std::int64_t column = from; column < to; ++column) {
    const std::int64_t score = problem.edge_score(0, column) + problem.rules.tilt(0, column);
    border.cells[column - from] = BorderCell::of(score, score - problem.rules.gap_open);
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

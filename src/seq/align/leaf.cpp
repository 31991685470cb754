#include "seq/align/leaf.hpp"

#include <algorithm>

#include "headrace/core/integers.hpp"

namespace headrace::seq::pairwise {
namespace {

TileShape leaf_shape(const Problem& problem, const Tuning& tuning) {
  const auto rows = static_cast<int>(std::min<std::int64_t>(tuning.leaf_rows, problem.rows()));
  const auto columns = static_cast<int>(std::min<std::int64_t>(tuning.leaf_columns, problem.columns()));
  const TileShape wanted{
      .rows = round_up(rows, cpu_row_step), .columns = columns, .wide_lanes = tuning.wide_lanes};
  return fit_tile(problem.rules, wanted, wanted.rows);
}

}  // namespace

Leaf::Leaf(const Problem& problem, const Tuning& tuning)
    : rules_(problem.rules),
      shape_(leaf_shape(problem, tuning)),
      strip_(make_cpu_strip(problem, shape_, true)),
      edge_(shape_.columns) {}

void Leaf::cover(const Border& top, std::int64_t row, std::int64_t column) {
  top_ = &top;
  last_column_ = column;
  tile_start_ = top.first;
  checkpoints_.clear();
  strip_->start(top.row, static_cast<int>(row - top.row), top.first, top.cells.front());
  for (std::int64_t start = top.first; start < column; start += shape_.columns) {
    checkpoints_.push_back(strip_->save());
    compute_tile(start);
  }
}

std::int64_t Leaf::score(std::int64_t row, std::int64_t column) {
  if (row == top_->row) {
    return top_->at(rules_, column).score();
  }
  if (column < tile_start_ || column > tile_start_ + shape_.columns) {
    const std::int64_t tile = std::max<std::int64_t>(column - 1 - top_->first, 0) / shape_.columns;
    strip_->restore(checkpoints_[tile]);
    compute_tile(checkpoints_[tile].column);
  }
  return strip_->score(row, column);
}

void Leaf::compute_tile(std::int64_t start) {
  const std::int64_t columns = std::min<std::int64_t>(shape_.columns, last_column_ - start);
  for (std::int64_t offset = 0; offset < columns; ++offset) {
    edge_[offset] = top_->at(rules_, start + 1 + offset);
  }
  strip_->advance({edge_.data(), columns}, nullptr, 0);
  tile_start_ = start;
}

}  // namespace headrace::seq::pairwise

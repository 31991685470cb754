#include "seq/align/walk.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

namespace headrace::seq::pairwise {

Walk::Walk(const Problem& problem, const End& end)
    : problem_(problem),
      rules_(problem.rules),
      row_(end.row),
      column_(end.column),
      tilted_(end.score + rules_.tilt(end.row, end.column)) {
  finish_if_at_start();
}

Goal Walk::goal() const {
  return {.row = row_, .column = column_, .at_least = tilted_ - rules_.tilt(row_, column_)};
}

bool Walk::try_diagonal(const Border& top) {
  if (within_insertion_) {
    return false;
  }
  const std::int64_t most_steps = std::min(row_ - top.row, column_);
  std::int64_t score = goal().at_least;
  std::int64_t steps = 0;
  while (steps < most_steps && !(rules_.local && score <= 0)) {
    score -= problem_.pair_score(row_ - steps, column_ - steps);
    ++steps;
  }
  const std::int64_t row = row_ - steps;
  const std::int64_t column = column_ - steps;
  const bool optimal = (rules_.local && score == 0) ||
                       (column == 0 && score == problem_.edge_score(row, 0)) ||
                       (row == top.row && column >= top.first &&
                        score + rules_.tilt(row, column) == top.at(rules_, column).score());
  if (optimal) {
    while (row_ > row) {
      step_diagonally();
    }
    finish_if_at_start();
  }
  return optimal;
}

void Walk::cross(Leaf& leaf, const Border& top) {
  while (!finished_ && row_ > top.row) {
    const bool diagonal =
        !within_insertion_ && column_ > top.first &&
        leaf.score(row_ - 1, column_ - 1) + problem_.pair_score(row_, column_) + rules_.tilt(1, 1) == tilted_;
    if (diagonal) {
      step_diagonally();
    } else if (!try_insertion(leaf, top)) {
      take_deletion(leaf, top);
    }
    finish_if_at_start();
  }
}

Cigar Walk::take_cigar() {
  std::ranges::reverse(reversed_);
  return std::move(reversed_);
}

void Walk::step_diagonally() {
  const std::size_t pair = problem_.pair_index(row_, column_);
  append(reversed_, problem_.pair_edits[pair]);
  tilted_ -= problem_.pair_scores[pair] + rules_.tilt(1, 1);
  --row_;
  --column_;
}

// A gap opens from a cell that is gap_open higher, and passes no cell that is lower than itself.

bool Walk::try_insertion(Leaf& leaf, const Border& top) {
  if (top.at(rules_, column_).insertion() == tilted_) {
    // It opens in the top row or further up, which the next level tells.
    append(reversed_, Edit::insertion, row_ - top.row);
    row_ = top.row;
    within_insertion_ = true;
    return true;
  }
  std::optional<std::int64_t> opening;
  for (std::int64_t row = within_insertion_ ? row_ : row_ - 1; row > top.row; --row) {
    const std::int64_t score = leaf.score(row, column_);
    if (score < tilted_) {
      break;
    }
    if (score == tilted_ + rules_.gap_open) {
      opening = row;
    }
  }
  if (opening) {
    append(reversed_, Edit::insertion, row_ - *opening);
    row_ = *opening;
    tilted_ += rules_.gap_open;
    within_insertion_ = false;
  }
  return opening.has_value();
}

void Walk::take_deletion(Leaf& leaf, const Border& top) {
  std::int64_t opening = column_;
  for (std::int64_t column = column_ - 1; column >= top.first; --column) {
    const std::int64_t score = leaf.score(row_, column);
    if (score < tilted_) {
      break;
    }
    if (score == tilted_ + rules_.gap_open) {
      opening = column;
    }
  }
  if (opening == column_) {
    throw std::logic_error("the traceback lost its path");
  }
  append(reversed_, Edit::deletion, column_ - opening);
  column_ = opening;
  tilted_ += rules_.gap_open;
}

void Walk::finish_if_at_start() {
  const bool at_floor = rules_.local && !within_insertion_ && tilted_ == rules_.tilt(row_, column_);
  finished_ = at_floor || row_ == 0 || column_ == 0;
  if (finished_ && !problem_.free_ends.query_start) {
    append(reversed_, Edit::insertion, std::exchange(row_, 0));
  }
  if (finished_ && !problem_.free_ends.target_start) {
    append(reversed_, Edit::deletion, std::exchange(column_, 0));
  }
}

}  // namespace headrace::seq::pairwise

// The traceback of one pair, on either device, under the tie rule of seq/align/walk.hpp.
//
// Kernels store scores and no directions. The walk knows the score of its own cell, and asks only how far a
// neighbour falls short of the most that it could have. No cell is more than the best pair above its diagonal
// neighbour, so a best pair needs no look at all: between similar reads, it looks only where they differ.
#pragma once

#include <algorithm>
#include <cstdint>

#include "seq/pairs/band.hpp"
#include "seq/pairs/engine.hpp"

namespace headrace::seq::pairs {

/// The shortfall of a cell that was not computed.
inline constexpr int not_computed = INT32_MAX;

/// A shortfall that the walk asks for is never more than this, so kernels need store only the low bits.
inline int largest_shortfall(const Rules& rules) {
  return rules.best_pair + std::max(-rules.worst_pair, 2 * (rules.gap_open + rules.gap_extend));
}

/// `Matrix` has these, for cells and letters counted from 1:
///   shortfall(row, column, most)   `most` less the cell's score, or `not_computed`
///   query(row), target(column)     a letter's code
///   equal_letters(row, column)     how many codes are equal from there up the diagonal, or fewer but not 0
///   add_run(index, run)            takes the runs of the CIGAR, from the last to the first
template <class Matrix>
class Walk {
 public:
  HEADRACE_HOST_DEVICE Walk(const Rules& rules, const PairTable& table, Matrix& matrix, const End& end)
      : rules_(rules),
        table_(table),
        matrix_(matrix),
        row_(end.row),
        column_(end.column),
        score_(end.score) {}

  /// Fills in the start and the number of runs.
  HEADRACE_HOST_DEVICE void to_the_start(Found& found) {
    while (goes_on()) {
      if (rules_.uniform) {
        skip_matches();
      }
      if (goes_on() && !try_pair() && !try_gap(RunKind::insertion)) {
        try_gap(RunKind::deletion);
      }
    }
    found.first_row = rules_.free.query_start ? row_ : 0;
    found.first_column = rules_.free.target_start ? column_ : 0;
    add(RunKind::insertion, row_ - found.first_row);
    add(RunKind::deletion, column_ - found.first_column);
    close_run();
    found.runs = runs_;
  }

 private:
  HEADRACE_HOST_DEVICE bool goes_on() const {
    return row_ > 0 && column_ > 0 && !(rules_.local && score_ == 0);
  }

  HEADRACE_HOST_DEVICE int shortfall(int row, int column, int most) const {
    return row == 0 || column == 0 ? most - rules_.edge_score(row, column)
                                   : matrix_.shortfall(row, column, most);
  }

  HEADRACE_HOST_DEVICE void skip_matches() {
    const int most = std::min(row_, column_);
    int length = 0;
    for (int more = 1; more > 0 && length < most; length += more) {
      more = matrix_.equal_letters(row_ - length, column_ - length);
    }
    length = std::min(length, most);
    if (rules_.local && length * rules_.best_pair > score_) {
      length = score_ / rules_.best_pair;
    }
    go_diagonally(RunKind::match, length, rules_.best_pair);
  }

  HEADRACE_HOST_DEVICE bool try_pair() {
    const int query = matrix_.query(row_);
    const int target = matrix_.target(column_);
    const int pair = table_.scores[query][target];
    if (pair != rules_.best_pair && shortfall(row_ - 1, column_ - 1, score_ - pair) != 0) {
      return false;
    }
    go_diagonally(table_.is_match(query, target) ? RunKind::match : RunKind::mismatch, 1, pair);
    return true;
  }

  HEADRACE_HOST_DEVICE void go_diagonally(RunKind kind, int length, int pair) {
    add(kind, length);
    row_ -= length;
    column_ -= length;
    score_ -= length * pair;
  }

  /// Takes the longest gap that gives the score. Each cell that such a gap crosses is at most an opening
  /// short of starting one itself, so the search ends at the first that is not.
  HEADRACE_HOST_DEVICE bool try_gap(RunKind kind) {
    const int up = kind == RunKind::insertion ? 1 : 0;
    const int left = 1 - up;
    int longest = 0;
    for (int length = 1; length <= (up == 1 ? row_ : column_); ++length) {
      const int missing = shortfall(row_ - up * length, column_ - left * length, score_ + gap_cost(length));
      if (missing > rules_.gap_open) {
        break;
      }
      longest = missing == 0 ? length : longest;
    }
    if (longest == 0) {
      assert(kind == RunKind::insertion);
      return false;
    }
    add(kind, longest);
    row_ -= up * longest;
    column_ -= left * longest;
    score_ += gap_cost(longest);
    return true;
  }

  HEADRACE_HOST_DEVICE int gap_cost(int length) const { return rules_.gap_open + rules_.gap_extend * length; }

  HEADRACE_HOST_DEVICE void add(RunKind kind, int length) {
    if (length > 0 && kind != kind_) {
      close_run();
      kind_ = kind;
    }
    length_ += length;
  }

  HEADRACE_HOST_DEVICE void close_run() {
    if (length_ > 0) {
      matrix_.add_run(runs_++, pack_run(kind_, length_));
      length_ = 0;
    }
  }

  const Rules& rules_;
  const PairTable& table_;
  Matrix& matrix_;
  int row_;
  int column_;
  int score_;
  RunKind kind_ = RunKind::match;
  int length_ = 0;
  int runs_ = 0;
};

/// What a kernel reports of a task whose band has been filled. It is traced only if the band is proved.
template <class Matrix>
HEADRACE_HOST_DEVICE Found conclude(const Rules& rules, const PairTable& table, const Task& task, End end,
                                    Matrix& matrix) {
  end.offer(rules.best_on_edges(task.rows, task.columns));
  Found found{.score = end.score,
              .last_row = static_cast<std::uint16_t>(end.row),
              .last_column = static_cast<std::uint16_t>(end.column)};
  if (!rules.score_only && task.band().holds(rules.band_for(task.rows, task.columns, end.score))) {
    Walk<Matrix>(rules, table, matrix, end).to_the_start(found);
  }
  return found;
}

}  // namespace headrace::seq::pairs

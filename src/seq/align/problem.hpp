// A pair of sequences and its scoring, in the form that the kernels take.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "headrace/seq/align.hpp"
#include "seq/align/rules.hpp"

namespace headrace::seq::pairwise {

struct Problem {
  /// Each sequence numbers its own distinct letters from 0, which keeps the score profiles small.
  std::vector<std::uint8_t> query;
  std::vector<std::uint8_t> target;
  int target_letters = 0;
  /// Both indexed by `pair_index`.
  std::vector<int> pair_scores;
  std::vector<Edit> pair_edits;

  Rules rules;
  FreeEnds free_ends;  ///< All four in local mode.

  std::int64_t rows() const { return std::ssize(query); }
  std::int64_t columns() const { return std::ssize(target); }

  /// Of the two letters that a diagonal step into this cell aligns.
  std::size_t pair_index(std::int64_t row, std::int64_t column) const {
    return static_cast<std::size_t>(query[row - 1]) * target_letters + target[column - 1];
  }
  int pair_score(std::int64_t row, std::int64_t column) const { return pair_scores[pair_index(row, column)]; }

  /// The score of a cell in row 0 or column 0.
  std::int64_t edge_score(std::int64_t row, std::int64_t column) const {
    const bool free = row == 0 ? free_ends.target_start : free_ends.query_start;
    return free ? 0 : -rules.gap_cost(row + column);
  }

  /// The end of the whole alignment, with no demand on its score.
  Goal goal() const {
    return {.row = rows(),
            .column = columns(),
            .any_row = free_ends.query_end,
            .any_column = free_ends.target_end};
  }
};

/// Throws InputError for a letter that the matrix cannot score, and for options that contradict each other.
Problem make_problem(std::string_view query, std::string_view target, const Scoring& scoring,
                     const AlignOptions& options);

}  // namespace headrace::seq::pairwise

// A quick guess at where an alignment runs: exact matches, found by seeds and chained.
#pragma once

#include <cstdint>
#include <vector>

#include "headrace/core/cancellation.hpp"
#include "seq/align/problem.hpp"

namespace headrace::seq::pairwise {

/// A run of equal letters: the diagonal steps from cell (row, column) on.
struct Anchor {
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::int64_t length = 0;

  std::int64_t end_row() const { return row + length; }
  std::int64_t end_column() const { return column + length; }
};

/// Each anchor starts below and right of the end of the one before. Neither sequence may be empty.
std::vector<Anchor> chain_matches(const Problem& problem, const Cancellation& cancellation);

}  // namespace headrace::seq::pairwise

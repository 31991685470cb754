// The shape of a Cholesky factor, found without making it.
#pragma once

#include <cstdint>
#include <vector>

#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

inline constexpr Index no_parent = -1;

/// Its columns are in postorder, which leaves the fill as it is.
struct EliminationTree {
  std::vector<Index> order;  ///< The row of the matrix that each column stands for.
  std::vector<Index> parents;
  std::vector<Index> counts;  ///< Of each column's entries, with the diagonal.
  std::int64_t entries = 0;
  double flops = 0;
};

/// Of a symmetric pattern on the host, eliminated in the given order.
EliminationTree elimination_tree(const Pattern& graph, const std::vector<Index>& order);

/// Where a permutation has each index.
std::vector<Index> places_in(const std::vector<Index>& order);

}  // namespace headrace::linalg

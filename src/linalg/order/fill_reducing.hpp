// Orders of elimination that keep a factor sparse, from SuiteSparse's AMD and from METIS.
#pragma once

#include <vector>

#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

/// Each takes a symmetric pattern on the host, and lists its rows in the new order.
std::vector<Index> minimum_degree_order(const Pattern& graph);
std::vector<Index> nested_dissection_order(const Pattern& graph);

}  // namespace headrace::linalg

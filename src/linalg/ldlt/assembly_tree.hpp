// The plan of a multifrontal factorisation: supernodes, and where each entry goes in their fronts.
#pragma once

#include <cstdint>
#include <vector>

#include "linalg/ldlt/elimination_tree.hpp"

namespace headrace::linalg {

/// A front has the supernode's own columns, then its boundary: the later rows in which those have entries.
struct Node {
  Index first = 0;  ///< Its first column.
  Index own = 0;
  Index boundary = 0;
  Index parent = no_parent;
  Index first_child = 0;
  Index children = 0;
  Offset map_at = 0;  ///< Where `maps` has the places of its boundary in its parent's front, which rise.
};

struct AssemblyTree {
  std::vector<Index> order;
  /// By depth, the roots first, so a node's children are neighbours and all lie in the next level.
  std::vector<Node> nodes;
  std::vector<Index> level_starts;
  std::vector<Index> maps;

  /// The matrix's entries on and below the diagonal, by columns: their rows in the front, and their places in
  /// the matrix's values.
  std::vector<Offset> entry_starts;
  std::vector<Index> entry_rows;
  std::vector<Offset> entry_sources;

  int levels() const { return static_cast<int>(level_starts.size()) - 1; }
};

/// Both are on the host. The graph is the pattern made symmetric.
AssemblyTree assembly_tree(const Pattern& pattern, const Pattern& graph, const EliminationTree& columns);

}  // namespace headrace::linalg

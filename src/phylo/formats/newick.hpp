// Trees in Newick, and the TREES block of NEXUS.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "phylo/formats/alignment.hpp"
#include "phylo/formats/scanner.hpp"
#include "phylo/tree/clades.hpp"

namespace headrace::phylo {

/// A tree whose leaves are numbered in the order in which they were written.
struct NamedTree {
  std::string name{};
  std::string place{};  ///< `file:line: `, to begin a message.
  Clades clades{};
  std::vector<std::string> labels{};

  bool has_lengths() const;

  /// With the numbers of these taxa. A label may also be such a number, from 1. Throws InputError for a label
  /// that is unknown or repeated.
  Clades numbered(const Taxa& taxa) const;
};

/// The rest of the statement. Labels of inner nodes are passed over.
NamedTree read_newick(Statement& statement);

/// Reads from behind `begin trees;`, and gives each tree with its labels translated. `translated` gets the
/// table's taxa. Returns false if the text ends between two statements, before `end;`.
bool read_trees_block(Scanner& scanner, Taxa& translated, const std::function<void(NamedTree)>& take);

/// The same for all trees of a NEXUS or Newick file.
bool read_trees(const Text& text, Taxa& translated, const std::function<void(NamedTree)>& take);

}  // namespace headrace::phylo

#pragma once

#include <vector>

#include "headrace/kernel/fields.hpp"
#include "phylo/random.hpp"
#include "phylo/tree/clades.hpp"

namespace headrace::phylo {

/// An unrooted binary tree of three taxa or more. A branch joins two ports. Taxon t is node t and has port t,
/// and each inner node has three ports in a row after those. So a random port is a random branch with a
/// direction, and no move need care where the likelihood has its root.
class Tree {
 public:
  Tree() = default;

  /// Leaves whose taxon is below 0 are left out. A node with more children is resolved at random, by branches
  /// of length `added`. A branch without a length gets `unknown`.
  Tree(const Clades& clades, int taxa, double added, double unknown, Random& random);

  int taxa() const { return taxa_; }
  int nodes() const { return 2 * taxa_ - 2; }
  int branches() const { return 2 * taxa_ - 3; }
  int ports() const { return 4 * taxa_ - 6; }

  /// For a port or a node.
  bool is_tip(int index) const { return index < taxa_; }
  int node_of(int port) const { return is_tip(port) ? port : taxa_ + (port - taxa_) / 3; }
  int first_port(int inner_node) const { return taxa_ + 3 * (inner_node - taxa_); }
  /// Around an inner node.
  int next(int port) const { return (port - taxa_) % 3 == 2 ? port - 2 : port + 1; }
  /// Of an inner node, given the two others.
  int third(int port, int other) const { return next(port) == other ? next(other) : next(port); }
  /// At the other end of the branch.
  int mate(int port) const { return mates_[port]; }

  double length(int port) const { return lengths_[port]; }
  /// Of each port's branch, so that each branch is there twice.
  const std::vector<double>& lengths() const { return lengths_; }
  double total_length() const;

  void set_length(int port, double length) { lengths_[port] = lengths_[mates_[port]] = length; }
  void scale(double factor);

  /// Exchanges what hangs from two ports, each with its branch.
  void exchange(int port, int other);

  /// Moves the node of `subtree`, with what hangs from that port, into the branch of `target`. That lies
  /// beyond `forward`, another port of the node, and is its branch's nearer port. The branch of `forward`
  /// travels along and stays on the side that faces the old place, so a move back restores every length.
  void regraft(int subtree, int forward, int target);

  /// For all nodes beyond a port, the port through which each is reached. Parents come before children.
  void list_beyond(int port, std::vector<int>& entries) const;

  /// Rooted beside the outgroup, which comes last. With `ordered`, siblings follow their first taxa.
  Clades clades(int outgroup, bool ordered = false) const;

  /// Whether it has all these splits.
  bool has(const std::vector<Split>& splits) const;

  /// For each port, the taxa on the side of its branch that is away from taxon 0.
  std::vector<Split> splits() const;
  /// Whether both have one topology.
  bool is_like(const Tree& other) const;
  /// Takes the lengths of a tree that is like it.
  void copy_lengths(const Tree& other);

  /// Whether its arrays, which came from a file, are a tree.
  bool is_sound() const;

 private:
  void join(int port, int other, double length);

  int taxa_ = 0;
  std::vector<int> mates_;
  std::vector<double> lengths_;

 public:
  HEADRACE_FIELDS(taxa_, mates_, lengths_)
};

}  // namespace headrace::phylo

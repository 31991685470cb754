// Fitch's parsimony, 64 columns to a word, as a guide to where a subtree might go.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "phylo/model/analysis.hpp"

namespace headrace::phylo {

/// The informative columns of one topology's divisions, shuffled and cut into windows. One window is guide
/// enough, and keeps a proposal cheap beside its likelihood.
class ParsimonyData {
 public:
  ParsimonyData(const Analysis& analysis, int topology);

  int windows() const { return windows_; }
  int states() const { return states_; }
  int words() const { return words_; }
  /// By state and word.
  const std::uint64_t* tip(int window, int taxon) const {
    return &bits_[(std::int64_t{window} * taxa_ + taxon) * states_ * words_];
  }

 private:
  int taxa_;
  int states_ = 2;
  int words_ = 0;
  int windows_ = 1;
  std::vector<std::uint64_t> bits_;
};

/// A branch into which a node can be moved, as Tree::regraft takes it. Where it is now has no ports.
struct Place {
  int forward = -1;
  int target = -1;
};

/// The ways to cut the branch of a port and join the two sides again. The first is the way that they are
/// joined now.
class Reconnections {
 public:
  /// Only the node of the port moves, unless `both_ends`. Then a random share of the larger side's places may
  /// be left out, and by a rule that is the same from any of the others.
  void find(const ParsimonyData& data, const Tree& tree, int port, bool both_ends, Random& random);

  /// For each way, the changes that the branch adds.
  const std::vector<int>& changes() const { return changes_; }
  void apply(std::size_t way, Tree& tree) const;

  /// The branches that one end can go to, with their sets of states.
  struct Side {
    int port = 0;
    std::vector<int> entries;  ///< Beyond each of the node's other two ports.
    std::vector<Place> places;
    std::vector<std::uint64_t> sets;
  };

 private:
  std::array<Side, 2> sides_;
  std::vector<std::uint64_t> sets_;
  std::vector<int> changes_;
};

}  // namespace headrace::phylo

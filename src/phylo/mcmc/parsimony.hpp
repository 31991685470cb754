// Fitch's parsimony, 64 columns to a word, as a guide to where a subtree might go.
#pragma once

#include <cstdint>
#include <span>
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

/// A branch into which a subtree can be moved, as Tree::regraft takes it.
struct Place {
  int forward;
  int target;
  int changes;  ///< That the subtree adds there.
};

class PlaceFinder {
 public:
  /// The first is where the subtree is now, and has no ports. They last until the next call.
  std::span<const Place> find(const ParsimonyData& data, int window, const Tree& tree, int subtree);

 private:
  std::vector<std::uint64_t> sets_;
  std::vector<int> entries_;
  std::vector<Place> places_;
};

}  // namespace headrace::phylo

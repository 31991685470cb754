// Counting the splits of sampled trees.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "phylo/tree/clades.hpp"

namespace headrace::phylo {

struct SplitBranch {
  int split;
  double length;
};

/// Gives each split a number. The first are those of the taxa's own branches.
class SplitTable {
 public:
  SplitTable(int taxa, int outgroup);

  /// Of a tree with all the taxa, in the order of their numbers. Branches that have one split are one, as are
  /// the two at a root.
  std::vector<SplitBranch> branches_of(const Clades& clades);

  int size() const { return static_cast<int>(splits_.size()); }
  /// Turned from the outgroup.
  const Split& operator[](int number) const { return *splits_[number]; }

 private:
  struct Hash {
    std::size_t operator()(const Split& split) const;
  };

  int number_of(Split split);

  int taxa_;
  int outgroup_;
  std::unordered_map<Split, int, Hash> numbers_;
  std::vector<const Split*> splits_;
};

struct Deviation {
  double mean;
  double largest;
};

/// Of the runs' frequencies of each inner split that has `least_frequency` in one of them. `counts` are by
/// run and split. Nothing if there is no such split, or only one run.
std::optional<Deviation> split_deviation(const std::vector<std::vector<std::int64_t>>& counts,
                                         std::int64_t samples, int taxa, double least_frequency);

/// The same while the runs grow, over a window whose start never moves back.
class SplitWatch {
 public:
  SplitWatch(int taxa, int runs) : taxa_(taxa), table_(taxa, 0), trees_(runs), counts_(runs) {}

  void add(int run, const Clades& clades);
  /// In each run, once all have had their turn.
  std::int64_t samples() const { return std::ssize(trees_.back()); }
  std::optional<Deviation> deviation_from(std::int64_t first_sample, double least_frequency);

 private:
  int taxa_;
  SplitTable table_;
  std::vector<std::vector<std::vector<int>>> trees_;  ///< By run and sample.
  std::vector<std::vector<std::int64_t>> counts_;
  std::int64_t first_sample_ = 0;
};

}  // namespace headrace::phylo

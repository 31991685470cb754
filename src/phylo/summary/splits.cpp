#include "phylo/summary/splits.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "headrace/kernel/hash.hpp"
#include "phylo/summary/statistics.hpp"

namespace headrace::phylo {

std::size_t SplitTable::Hash::operator()(const Split& split) const {
  std::uint64_t hash = 0;
  for (const std::uint64_t word : split.words()) {
    hash = kernel::mix_bits(hash ^ word);
  }
  return hash;
}

SplitTable::SplitTable(int taxa, int outgroup) : taxa_(taxa), outgroup_(outgroup) {
  for (int taxon = 0; taxon < taxa; ++taxon) {
    Split own(taxa);
    own.add(taxon);
    number_of(std::move(own));
  }
}

int SplitTable::number_of(Split split) {
  split.turn_from(outgroup_, taxa_);
  const auto [place, is_new] = numbers_.try_emplace(std::move(split), size());
  if (is_new) {
    splits_.push_back(&place->first);
  }
  return place->second;
}

std::vector<SplitBranch> SplitTable::branches_of(const Clades& clades) {
  std::vector<Split> below(clades.size(), Split(taxa_));
  std::vector<SplitBranch> all;
  for (std::size_t index = clades.size() - 1; index > 0; --index) {
    const Clade& clade = clades[index];
    if (clade.taxon >= 0) {
      below[index].add(clade.taxon);
    }
    below[clade.parent].add(below[index]);
    if (const int size = below[index].size(); size > 0 && size < taxa_) {
      all.push_back({clade.taxon >= 0 ? clade.taxon : number_of(std::move(below[index])), clade.length});
    }
  }
  std::ranges::sort(all, {}, &SplitBranch::split);
  std::vector<SplitBranch> distinct;
  for (const SplitBranch& branch : all) {
    if (!distinct.empty() && distinct.back().split == branch.split) {
      distinct.back().length += branch.length;
    } else {
      distinct.push_back(branch);
    }
  }
  return distinct;
}

std::optional<Deviation> split_deviation(const std::vector<std::vector<std::int64_t>>& counts,
                                         std::int64_t samples, int taxa, double least_frequency) {
  std::vector<double> deviations;
  std::vector<double> frequencies(counts.size());
  for (std::size_t split = taxa; counts.size() > 1 && samples > 0 && split < counts.front().size(); ++split) {
    for (std::size_t run = 0; run < counts.size(); ++run) {
      frequencies[run] = static_cast<double>(counts[run][split]) / static_cast<double>(samples);
    }
    if (const double highest = std::ranges::max(frequencies); highest >= least_frequency && highest > 0) {
      deviations.push_back(std::sqrt(variance_of(frequencies)));
    }
  }
  if (deviations.empty()) {
    return std::nullopt;
  }
  // So that the sum does not depend on how the splits were numbered.
  std::ranges::sort(deviations);
  return Deviation{mean_of(deviations), deviations.back()};
}

void SplitWatch::add(int run, const Clades& clades) {
  std::vector<int>& tree = trees_[run].emplace_back();
  for (const SplitBranch& branch : table_.branches_of(clades)) {
    if (branch.split >= taxa_) {
      tree.push_back(branch.split);
    }
  }
  counts_[run].resize(table_.size());
  for (const int split : tree) {
    ++counts_[run][split];
  }
}

std::optional<Deviation> SplitWatch::deviation_from(std::int64_t first_sample, double least_frequency) {
  for (; first_sample_ < std::min(first_sample, samples()); ++first_sample_) {
    for (std::size_t run = 0; run < trees_.size(); ++run) {
      for (const int split : std::exchange(trees_[run][first_sample_], {})) {
        --counts_[run][split];
      }
    }
  }
  for (std::vector<std::int64_t>& counts : counts_) {
    counts.resize(table_.size());
  }
  return split_deviation(counts_, samples() - first_sample_, taxa_, least_frequency);
}

}  // namespace headrace::phylo

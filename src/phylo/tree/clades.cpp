#include "phylo/tree/clades.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace headrace::phylo {

std::vector<std::vector<int>> children_of(const Clades& clades) {
  std::vector<std::vector<int>> children(clades.size());
  for (int clade = 1; clade < std::ssize(clades); ++clade) {
    children[clades[clade].parent].push_back(clade);
  }
  return children;
}

std::string to_newick(const Clades& clades, const std::function<std::string(int)>& after) {
  const std::vector<std::vector<int>> children = children_of(clades);
  std::string text;
  std::vector<std::pair<int, std::size_t>> open{{0, 0}};
  while (!open.empty()) {
    const auto [clade, written] = open.back();
    if (written < children[clade].size()) {
      text += written == 0 ? '(' : ',';
      ++open.back().second;
      open.emplace_back(children[clade][written], 0);
    } else {
      text += written == 0 ? "" : ")";
      text += after(clade);
      open.pop_back();
    }
  }
  return text;
}

void Split::add(const Split& other) {
  for (std::size_t word = 0; word < words_.size(); ++word) {
    words_[word] |= other.words_[word];
  }
}

int Split::size() const {
  int count = 0;
  for (const std::uint64_t word : words_) {
    count += std::popcount(word);
  }
  return count;
}

void Split::turn_from(int taxon, int taxa) {
  if (has(taxon)) {
    for (std::uint64_t& word : words_) {
      word = ~word;
    }
    words_.back() &= ~std::uint64_t{0} >> ((64 - taxa % 64) % 64);
  }
}

bool Split::fits(const Split& other) const {
  std::uint64_t in_both = 0;
  std::uint64_t only_here = 0;
  std::uint64_t only_there = 0;
  for (std::size_t word = 0; word < words_.size(); ++word) {
    in_both |= words_[word] & other.words_[word];
    only_here |= words_[word] & ~other.words_[word];
    only_there |= ~words_[word] & other.words_[word];
  }
  return in_both == 0 || only_here == 0 || only_there == 0;
}

Clades nest(const std::vector<Split>& splits, int taxa, std::vector<int>* sources) {
  std::vector<int> by_size(splits.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::vector<int> sizes(splits.size());
  std::ranges::transform(splits, sizes.begin(), &Split::size);
  std::ranges::sort(by_size, std::greater(), [&](int split) { return sizes[split]; });
  // The smallest split around each taxon, and around each split.
  std::vector<int> around_taxon(taxa, -1);
  std::vector<int> around_split(splits.size());
  for (const int split : by_size) {
    for (int first = 0; const std::uint64_t word : splits[split].words()) {
      for (std::uint64_t rest = word; rest != 0; rest &= rest - 1) {
        around_split[split] = std::exchange(around_taxon[first + std::countr_zero(rest)], split);
      }
      first += 64;
    }
  }
  // Going through the taxa in turn puts each node's children in the order of their first taxa.
  Clades clades(1);
  std::vector<int> split_of{-1};
  std::vector<int> clade_of(splits.size(), -1);
  std::vector<int> unbuilt;
  for (int taxon = 0; taxon < taxa; ++taxon) {
    int split = around_taxon[taxon];
    for (; split >= 0 && clade_of[split] < 0; split = around_split[split]) {
      unbuilt.push_back(split);
    }
    int parent = split < 0 ? 0 : clade_of[split];
    for (; !unbuilt.empty(); unbuilt.pop_back()) {
      clades.push_back({.parent = parent});
      split_of.push_back(unbuilt.back());
      parent = clade_of[unbuilt.back()] = static_cast<int>(clades.size()) - 1;
    }
    clades.push_back({.parent = parent, .taxon = taxon});
    split_of.push_back(-1);
  }
  if (sources != nullptr) {
    *sources = std::move(split_of);
  }
  return clades;
}

}  // namespace headrace::phylo

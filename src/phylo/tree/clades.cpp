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
  return shared_with(*this);
}

int Split::shared_with(const Split& other) const {
  int count = 0;
  for (std::size_t word = 0; word < words_.size(); ++word) {
    count += std::popcount(words_[word] & other.words_[word]);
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
  const int shared = shared_with(other);
  return shared == 0 || shared == size() || shared == other.size();
}

Clades nest(const std::vector<Split>& splits, int taxa, std::vector<int>* sources) {
  std::vector<int> by_size(splits.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size, std::greater(), [&](int split) { return splits[split].size(); });
  // Going through the taxa in turn puts each node's children in the order of their first taxa.
  Clades clades(1);
  std::vector<int> split_of{-1};
  std::vector<int> clade_of(splits.size(), -1);
  for (int taxon = 0; taxon < taxa; ++taxon) {
    int parent = 0;
    for (const int split : by_size) {
      if (splits[split].has(taxon)) {
        if (clade_of[split] < 0) {
          clade_of[split] = static_cast<int>(clades.size());
          clades.push_back({.parent = parent});
          split_of.push_back(split);
        }
        parent = clade_of[split];
      }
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

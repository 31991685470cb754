// Trees as files have them: rooted anywhere, and with any number of children to a node.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <tuple>
#include <vector>

namespace headrace::phylo {

inline constexpr double no_length = std::numeric_limits<double>::quiet_NaN();

struct Clade {
  int parent = -1;
  int taxon = -1;  ///< Of a leaf.
  double length = no_length;
};

/// The root is the first, and each parent comes before its children.
using Clades = std::vector<Clade>;

std::vector<std::vector<int>> children_of(const Clades& clades);

/// Without a semicolon. `after` gives the text of a leaf, or what follows an inner node's parenthesis.
std::string to_newick(const Clades& clades, const std::function<std::string(int clade)>& after);

/// The taxa on one side of a branch, a bit for each.
class Split {
 public:
  Split() = default;
  explicit Split(int taxa) : words_((taxa + 63) / 64) {}

  bool has(int taxon) const { return (words_[taxon / 64] >> (taxon % 64) & 1) != 0; }
  void add(int taxon) { words_[taxon / 64] |= std::uint64_t{1} << (taxon % 64); }
  void add(const Split& other);
  int size() const;
  /// Takes the other side if this one has the taxon.
  void turn_from(int taxon, int taxa);
  /// Whether a tree can have both, which must be turned from one taxon.
  bool fits(const Split& other) const;

  const std::vector<std::uint64_t>& words() const { return words_; }
  auto fields() { return std::tie(words_); }
  auto fields() const { return std::tie(words_); }
  auto operator<=>(const Split&) const = default;

 private:
  std::vector<std::uint64_t> words_;
};

/// The tree that has just these splits, which must fit each other, be distinct, have two taxa or more on each
/// side, and be turned from the outgroup. That hangs from its root. `sources` gets each clade's split, or -1.
Clades nest(const std::vector<Split>& splits, int taxa, std::vector<int>* sources = nullptr);

}  // namespace headrace::phylo

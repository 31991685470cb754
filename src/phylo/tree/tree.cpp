#include "phylo/tree/tree.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <utility>

namespace headrace::phylo {

Tree::Tree(const Clades& clades, int taxa, double added, double unknown, Random& random)
    : taxa_(taxa), mates_(ports()), lengths_(ports()) {
  /// A finished subtree's upper port, and its branch so far.
  struct Loose {
    int port;
    double length;
  };
  std::vector<std::vector<Loose>> below(clades.size());
  int free_port = taxa;
  for (int clade = static_cast<int>(clades.size()) - 1; clade >= 0; --clade) {
    std::vector<Loose>& loose = below[clade];
    if (clades[clade].taxon >= 0) {
      loose.push_back({clades[clade].taxon, 0});
    }
    // The branch above a node that is left with one child adds to that child's, and so do the two at a root.
    const bool needs_length = loose.size() > 1 || clades[clade].taxon >= 0;
    while (loose.size() > 1 && free_port < ports()) {
      for (int side = 1; side <= 2; ++side) {
        std::swap(loose[random.below(static_cast<int>(loose.size()))], loose.back());
        join(free_port + side, loose.back().port, loose.back().length);
        loose.pop_back();
      }
      const bool stands_for_clade = loose.empty() || free_port + 3 == ports();
      loose.push_back({free_port, stands_for_clade ? 0 : added});
      free_port += 3;
    }
    if (loose.size() == 2) {
      join(loose[0].port, loose[1].port, loose[0].length + loose[1].length);
      return;
    }
    if (!loose.empty()) {
      const double length = clades[clade].length;
      loose[0].length += std::isnan(length) ? (needs_length ? unknown : 0) : length;
      below[clades[clade].parent].push_back(loose[0]);
    }
  }
}

void Tree::join(int port, int other, double length) {
  mates_[port] = other;
  mates_[other] = port;
  set_length(port, length);
}

double Tree::total_length() const {
  // In one order for every build, but not as one chain of additions.
  double even = 0;
  double odd = 0;
  for (std::size_t port = 0; port < lengths_.size(); port += 2) {
    even += lengths_[port];
    odd += lengths_[port + 1];
  }
  return (even + odd) / 2;
}

void Tree::scale(double factor) {
  for (double& length : lengths_) {
    length *= factor;
  }
}

void Tree::exchange(int port, int other) {
  const int first = mate(port);
  const double first_length = length(port);
  join(port, mate(other), length(other));
  join(other, first, first_length);
}

void Tree::regraft(int subtree, int forward, int target) {
  const int backward = third(subtree, forward);
  const int far = mate(target);
  const double travelling = length(forward);
  const double target_length = length(target);
  join(mate(backward), mate(forward), length(backward));
  join(forward, target, travelling);
  join(backward, far, target_length);
}

void Tree::list_beyond(int port, std::vector<int>& entries) const {
  std::size_t index = entries.size();
  for (entries.push_back(mate(port)); index < entries.size(); ++index) {
    if (const int entry = entries[index]; !is_tip(entry)) {
      const int second = next(entry);
      entries.push_back(mate(second));
      entries.push_back(mate(next(second)));
    }
  }
}

Clades Tree::clades(int outgroup, bool ordered) const {
  std::vector<int> entries;
  list_beyond(outgroup, entries);
  std::vector<int> first_taxon(ports());
  for (auto entry = entries.rbegin(); ordered && entry != entries.rend(); ++entry) {
    first_taxon[*entry] =
        is_tip(*entry) ? *entry
                       : std::min(first_taxon[mate(next(*entry))], first_taxon[mate(next(next(*entry)))]);
  }
  Clades all(1);
  entries = {mate(outgroup)};
  for (int clade = 0; clade < std::ssize(entries); ++clade) {
    if (const int entry = entries[clade]; !is_tip(entry)) {
      const int left = mate(next(entry));
      const int right = mate(next(next(entry)));
      const bool turned = first_taxon[right] < first_taxon[left];
      for (const int child : {turned ? right : left, turned ? left : right}) {
        entries.push_back(child);
        all.push_back({.parent = clade, .taxon = is_tip(child) ? child : -1, .length = length(child)});
      }
    }
  }
  all.push_back({.parent = 0, .taxon = outgroup, .length = length(outgroup)});
  return all;
}

bool Tree::has(const std::vector<Split>& splits) const {
  if (splits.empty()) {
    return true;
  }
  // In an order that visits each subtree in one stretch, a split's taxa must be one of those stretches.
  std::vector<int> entries;
  list_beyond(0, entries);
  std::vector<int> sizes(ports(), 1);
  for (const int entry : std::views::reverse(entries)) {
    if (!is_tip(entry)) {
      sizes[entry] = sizes[mate(next(entry))] + sizes[mate(next(next(entry)))];
    }
  }
  std::vector<int> firsts(ports());
  std::vector<std::pair<int, int>> stretches;
  for (const int entry : entries) {
    if (!is_tip(entry)) {
      const int left = mate(next(entry));
      firsts[left] = firsts[entry];
      firsts[mate(next(next(entry)))] = firsts[entry] + sizes[left];
      stretches.emplace_back(firsts[entry], sizes[entry]);
    }
  }
  return std::ranges::all_of(splits, [&](const Split& split) {
    int first = taxa_;
    int last = 0;
    int size = 0;
    for (int taxon = 1; taxon < taxa_; ++taxon) {
      if (split.has(taxon) != split.has(0)) {
        first = std::min(first, firsts[taxon]);
        last = std::max(last, firsts[taxon]);
        ++size;
      }
    }
    return last - first + 1 == size &&
           std::ranges::find(stretches, std::pair(first, size)) != stretches.end();
  });
}

std::vector<Split> Tree::splits() const {
  std::vector<int> entries;
  list_beyond(0, entries);
  std::vector<Split> all(ports(), Split(taxa_));
  for (const int entry : std::views::reverse(entries)) {
    if (is_tip(entry)) {
      all[entry].add(entry);
    } else {
      all[entry].add(all[next(entry)]);
      all[entry].add(all[next(next(entry))]);
    }
    all[mate(entry)] = all[entry];
  }
  return all;
}

bool Tree::is_like(const Tree& other) const {
  std::vector<Split> ours = splits();
  std::vector<Split> theirs = other.splits();
  std::ranges::sort(ours);
  std::ranges::sort(theirs);
  return ours == theirs;
}

void Tree::copy_lengths(const Tree& other) {
  std::map<Split, double> known;
  for (int port = 0; const Split& split : other.splits()) {
    known[split] = other.length(port++);
  }
  for (int port = 0; const Split& split : splits()) {
    lengths_[port++] = known.at(split);
  }
}

bool Tree::is_sound() const {
  if (taxa_ < 3 || taxa_ > std::ssize(mates_) || std::ssize(mates_) != ports() ||
      std::ssize(lengths_) != ports()) {
    return false;
  }
  for (int port = 0; port < ports(); ++port) {
    const int other = mate(port);
    if (other < 0 || other >= ports() || other == port || mate(other) != port ||
        !std::isfinite(length(port)) || length(port) < 0 || length(other) != length(port)) {
      return false;
    }
  }
  // With one branch fewer than nodes, it is a tree if it is connected.
  std::vector<bool> reached(nodes());
  std::vector<int> open{0};
  while (!open.empty()) {
    const int entry = mate(open.back());
    open.pop_back();
    if (!reached[node_of(entry)] && !is_tip(entry)) {
      open.insert(open.end(), {next(entry), next(next(entry))});
    }
    reached[node_of(entry)] = true;
  }
  return std::count(reached.begin() + 1, reached.end(), true) == nodes() - 1;
}

}  // namespace headrace::phylo

// The moves of branch lengths and topologies. The extending ones are those of Lakner and others (2008).
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "phylo/mcmc/moves.hpp"
#include "phylo/model/priors.hpp"

namespace headrace::phylo {
namespace {

/// A branch that a given tree has made shorter than the limit may grow.
bool is_allowed(double length, double old) {
  return length <= longest_branch && length >= std::min(shortest_branch, old);
}

int random_inner_port(const Tree& tree, Random& random) {
  return tree.taxa() + random.below(tree.ports() - tree.taxa());
}

/// One end of a branch between two inner nodes. Every tree has the same number of them.
int random_inner_end(const Tree& tree, Random& random) {
  int port = random_inner_port(tree, random);
  while (tree.is_tip(tree.mate(port))) {
    port = random_inner_port(tree, random);
  }
  return port;
}

int random_other(const Tree& tree, int port, Random& random) {
  return random.coin() ? tree.next(port) : tree.next(tree.next(port));
}

void regraft_all(const Topology& topology, State& state, int subtree, int forward, int target) {
  for (const int tree : topology.trees) {
    state.trees[tree].regraft(subtree, forward, target);
  }
}

/// Moves a subtree through `forward` by one branch, and by each further one with a chance of a half. A walk
/// must stop at a tip, which makes that place likelier.
double extend(const Topology& topology, State& state, int subtree, int forward, Random& random) {
  const Tree& tree = state.trees[topology.trees.front()];
  int target = random_other(tree, tree.mate(forward), random);
  while (!tree.is_tip(tree.mate(target)) && random.coin()) {
    target = random_other(tree, tree.mate(target), random);
  }
  const int stops_there = tree.is_tip(tree.mate(target)) ? 1 : 0;
  const int stops_back = tree.is_tip(tree.mate(tree.third(subtree, forward))) ? 1 : 0;
  regraft_all(topology, state, subtree, forward, target);
  return (stops_back - stops_there) * std::numbers::ln2;
}

}  // namespace

double propose_lengths(MoveKind kind, double step, Tree& tree, Random& random) {
  const double log_factor = step * random.step();
  const double factor = std::exp(log_factor);
  if (kind == MoveKind::tree_multiplier) {
    const auto [least, most] = std::ranges::minmax(tree.lengths());
    tree.scale(factor);
    return is_allowed(least * factor, least) && is_allowed(most * factor, most) ? tree.branches() * log_factor
                                                                                : -HUGE_VAL;
  }
  if (kind == MoveKind::branch_multiplier) {
    const int port = random.below(tree.ports());
    const double old = tree.length(port);
    tree.set_length(port, old * factor);
    return is_allowed(old * factor, old) ? log_factor : -HUGE_VAL;
  }
  // The node slides along the path of two of its branches, whose ratio is multiplied.
  const int port = random_inner_port(tree, random);
  const double first = tree.length(port);
  const double second = tree.length(tree.next(port));
  const double shrink = (first + second) / (first * factor + second);
  tree.set_length(port, first * factor * shrink);
  tree.set_length(tree.next(port), second * shrink);
  return is_allowed(tree.length(port), first) && is_allowed(tree.length(tree.next(port)), second)
             ? log_factor + 2 * std::log(shrink)
             : -HUGE_VAL;
}

double TopologyMover::reconnect(const Topology& topology, double warp, State& state, Random& random) {
  const std::vector<int>& changes = ways_.changes();
  if (changes.size() == 1) {
    return -HUGE_VAL;
  }
  // The chances are the same from either end of the move, so any floor on them is allowed.
  std::array<double, 64> chances{1};
  for (std::size_t more = 1; more < chances.size(); ++more) {
    chances[more] = more == 1 ? std::exp(-warp) : chances[more / 2] * chances[more - more / 2];
  }
  const int fewest = std::ranges::min(changes);
  const auto chance_of = [&](std::size_t way) {
    return chances[std::min<std::size_t>(changes[way] - fewest, chances.size() - 1)];
  };
  const auto sum_without = [&](std::size_t left_out) {
    double sum = 0;
    for (std::size_t way = 0; way < changes.size(); ++way) {
      sum += way == left_out ? 0 : chance_of(way);
    }
    return sum;
  };
  const double elsewhere = sum_without(0);
  std::size_t chosen = 1;
  for (double left = random.uniform() * elsewhere; chosen + 1 < changes.size() && left > chance_of(chosen);
       ++chosen) {
    left -= chance_of(chosen);
  }
  for (const int tree : topology.trees) {
    ways_.apply(chosen, state.trees[tree]);
  }
  return std::log(chance_of(0) / sum_without(chosen) * elsewhere / chance_of(chosen));
}

double TopologyMover::propose(MoveKind kind, const Topology& topology, const ParsimonyData& guide,
                              double warp, State& state, Random& random) {
  const Tree& tree = state.trees[topology.trees.front()];
  double log_ratio = 0;
  if (kind >= MoveKind::parsimony_spr) {
    const bool both_ends = kind == MoveKind::parsimony_tbr;
    ways_.find(guide, tree, both_ends ? random_inner_end(tree, random) : random_inner_port(tree, random),
               both_ends, random);
    log_ratio = reconnect(topology, warp, state, random);
  } else {
    const int forward = random_inner_end(tree, random);
    const int subtree = random_other(tree, forward, random);
    if (kind == MoveKind::nni) {
      const int opposite = random_other(tree, tree.mate(forward), random);
      for (const int index : topology.trees) {
        state.trees[index].exchange(subtree, opposite);
      }
    } else {
      log_ratio = extend(topology, state, subtree, forward, random);
    }
    // The cut branch's other end moves too, unless the way that it draws is barred by a tip.
    if (const int other_end = tree.mate(subtree);
        kind == MoveKind::extending_tbr && !tree.is_tip(other_end)) {
      const int way = random_other(tree, other_end, random);
      log_ratio += tree.is_tip(tree.mate(way)) ? 0 : extend(topology, state, other_end, way, random);
    }
  }
  return tree.has(topology.constraints) ? log_ratio : -HUGE_VAL;
}

}  // namespace headrace::phylo

#include "linalg/ldlt/tree_walk.hpp"

#include <algorithm>
#include <atomic>
#include <ranges>

namespace headrace::linalg {
namespace {

/// Of each node with all below it, in multiplications or what takes as long.
std::vector<double> subtree_costs(const AssemblyTree& tree) {
  std::vector<double> costs(tree.nodes.size(), 0);
  for (auto number = static_cast<Index>(tree.nodes.size()) - 1; number >= 0; --number) {
    const Node& node = tree.nodes[number];
    const double size = node.own + node.boundary;
    costs[number] += (node.own + 30) * size * size + 2000;
    if (node.parent != no_parent) {
      costs[node.parent] += costs[number];
    }
  }
  return costs;
}

void append_postorder(const AssemblyTree& tree, Index root, std::vector<Index>& list) {
  const auto first = std::ssize(list);
  for (std::vector<Index> stack{root}; !stack.empty();) {
    list.push_back(stack.back());
    stack.pop_back();
    const Node& node = tree.nodes[list.back()];
    for (Index child = node.first_child; child < node.first_child + node.children; ++child) {
      stack.push_back(child);
    }
  }
  std::reverse(list.begin() + first, list.end());
}

}  // namespace

TreeWalk::TreeWalk(CpuExecutor& cpu, const AssemblyTree& tree) : cpu_(&cpu) {
  constexpr double least_task = 2e6;
  const std::vector<double> costs = subtree_costs(tree);
  double total = 0;
  for (Index root = 0; root < std::ssize(costs) && tree.nodes[root].parent == no_parent; ++root) {
    total += costs[root];
  }
  const double largest_task = cpu.threads() == 1 ? total : std::max(least_task, total / (8 * cpu.threads()));

  std::vector<Index> roots;
  for (int level = 0; level < tree.levels(); ++level) {
    std::vector<Index> large;
    for (Index number = tree.level_starts[level]; number < tree.level_starts[level + 1]; ++number) {
      const Index parent = tree.nodes[number].parent;
      if (costs[number] > largest_task) {
        large.push_back(number);
      } else if (parent == no_parent || costs[parent] > largest_task) {
        roots.push_back(number);
      }
    }
    if (!large.empty()) {
      levels_.push_back(std::move(large));
    }
  }
  std::ranges::sort(roots, std::greater(), [&](Index root) { return costs[root]; });
  double in_task = least_task;
  for (const Index root : roots) {
    if (in_task >= least_task) {
      subtrees_.emplace_back();
      in_task = 0;
    }
    append_postorder(tree, root, subtrees_.back());
    in_task += costs[root];
  }
}

void TreeWalk::upward(const std::function<void(Index)>& visit) const {
  visit_subtrees(true, visit);
  for (const std::vector<Index>& level : std::views::reverse(levels_)) {
    visit_level(level, visit);
  }
}

void TreeWalk::downward(const std::function<void(Index)>& visit) const {
  for (const std::vector<Index>& level : levels_) {
    visit_level(level, visit);
  }
  visit_subtrees(false, visit);
}

void TreeWalk::visit_level(const std::vector<Index>& level, const std::function<void(Index)>& visit) const {
  cpu_->parallel_for(std::ssize(level), 1, [&](std::int64_t begin, std::int64_t end) {
    std::for_each(level.begin() + begin, level.begin() + end, visit);
  });
}

void TreeWalk::visit_subtrees(bool upward, const std::function<void(Index)>& visit) const {
  std::atomic<std::size_t> taken = 0;
  cpu_->parallel_for(std::min<std::int64_t>(cpu_->threads(), std::ssize(subtrees_)), 1,
                     [&](std::int64_t, std::int64_t) {
                       for (std::size_t task = taken++; task < subtrees_.size(); task = taken++) {
                         const std::vector<Index>& nodes = subtrees_[task];
                         for (std::size_t turn = 0; turn < nodes.size(); ++turn) {
                           visit(nodes[upward ? turn : nodes.size() - 1 - turn]);
                         }
                       }
                     });
}

}  // namespace headrace::linalg

#include "phylo/likelihood/walker.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace headrace::phylo {
namespace {

template <class Item>
Range range_from(std::size_t first, const std::vector<Item>& items) {
  return {static_cast<std::int32_t>(first), static_cast<std::int32_t>(items.size() - first)};
}

}  // namespace

Walker::Walker(int taxa)
    : taxa_(taxa),
      current_{.nodes = std::vector<Node>(2 * taxa - 2), .root = taxa},
      proposed_(current_),
      next_root_(taxa),
      stale_(2 * taxa - 2) {}

int Walker::middle_of(const Tree& tree) {
  entries_.clear();
  tree.list_beyond(0, entries_);
  std::vector<int> sizes(tree.ports(), 1);
  for (const int entry : std::views::reverse(entries_)) {
    if (!tree.is_tip(entry)) {
      sizes[entry] = sizes[tree.mate(tree.next(entry))] + sizes[tree.mate(tree.next(tree.next(entry)))];
      if (2 * sizes[entry] > taxa_) {
        return tree.node_of(entry);
      }
    }
  }
  return taxa_;
}

bool Walker::propose(const Tree& tree) {
  const int root = proposed_.root = next_root_;
  const int port = tree.first_port(root);
  entries_.clear();
  for (int side = 0; side < 3; ++side) {
    tree.list_beyond(port + side, entries_);
  }
  proposed_.order.clear();
  relengthened_.clear();
  bool leaves_any = false;
  for (const int entry : std::views::reverse(entries_)) {
    const int index = tree.node_of(entry);
    const Node& old = current_.nodes[index];
    Node node{.length = tree.length(entry), .side = old.side};
    if (node.length != old.length) {
      node.side = !old.side;
      node.changed = true;
      relengthened_.push_back(index);
    }
    if (!tree.is_tip(index)) {
      const int second = tree.next(entry);
      const int one = tree.node_of(tree.mate(second));
      const int other = tree.node_of(tree.mate(tree.next(second)));
      node.left = std::min(one, other);
      node.right = std::max(one, other);
      node.changed = node.changed || node.left != old.left || node.right != old.right ||
                     proposed_.nodes[one].changed || proposed_.nodes[other].changed;
      node.needed = node.changed || stale_[index] != 0;
      leaves_any = leaves_any || !node.changed;
      proposed_.order.push_back(index);
    }
    proposed_.nodes[index] = node;
  }
  proposed_.nodes[root] = {
      .left = tree.node_of(tree.mate(port)), .right = tree.node_of(tree.mate(port + 1)), .changed = true};
  proposed_.third = tree.node_of(tree.mate(port + 2));
  return leaves_any;
}

Range Walker::add_new_branches(Batch& batch) const {
  const std::size_t first = batch.branches.size();
  for (const int index : relengthened_) {
    const Node& node = proposed_.nodes[index];
    batch.branches.push_back({2 * index + (node.side ? 1 : 0), node.length});
  }
  return range_from(first, batch.branches);
}

Range Walker::add_all_branches(Batch& batch) const {
  const std::size_t first = batch.branches.size();
  for (int index = 0; index < std::ssize(current_.nodes); ++index) {
    if (const Node& node = current_.nodes[index]; index != current_.root) {
      batch.branches.push_back({2 * index + (node.side ? 1 : 0), node.length});
    }
  }
  return range_from(first, batch.branches);
}

/// The deeper child goes first, so the stack grows with the logarithm of the taxa (Sethi and Ullman 1970).
void Walker::measure_depths(Rooted& rooted) const {
  const auto measure = [&](Node& node) {
    const int left = rooted.nodes[node.left].depth;
    const int right = rooted.nodes[node.right].depth;
    node.depth = static_cast<std::uint8_t>(node.needed ? std::max(left, right) + (left == right ? 1 : 0) : 0);
  };
  for (const int index : rooted.order) {
    measure(rooted.nodes[index]);
  }
  rooted.nodes[rooted.root].needed = true;
  measure(rooted.nodes[rooted.root]);
}

void Walker::need_all(Rooted& rooted) const {
  for (const int index : rooted.order) {
    rooted.nodes[index].needed = true;
  }
}

std::int32_t Walker::add_product(const Rooted& rooted, int first, int second, Step step, int stack, Keep keep,
                                 Batch& batch) const {
  if (rooted.nodes[first].depth < rooted.nodes[second].depth) {
    std::swap(first, second);
  }
  step.right = add_message(rooted, first, stack, keep, batch);
  step.left = add_message(rooted, second, step.right == stack ? stack + 1 : stack, keep, batch);
  if (!batch.steps.empty() && step.right == batch.steps.back().target) {
    std::swap(step.left, step.right);
  }
  batch.steps.push_back(step);
  return step.target;
}

std::int32_t Walker::add_message(const Rooted& rooted, int index, int stack, Keep keep, Batch& batch) const {
  const Node& node = rooted.nodes[index];
  const std::int32_t table = 2 * index + (node.side ? 1 : 0);
  if (!node.needed) {
    return index < taxa_ ? ~table : index - taxa_;
  }
  const bool is_root = index == rooted.root;
  const bool is_kept = !is_root && (keep == Keep::all || (keep == Keep::unchanged && !node.changed));
  return add_product(rooted, node.left, node.right,
                     {.table = is_root ? -1 : table, .target = is_kept ? index - taxa_ : stack}, stack, keep,
                     batch);
}

Range Walker::add_walk(Rooted& rooted, Keep keep, Batch& batch) const {
  const std::size_t first = batch.steps.size();
  measure_depths(rooted);
  const int stack = taxa_ - 2;
  if (keep == Keep::all) {
    for (const int child : {rooted.nodes[rooted.root].left, rooted.nodes[rooted.root].right, rooted.third}) {
      add_message(rooted, child, stack, keep, batch);
    }
  } else {
    add_product(rooted, rooted.root, rooted.third, {.table = -1, .target = stack}, stack, keep, batch);
  }
  return range_from(first, batch.steps);
}

Range Walker::add_proposal(Batch& batch) {
  return add_walk(proposed_, Keep::unchanged, batch);
}

Range Walker::add_refresh(Batch& batch) {
  need_all(current_);
  return add_walk(current_, Keep::all, batch);
}

Range Walker::add_all_steps(Batch& batch) {
  need_all(current_);
  return add_walk(current_, Keep::nothing, batch);
}

void Walker::accept() {
  std::swap(current_, proposed_);
  for (std::size_t index = taxa_; index < stale_.size(); ++index) {
    stale_[index] = current_.nodes[index].changed ? 1 : 0;
  }
}

void Walker::reject() {
  next_root_ = current_.root;
  for (std::size_t index = taxa_; index < stale_.size(); ++index) {
    stale_[index] &= proposed_.nodes[index].changed ? 1 : 0;
  }
}

}  // namespace headrace::phylo

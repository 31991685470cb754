#include "linalg/ldlt/assembly_tree.hpp"

#include <algorithm>
#include <numeric>

namespace headrace::linalg {
namespace {

/// The children of each node of a forest, in rising order. The roots are those of one more node, the last.
class Children {
 public:
  explicit Children(const std::vector<Index>& parents)
      : starts_(parents.size() + 3, 0), list_(parents.size()) {
    const auto slot = [&](Index parent) { return parent == no_parent ? std::ssize(parents) : parent; };
    for (const Index parent : parents) {
      ++starts_[slot(parent) + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (Index node = 0; node < std::ssize(parents); ++node) {
      list_[starts_[slot(parents[node]) + 1]++] = node;
    }
  }

  View<Index> of(Index node) {
    return view_of(list_).subview(starts_[node], starts_[node + 1] - starts_[node]);
  }
  View<Index> roots() { return of(static_cast<Index>(list_.size())); }

 private:
  std::vector<Index> starts_;
  std::vector<Index> list_;
};

/// Whether a child's columns cost less with the zeros that they would get in the parent's front than its own
/// front costs. The unit is a multiplication in a dense product.
bool merging_pays(double own, double boundary, double parent_size) {
  constexpr double a_zero = 16;
  constexpr double an_assembled_entry = 8;
  constexpr double a_front = 2000;
  const double zero_rows = parent_size - boundary;
  return own * zero_rows * (own + 2 * boundary + zero_rows + a_zero) <=
         an_assembled_entry * boundary * boundary + a_front;
}

/// For each column, the last column of its supernode.
std::vector<Index> merge_columns(const EliminationTree& tree) {
  const auto size = static_cast<Index>(tree.parents.size());
  Children children(tree.parents);
  std::vector<Index> own(size, 1);
  std::vector<Index> tops(size);
  std::iota(tops.begin(), tops.end(), 0);
  for (Index column = 0; column < size; ++column) {
    const View<Index> candidates = children.of(column);
    std::ranges::sort(candidates, {}, [&](Index child) { return std::pair(-tree.counts[child], -child); });
    for (const Index child : candidates) {
      if (merging_pays(own[child], tree.counts[child] - 1, own[column] + tree.counts[column] - 1)) {
        own[column] += own[child];
        tops[child] = column;
      }
    }
  }
  for (Index column = size - 1; column >= 0; --column) {
    tops[column] = tops[tops[column]];
  }
  return tops;
}

/// Numbers the columns so that those of a supernode are neighbours, and lists the supernodes by depth.
void make_nodes(const EliminationTree& columns, AssemblyTree& tree) {
  const std::vector<Index> tops = merge_columns(columns);
  std::vector<Index> supernode_at(tops.size());
  std::vector<Node> postorder;
  for (Index column = 0; column < std::ssize(tops); ++column) {
    if (tops[column] == column) {
      supernode_at[column] = static_cast<Index>(postorder.size());
      postorder.push_back({.boundary = columns.counts[column] - 1, .parent = columns.parents[column]});
    }
  }
  for (const Index top : tops) {
    ++postorder[supernode_at[top]].own;
  }
  std::vector<Index> parents;
  std::vector<Index> next_places;
  Index first = 0;
  for (Node& node : postorder) {
    node.first = std::exchange(first, first + node.own);
    next_places.push_back(node.first);
    parents.push_back(node.parent == no_parent ? no_parent : supernode_at[tops[node.parent]]);
  }
  tree.order.resize(tops.size());
  for (std::size_t column = 0; column < tops.size(); ++column) {
    tree.order[next_places[supernode_at[tops[column]]]++] = columns.order[column];
  }

  Children children(parents);
  std::vector<Index> queue(children.roots().begin(), children.roots().end());
  tree.nodes.resize(postorder.size());
  tree.level_starts = {0};
  Offset map_at = 0;
  for (Index place = 0; place < std::ssize(queue); ++place) {
    if (place == tree.level_starts.back()) {
      tree.level_starts.push_back(static_cast<Index>(queue.size()));
    }
    const Node& node = postorder[queue[place]];
    const View<Index> below = children.of(queue[place]);
    tree.nodes[place] = {node.first,
                         node.own,
                         node.boundary,
                         tree.nodes[place].parent,
                         static_cast<Index>(queue.size()),
                         static_cast<Index>(below.size()),
                         std::exchange(map_at, map_at + node.boundary)};
    for (const Index child : below) {
      tree.nodes[queue.size()].parent = place;
      queue.push_back(child);
    }
  }
  tree.maps.resize(map_at);
}

class FrontMapper {
 public:
  FrontMapper(const Pattern& pattern, const Pattern& graph, AssemblyTree& tree)
      : pattern_(pattern),
        graph_(graph),
        tree_(&tree),
        places_(places_in(tree.order)),
        in_front_(graph.rows),
        seen_by_(graph.rows, -1) {
    tree.entry_starts.assign(graph.rows + 1, 0);
    for (Index row = 0; row < graph.rows; ++row) {
      for (const Index column : row_of(pattern, row)) {
        tree.entry_starts[places_[row] + 1] += places_[column] >= places_[row] ? 1 : 0;
      }
    }
    std::partial_sum(tree.entry_starts.begin(), tree.entry_starts.end(), tree.entry_starts.begin());
    tree.entry_rows.resize(tree.entry_starts.back());
    tree.entry_sources.resize(tree.entry_starts.back());
  }

  /// Leaves the node's boundary in `maps` as rows of the matrix, and turns its children's into places.
  void map(Index number) {
    const Node& node = tree_->nodes[number];
    const View<Index> boundary = map_of(node);
    Index found = 0;
    const auto add = [&](Index row) {
      if (row >= node.first + node.own && std::exchange(seen_by_[row], number) != number) {
        boundary[found++] = row;
      }
    };
    for (Index child = node.first_child; child < node.first_child + node.children; ++child) {
      std::ranges::for_each(map_of(tree_->nodes[child]), add);
    }
    for (Index column = node.first; column < node.first + node.own; ++column) {
      std::ranges::for_each(row_of(graph_, tree_->order[column]), [&](Index row) { add(places_[row]); });
      in_front_[column] = column - node.first;
    }
    std::ranges::sort(boundary);
    for (Index place = 0; place < node.boundary; ++place) {
      in_front_[boundary[place]] = node.own + place;
    }
    for (Index child = node.first_child; child < node.first_child + node.children; ++child) {
      for (Index& row : map_of(tree_->nodes[child])) {
        row = in_front_[row];
      }
    }
    map_entries(node);
  }

 private:
  static View<const Index> row_of(const Pattern& pattern, Index row) {
    return pattern.indices.subview(pattern.offsets[row], pattern.offsets[row + 1] - pattern.offsets[row]);
  }

  View<Index> map_of(const Node& node) { return view_of(tree_->maps).subview(node.map_at, node.boundary); }

  void map_entries(const Node& node) {
    for (Index column = node.first; column < node.first + node.own; ++column) {
      const Index row = tree_->order[column];
      Offset next = tree_->entry_starts[column];
      for (Offset entry = pattern_.offsets[row]; entry < pattern_.offsets[row + 1]; ++entry) {
        if (const Index place = places_[pattern_.indices[entry]]; place >= column) {
          tree_->entry_rows[next] = in_front_[place];
          tree_->entry_sources[next++] = entry;
        }
      }
    }
  }

  Pattern pattern_;
  Pattern graph_;
  AssemblyTree* tree_;
  std::vector<Index> places_;
  std::vector<Index> in_front_;
  std::vector<Index> seen_by_;
};

}  // namespace

AssemblyTree assembly_tree(const Pattern& pattern, const Pattern& graph, const EliminationTree& columns) {
  AssemblyTree tree;
  make_nodes(columns, tree);
  FrontMapper mapper(pattern, graph, tree);
  for (auto number = static_cast<Index>(tree.nodes.size()) - 1; number >= 0; --number) {
    mapper.map(number);
  }
  return tree;
}

}  // namespace headrace::linalg

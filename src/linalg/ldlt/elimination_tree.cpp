#include "linalg/ldlt/elimination_tree.hpp"

#include <numeric>
#include <utility>

namespace headrace::linalg {
namespace {

template <class Take>
void for_neighbours(const Pattern& graph, Index row, const std::vector<Index>& places, const Take& take) {
  for (Offset entry = graph.offsets[row]; entry < graph.offsets[row + 1]; ++entry) {
    take(places[graph.indices[entry]]);
  }
}

/// Liu's algorithm: a column adopts the root above each earlier neighbour, and the paths there are shortened.
std::vector<Index> find_parents(const Pattern& graph, const std::vector<Index>& order) {
  const std::vector<Index> places = places_in(order);
  std::vector<Index> parents(order.size(), no_parent);
  std::vector<Index> shortcuts(order.size(), no_parent);
  for (Index column = 0; column < graph.rows; ++column) {
    for_neighbours(graph, order[column], places, [&](Index node) {
      while (node < column) {
        const Index next = std::exchange(shortcuts[node], column);
        if (next == no_parent) {
          parents[node] = column;
          break;
        }
        node = next;
      }
    });
  }
  return parents;
}

/// Each node's place in the postorder. A parent comes after its children already.
std::vector<Index> postorder_places(const std::vector<Index>& parents) {
  const auto size = static_cast<Index>(parents.size());
  std::vector<Index> sizes(size, 1);
  for (Index node = 0; node < size; ++node) {
    if (parents[node] != no_parent) {
      sizes[parents[node]] += sizes[node];
    }
  }
  // From the roots down, each node takes the end of what its parent has left.
  std::vector<Index> places(size);
  std::vector<Index> free_ends(size);
  Index roots_end = size;
  for (Index node = size - 1; node >= 0; --node) {
    Index& end = parents[node] == no_parent ? roots_end : free_ends[parents[node]];
    places[node] = free_ends[node] = end - 1;
    end -= sizes[node];
  }
  return places;
}

/// A column has an entry in each row whose subtree holds it. A row's subtree is the paths from the row's
/// entries up to the diagonal, so it is counted by +1 at each entry and -1 where its path joins the last
/// one's (Gilbert, Ng and Peyton, SIAM J. Matrix Anal. Appl. 15, 1994).
std::vector<Index> count_columns(const Pattern& graph, const EliminationTree& tree) {
  const auto size = static_cast<Index>(graph.rows);
  const std::vector<Index> places = places_in(tree.order);
  std::vector<std::int64_t> changes(size, 0);
  std::vector<Index> latest(size, no_parent);
  std::vector<Index> open_above(size);
  std::iota(open_above.begin(), open_above.end(), 0);
  const auto common_ancestor = [&](Index node) {
    while (open_above[node] != node) {
      node = open_above[node] = open_above[open_above[node]];
    }
    return node;
  };
  for (Index column = 0; column < size; ++column) {
    const auto add_entry = [&](Index row) {
      ++changes[column];
      if (const Index before = std::exchange(latest[row], column); before != no_parent) {
        --changes[common_ancestor(before)];
      }
    };
    add_entry(column);
    for_neighbours(graph, tree.order[column], places, [&](Index row) {
      if (row > column) {
        add_entry(row);
      }
    });
    if (const Index parent = tree.parents[column]; parent != no_parent) {
      changes[parent] += changes[column] - 1;
      open_above[column] = parent;
    }
  }
  return {changes.begin(), changes.end()};
}

}  // namespace

std::vector<Index> places_in(const std::vector<Index>& order) {
  std::vector<Index> places(order.size());
  for (Index place = 0; place < std::ssize(order); ++place) {
    places[order[place]] = place;
  }
  return places;
}

EliminationTree elimination_tree(const Pattern& graph, const std::vector<Index>& order) {
  const std::vector<Index> parents = find_parents(graph, order);
  const std::vector<Index> places = postorder_places(parents);
  EliminationTree tree{.order = order, .parents = parents};
  for (std::size_t node = 0; node < order.size(); ++node) {
    tree.order[places[node]] = order[node];
    tree.parents[places[node]] = parents[node] == no_parent ? no_parent : places[parents[node]];
  }
  tree.counts = count_columns(graph, tree);
  for (const Index count : tree.counts) {
    tree.entries += count;
    tree.flops += static_cast<double>(count) * count;
  }
  return tree;
}

}  // namespace headrace::linalg

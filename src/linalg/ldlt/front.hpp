// A front of the multifrontal method, as both devices have it.
//
// Its rows are the pivots that its children delayed, the node's own columns, and the boundary. The first two
// kinds are its candidates. What it does not eliminate, its tail, is added to its parent.
#pragma once

#include <cstdint>

#include "linalg/dense/block.hpp"
#include "linalg/ldlt/assembly_tree.hpp"
#include "linalg/sparse/pattern.hpp"

namespace headrace::linalg {

struct TreeView {
  const Node* nodes;
  const Index* maps;
  const Offset* entry_starts;
  const Index* entry_rows;
  const Offset* entry_sources;
};

/// How far a front's elimination has come. The pivots that are neither positive nor negative are zero.
struct Pivots {
  int eliminated = 0;
  int positive = 0;
  int negative = 0;
  int cursor = 0;  ///< The next candidate to try.
  int misses = 0;  ///< Candidates that failed since the last pivot.
  double log_abs_det = 0;
  double smallest = 1;  ///< About the least magnitude of an eigenvalue of D, but for zeros, or 1.
};

template <Real T>
struct Front {
  int size = 0;
  int candidates = 0;
  int delayed = 0;          ///< Of the candidates, those that came from the children.
  int place_in_parent = 0;  ///< Of the first pivot that it delays itself.
  Offset vector_at = 0;     ///< Where a solve keeps an element for each of its rows.
  Pivots pivots{};

  T* panel = nullptr;  ///< The candidates' columns, which become L.
  T* rest = nullptr;   ///< The boundary's square, until the parent has it.

  // Cholesky has none of these. With them L has ones on its diagonal.
  T* scaled = nullptr;   ///< L D, with one more column, while it is being factored.
  T* inverse = nullptr;  ///< For each pivot, inv(D)'s element on the diagonal and the one below it.
  Index* labels =
      nullptr;  ///< For each place the candidate that is there now, then for each candidate its place.

  HEADRACE_HOST_DEVICE int boundary() const { return size - candidates; }
  HEADRACE_HOST_DEVICE int tail() const { return size - pivots.eliminated; }
  /// The candidates that it leaves to its parent.
  HEADRACE_HOST_DEVICE int left_over() const { return candidates - pivots.eliminated; }

  HEADRACE_HOST_DEVICE Block<T> panel_block() const { return block_of(panel, size, candidates); }
  HEADRACE_HOST_DEVICE Block<T> rest_block() const { return block_of(rest, boundary(), boundary()); }
  HEADRACE_HOST_DEVICE Block<T> scaled_block() const { return block_of(scaled, size, candidates + 1); }
  HEADRACE_HOST_DEVICE Block<T> factor() const { return block_of(panel, size, pivots.eliminated); }

  /// An element of the diagonal, which the rest of its column follows.
  HEADRACE_HOST_DEVICE T* diagonal(int column) const {
    return column < candidates ? panel_block().at(column, column)
                               : rest_block().at(column - candidates, column - candidates);
  }

  /// Where pivoting has put a row.
  HEADRACE_HOST_DEVICE int place_of(int row) const {
    return labels != nullptr && row < candidates ? labels[candidates + row] : row;
  }

  HEADRACE_HOST_DEVICE Offset panel_size() const { return Offset{size} * candidates; }
  HEADRACE_HOST_DEVICE Offset rest_size() const { return Offset{boundary()} * boundary(); }
};

/// The rows of a child's tail in its parent's front, before the parent's pivoting. They rise.
struct TailMap {
  template <Real T>
  HEADRACE_HOST_DEVICE TailMap(const TreeView& tree, Index child, const Front<T>& front,
                               const Front<T>& parent)
      : boundary(tree.maps + tree.nodes[child].map_at),
        left_over(front.left_over()),
        size(front.tail()),
        first(front.place_in_parent),
        shift(parent.delayed) {}

  HEADRACE_HOST_DEVICE int operator()(int row) const {
    return row < left_over ? first + row : shift + boundary[row - left_over];
  }

  /// The first row of the tail that does not go above `parent_row`.
  HEADRACE_HOST_DEVICE int first_from(int parent_row) const {
    return static_cast<int>(
        first_not(0, size, [&](Offset row) { return (*this)(static_cast<int>(row)) < parent_row; }));
  }

  const Index* boundary;
  int left_over;
  int size;
  int first;
  int shift;
};

/// Gives a front its size, from what its children have left over.
template <Real T>
void size_front(const Node& node, Front<T>* fronts, Front<T>& front) {
  front = {};
  for (Index child = node.first_child; child < node.first_child + node.children; ++child) {
    fronts[child].place_in_parent = front.delayed;
    front.delayed += fronts[child].left_over();
  }
  front.candidates = front.delayed + node.own;
  front.size = front.candidates + node.boundary;
  front.pivots.cursor = front.delayed;
}

/// Multiplies by inv(D) the pivot of a front's vector that begins at `row`, if one does.
template <Real T>
HEADRACE_HOST_DEVICE void divide_by_pivot(const Front<T>& front, int row, T* vector) {
  const T* const inverse = front.inverse + 2 * row;
  if (row > 0 && inverse[-1] != 0) {
    return;
  }
  const T first = vector[row];
  vector[row] = inverse[0] * first;
  if (inverse[1] != 0) {
    vector[row] += inverse[1] * vector[row + 1];
    vector[row + 1] = inverse[1] * first + inverse[2] * vector[row + 1];
  }
}

}  // namespace headrace::linalg

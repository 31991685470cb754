// The multifrontal method's own kernels. Each takes the fronts of one level.
#pragma once

#include "linalg/dense/warp_product.cuh"
#include "linalg/ldlt/pivoting.hpp"

namespace headrace::linalg {

inline constexpr int front_threads = 128;

template <Real T>
struct Level {
  TreeView tree;
  Front<T>* fronts;  ///< Of all levels.
  Index first;
};

/// Adds a child's part of one column, for a whole warp.
template <Real T>
__device__ __forceinline__ void add_child_column(const Front<T>& child, const TailMap& map, int column,
                                                 T* to) {
  constexpr int at_once = 4;
  const T* const from = child.diagonal(child.pivots.eliminated + column);
  const int top = map(column);
  for (int first = column + this_lane(); first < map.size; first += at_once * warp_size) {
    int places[at_once];
    T sums[at_once];
#pragma unroll
    for (int turn = 0; turn < at_once; ++turn) {
      const int row = first + turn * warp_size;
      places[turn] = row < map.size ? map(row) - top : -1;
      sums[turn] = row < map.size ? __ldcs(from + row - column) + to[places[turn]] : 0;
    }
#pragma unroll
    for (int turn = 0; turn < at_once; ++turn) {
      if (places[turn] >= 0) {
        to[places[turn]] = sums[turn];
      }
    }
  }
}

/// A warp makes a column of a front: clears it, puts in the matrix's entries, and adds the children's parts
/// in their order, so no two warps write one element. Its lanes look for the column in 32 children at a time.
template <Real T>
__global__ void __launch_bounds__(front_threads)
    assemble_kernel(Level<T> level, View<const std::int64_t> first_blocks, const T* values) {
  const JobAndBlock found = find_job(first_blocks, blockIdx.x);
  const TreeView& tree = level.tree;
  const Node node = tree.nodes[level.first + found.job];
  const Front<T>& front = level.fronts[level.first + found.job];
  const int column = found.block * (front_threads / warp_size) + this_warp();
  if (column >= front.size) {
    return;
  }
  T* const to = front.diagonal(column);
  for (int row = this_lane(), rows = front.size - column; row < rows; row += warp_size) {
    to[row] = 0;
  }
  __syncwarp();
  if (const int own = column - front.delayed; own >= 0 && own < node.own) {
    const Offset end = tree.entry_starts[node.first + own + 1];
    for (Offset entry = tree.entry_starts[node.first + own] + this_lane(); entry < end; entry += warp_size) {
      to[tree.entry_rows[entry] - own] = values[tree.entry_sources[entry]];
    }
  }
  for (Index first = node.first_child; first < node.first_child + node.children; first += warp_size) {
    int theirs = -1;
    if (const Index child = first + this_lane(); child < node.first_child + node.children) {
      const TailMap map(tree, child, level.fronts[child], front);
      const int place = map.first_from(column);
      theirs = place < map.size && map(place) == column ? place : -1;
    }
    for (unsigned having = __ballot_sync(all_lanes, theirs >= 0 ? 1 : 0); having != 0; having &= having - 1) {
      const int lane = __ffs(static_cast<int>(having)) - 1;
      const Front<T>& child = level.fronts[first + lane];
      const int own_column = __shfl_sync(all_lanes, theirs, lane);
      __syncwarp();
      add_child_column(child, TailMap(tree, first + lane, child, front), own_column, to);
    }
  }
}

template <Real T>
struct WholeBlock {
  Largest<T>* of_warps;

  __device__ static void meet() { __syncthreads(); }
  __device__ static bool leads() { return threadIdx.x == 0; }

  template <class Body>
  __device__ static void for_rows(int begin, int end, const Body& body) {
    for (int row = begin + this_thread(); row < end; row += static_cast<int>(blockDim.x)) {
      body(row);
    }
  }

  __device__ static void subtract_columns(Block<T> matrix, const T* x, std::int64_t stride, T* y) {
    for_rows(0, matrix.rows, [&](int row) {
      T sum = y[row];
#pragma unroll 8
      for (int column = 0; column < matrix.columns; ++column) {
        sum -= *matrix.at(row, column) * x[column * stride];
      }
      y[row] = sum;
    });
  }

  __device__ Largest<T> largest(const T* column, int begin, int end, int one, int other) const {
    Largest<T> found{0, begin};
    for_rows(begin, end, [&](int row) {
      if (std::abs(column[row]) > found.magnitude && row != one && row != other) {
        found = {std::abs(column[row]), row};
      }
    });
    found = best_of_lanes(found);
    __syncthreads();
    if (this_lane() == 0) {
      of_warps[this_warp()] = found;
    }
    __syncthreads();
    return best_of_lanes(this_lane() * warp_size < static_cast<int>(blockDim.x) ? of_warps[this_lane()]
                                                                                : found);
  }

  __device__ static Largest<T> best_of_lanes(Largest<T> own) {
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const Largest<T> other{__shfl_xor_sync(all_lanes, own.magnitude, distance),
                             __shfl_xor_sync(all_lanes, own.row, distance)};
      if (other.magnitude > own.magnitude || (other.magnitude == own.magnitude && other.row < own.row)) {
        own = other;
      }
    }
    return own;
  }
};

template <Real T>
HEADRACE_HOST_DEVICE Update<T> as_update(const FrontUpdate<T>& update) {
  return {update.target, update.left, update.right.values};
}

inline constexpr int most_pivot_threads = 1024;

/// A block takes a step of pivots in one of the listed fronts, and says what update must follow.
template <Real T>
__global__ void __launch_bounds__(most_pivot_threads)
    pivot_kernel(Front<T>* fronts, const Index* listed, T tiny, Update<T>* updates) {
  Front<T> front = fronts[listed[blockIdx.x]];
  const int first = front.pivots.eliminated;
  if (!is_finished(front)) {
    front.pivots = PivotStep(WholeBlock<T>{kernel::shared_memory<Largest<T>>()}, front, tiny).run();
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    fronts[listed[blockIdx.x]].pivots = front.pivots;
    updates[blockIdx.x] = as_update(update_after_step(front, first));
  }
}

/// A warp adds up the logarithms of a front's Cholesky pivots, and finds the least.
template <Real T>
__global__ void determinant_kernel(View<Front<T>> fronts) {
  if (warp_in_grid() >= fronts.size()) {
    return;
  }
  Front<T>& front = fronts[warp_in_grid()];
  double sum = 0;
  double least = 1;
  for (int column = this_lane(); column < front.candidates; column += warp_size) {
    sum += std::log(double{*front.diagonal(column)});
    least = std::fmin(least, double{*front.diagonal(column)});
  }
  sum = add_lanes(sum);
  for (int distance = 1; distance < warp_size; distance *= 2) {
    least = std::fmin(least, __shfl_xor_sync(all_lanes, least, distance));
  }
  if (this_lane() == 0) {
    front.pivots.log_abs_det = 2 * sum;
    front.pivots.smallest = least * least;
  }
}

/// A block makes a front's vector, from x and from the children's tails.
template <Real T>
__global__ void gather_kernel(Level<T> level, const T* x, T* vectors) {
  using Team = WholeBlock<T>;
  const Node node = level.tree.nodes[level.first + blockIdx.x];
  const Front<T> front = level.fronts[level.first + blockIdx.x];
  T* const vector = vectors + front.vector_at;
  Team::for_rows(0, front.size, [&](int row) {
    const int own = row - front.delayed;
    vector[front.place_of(row)] = own >= 0 && own < node.own ? x[node.first + own] : 0;
  });
  for (Index number = node.first_child; number < node.first_child + node.children; ++number) {
    const Front<T>& child = level.fronts[number];
    const TailMap map(level.tree, number, child, front);
    const T* const tail = vectors + child.vector_at + child.pivots.eliminated;
    __syncthreads();
    Team::for_rows(0, map.size, [&](int row) { vector[front.place_of(map(row))] += tail[row]; });
  }
}

/// A block divides a front's vector by D, and fetches its tail from the parent.
template <Real T>
__global__ void fetch_kernel(Level<T> level, T* vectors) {
  using Team = WholeBlock<T>;
  const Index number = level.first + static_cast<Index>(blockIdx.x);
  const Front<T> front = level.fronts[number];
  T* const vector = vectors + front.vector_at;
  if (front.inverse != nullptr) {
    Team::for_rows(0, front.pivots.eliminated, [&](int row) { divide_by_pivot(front, row, vector); });
  }
  if (const Index above = level.tree.nodes[number].parent; above != no_parent) {
    const Front<T> parent = level.fronts[above];
    const TailMap map(level.tree, number, front, parent);
    Team::for_rows(0, map.size, [&](int row) {
      vector[front.pivots.eliminated + row] = vectors[parent.vector_at + parent.place_of(map(row))];
    });
  }
}

/// A block gives x the unknowns of a node, for all levels at once.
template <Real T>
__global__ void deliver_kernel(Level<T> all, const T* vectors, T* x) {
  const Node node = all.tree.nodes[blockIdx.x];
  const Front<T> front = all.fronts[blockIdx.x];
  WholeBlock<T>::for_rows(0, node.own, [&](int own) {
    x[node.first + own] = vectors[front.vector_at + front.place_of(front.delayed + own)];
  });
}

}  // namespace headrace::linalg

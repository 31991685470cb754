// Triangular solves, with a block of threads for each 32 elements of x. Lanes take rows and each warp four
// columns of a tile, which it loads before it waits for the part of x that goes with them. One warp then
// solves the tile of the diagonal. A counter for each system says how many of its parts are final.
#include "linalg/dense/warp_product.cuh"

namespace headrace::linalg {
namespace {

constexpr int threads = 256;
constexpr int warps = threads / warp_size;
constexpr int tile = 32;
constexpr int warp_columns = tile / warps;
constexpr int diagonal_stride = tile + 1;

template <Real T>
struct Shared {
  T diagonal[tile * diagonal_stride];
  T sums[warps * tile];
  unsigned ticket;
};

template <Real T>
struct Systems {
  const TriangularSystem<T>* systems;
  View<const std::int64_t> first_blocks;
  int* counters;  ///< The first is the tickets'.
};

/// A lane's row of the warp's columns of a tile, with zeros outside the first `rows` rows.
template <Real T>
__device__ __forceinline__ void load_row(const Block<T>& matrix, int row, int rows, int first_column,
                                         T (&elements)[warp_columns]) {
#pragma unroll
  for (int within = 0; within < warp_columns; ++within) {
    const int column = first_column + this_warp() * warp_columns + within;
    elements[within] =
        row < rows && column < matrix.columns && row >= column ? __ldcs(matrix.at(row, column)) : 0;
  }
}

template <Real T>
__device__ __forceinline__ void load_diagonal(const Block<T>& matrix, int first, Shared<T>& shared) {
  T elements[warp_columns];
  load_row(matrix, first + this_lane(), matrix.rows, first, elements);
#pragma unroll
  for (int within = 0; within < warp_columns; ++within) {
    const int column = this_warp() * warp_columns + within;
    shared.diagonal[column * diagonal_stride + this_lane()] =
        column == this_lane() && first + column < matrix.columns ? 1 / elements[within] : elements[within];
  }
}

template <Real T>
__global__ void __launch_bounds__(threads) forward_kernel(Systems<T> all) {
  Shared<T>& shared = *kernel::shared_memory<Shared<T>>();
  const JobAndBlock found =
      find_job(all.first_blocks, take_ticket(reinterpret_cast<unsigned*>(all.counters), &shared.ticket));
  const Block<T> matrix = all.systems[found.job].trapezoid;
  T* const x = all.systems[found.job].x;
  int* const counter = all.counters + 1 + found.job;
  const int first = found.block * tile;
  const int row = first + this_lane();
  load_diagonal(matrix, first, shared);
  T sum = this_warp() == 0 && row < matrix.rows ? x[row] : 0;
  for (int part = 0, known = 0; part * tile < min(first, matrix.columns); ++part) {
    T elements[warp_columns];
    load_row(matrix, row, matrix.rows, part * tile, elements);
    known = known > part ? known : wait_until(counter, part + 1);
#pragma unroll
    for (int within = 0; within < warp_columns; ++within) {
      const int column = part * tile + this_warp() * warp_columns + within;
      sum -= column < matrix.columns ? elements[within] * __ldcg(x + column) : 0;
    }
  }
  shared.sums[this_thread()] = sum;
  __syncthreads();
  if (this_warp() > 0) {
    return;
  }
  for (int warp = 1; warp < warps; ++warp) {
    sum += shared.sums[warp * tile + this_lane()];
  }
  for (int column = 0; column < min(tile, matrix.columns - first); ++column) {
    const T element = shared.diagonal[column * diagonal_stride + this_lane()];
    const T solved = __shfl_sync(all_lanes, sum * element, column);
    sum = this_lane() == column ? solved : this_lane() > column ? sum - element * solved : sum;
  }
  if (row < matrix.rows) {
    x[row] = sum;
  }
  __syncwarp();
  if (this_lane() == 0 && first < matrix.columns) {
    store_release(counter, found.block + 1);
  }
}

template <Real T>
__global__ void __launch_bounds__(threads) backward_kernel(Systems<T> all) {
  Shared<T>& shared = *kernel::shared_memory<Shared<T>>();
  const JobAndBlock found =
      find_job(all.first_blocks, take_ticket(reinterpret_cast<unsigned*>(all.counters), &shared.ticket));
  const Block<T> matrix = all.systems[found.job].trapezoid;
  T* const x = all.systems[found.job].x;
  int* const counter = all.counters + 1 + found.job;
  const int last = (matrix.columns - 1) / tile * tile;
  const int first = last - found.block * tile;
  load_diagonal(matrix, first, shared);
  T value = first + this_lane() < matrix.columns ? x[first + this_lane()] : 0;

  T sums[warp_columns] = {};
  T elements[warp_columns];
  const auto add = [&](T factor) {
#pragma unroll
    for (int within = 0; within < warp_columns; ++within) {
      sums[within] += elements[within] * factor;
    }
  };
#pragma unroll 4
  for (int row = matrix.columns + this_lane(); row < matrix.rows; row += tile) {
    load_row(matrix, row, matrix.rows, first, elements);
    add(x[row]);
  }
  for (int part = 0, known = 0; part < found.block; ++part) {
    const int row = last - part * tile + this_lane();
    load_row(matrix, row, matrix.columns, first, elements);
    known = known > part ? known : wait_until(counter, part + 1);
    add(row < matrix.columns ? __ldcg(x + row) : 0);
  }
#pragma unroll
  for (int within = 0; within < warp_columns; ++within) {
    const T total = add_lanes(sums[within]);
    if (this_lane() == 0) {
      shared.sums[this_warp() * warp_columns + within] = total;
    }
  }
  __syncthreads();
  if (this_warp() > 0) {
    return;
  }
  value -= shared.sums[this_lane()];
  for (int row = min(tile, matrix.columns - first) - 1; row >= 0; --row) {
    const T element = shared.diagonal[this_lane() * diagonal_stride + row];
    const T solved = __shfl_sync(all_lanes, value * element, row);
    value = this_lane() == row ? solved : this_lane() < row ? value - element * solved : value;
  }
  if (first + this_lane() < matrix.columns) {
    x[first + this_lane()] = value;
  }
  __syncwarp();
  if (this_lane() == 0) {
    store_release(counter, found.block + 1);
  }
}

}  // namespace

template <Real T>
TriangularSystems<T>::TriangularSystems(GpuExecutor& gpu, const std::vector<TriangularSystem<T>>& systems)
    : gpu_(&gpu), systems_(gpu, view_of(systems)), counters_(gpu, 1 + std::ssize(systems)) {
  first_forward_ = first_blocks_of(gpu, systems, forward_blocks_, [](const TriangularSystem<T>& each) {
    return ceil_div(each.trapezoid.rows, tile);
  });
  first_backward_ = first_blocks_of(gpu, systems, backward_blocks_, [](const TriangularSystem<T>& each) {
    return ceil_div(each.trapezoid.columns, tile);
  });
}

template <Real T>
void TriangularSystems<T>::solve_forward() {
  counters_.fill_bytes(0);
  kernel::launch(*gpu_, forward_kernel<T>, {forward_blocks_, threads, sizeof(Shared<T>)},
                 Systems<T>{systems_.data(), first_forward_.view(), counters_.data()});
}

template <Real T>
void TriangularSystems<T>::solve_backward() {
  counters_.fill_bytes(0);
  kernel::launch(*gpu_, backward_kernel<T>, {backward_blocks_, threads, sizeof(Shared<T>)},
                 Systems<T>{systems_.data(), first_backward_.view(), counters_.data()});
}

template class TriangularSystems<float>;
template class TriangularSystems<double>;

}  // namespace headrace::linalg

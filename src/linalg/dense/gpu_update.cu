// Products that are subtracted from trapezoids. A block takes a tile of 64 by 64, and each of its four warps
// a quarter. The factors pass through shared memory 16 columns at a time, while the next 16 are on their way
// to the registers. Each element is summed in one order, by one thread.
#include "linalg/dense/warp_product.cuh"

namespace headrace::linalg {
namespace {

constexpr int threads = 128;
constexpr int tile = 64;
constexpr int depth = 16;
constexpr int panel_stride = tile + panel_padding;
constexpr int panel_size = depth * panel_stride;
constexpr int thread_loads = tile * depth / threads;

/// The tiles on and below the diagonal, which are numbered row by row.
template <Real T>
std::int64_t tiles_of(const Update<T>& update) {
  const std::int64_t columns = ceil_div(update.trapezoid.columns, tile);
  return columns * (columns + 1) / 2 + (ceil_div(update.trapezoid.rows, tile) - columns) * columns;
}

__device__ int2 corner_of(int number, int tile_columns) {
  const std::int64_t in_triangle = std::int64_t{tile_columns} * (tile_columns + 1) / 2;
  if (number >= in_triangle) {
    const auto below = static_cast<int>(number - in_triangle);
    return {(tile_columns + below / tile_columns) * tile, below % tile_columns * tile};
  }
  const auto row = static_cast<int>((sqrt(8.0 * number + 1) - 1) / 2);
  return {row * tile, static_cast<int>(number - std::int64_t{row} * (row + 1) / 2) * tile};
}

template <Real T>
struct PanelLoader {
  const T* next;  ///< Null for a row outside the matrix.
  std::int64_t stride;
  T held[thread_loads];

  __device__ __forceinline__ void load(int columns_left) {
#pragma unroll
    for (int turn = 0; turn < thread_loads; ++turn) {
      const int column = 2 * turn + this_thread() / tile;
      held[turn] = next != nullptr && column < columns_left ? next[column * stride] : 0;
    }
    next = next != nullptr && columns_left > depth ? next + depth * stride : nullptr;
  }

  __device__ __forceinline__ void store(T* panel) const {
#pragma unroll
    for (int turn = 0; turn < thread_loads; ++turn) {
      panel[(2 * turn + this_thread() / tile) * panel_stride + this_thread() % tile] = held[turn];
    }
  }
};

template <Real T>
__global__ void __launch_bounds__(threads, 3)
    update_kernel(const Update<T>* updates, View<const std::int64_t> first_blocks) {
  const JobAndBlock found = find_job(first_blocks, blockIdx.x);
  const Update<T> update = updates[found.job];
  const Block<T> target = update.trapezoid;
  if (target.columns == 0 || update.left.columns == 0) {
    return;
  }
  const int2 corner = corner_of(found.block, ceil_div(target.columns, tile));
  if (corner.x >= target.rows) {
    return;
  }
  const int own = this_thread() % tile;
  PanelLoader<T> left{corner.x + own < target.rows ? update.left.values + corner.x + own : nullptr,
                      update.left.stride};
  PanelLoader<T> right{corner.y + own < target.columns ? update.right + corner.y + own : nullptr,
                       update.left.stride};
  const int first_row = corner.x + this_warp() % 2 * warp_size;
  const int first_column = corner.y + this_warp() / 2 * warp_size;
  const bool has_work = first_row < target.rows && first_column < target.columns && first_row >= first_column;

  WarpSums<T, warp_size> sums;
  left.load(update.left.columns);
  right.load(update.left.columns);
  for (int done = 0; done < update.left.columns; done += depth) {
    // With two stages, a warp that is ahead does not write what another still reads.
    T* const panels = kernel::shared_memory<T>() + done / depth % 2 * 2 * panel_size;
    left.store(panels);
    right.store(panels + panel_size);
    __syncthreads();
    left.load(update.left.columns - done - depth);
    right.load(update.left.columns - done - depth);
    if (has_work) {
      sums.template add_product<depth, panel_stride>(panels + first_row - corner.x,
                                                     panels + panel_size + first_column - corner.y);
    }
  }
  const auto is_inside = [&](int row, int column) {
    return first_row + row < target.rows && first_column + column < target.columns &&
           first_row + row >= first_column + column;
  };
  // All loads come before the stores, which the compiler could not move them past.
  sums.for_each([&](int row, int column, T& sum) {
    sum = (is_inside(row, column) ? *target.at(first_row + row, first_column + column) : 0) - sum;
  });
  sums.for_each([&](int row, int column, T sum) {
    if (is_inside(row, column)) {
      *target.at(first_row + row, first_column + column) = sum;
    }
  });
}

}  // namespace

template <Real T>
Updates<T>::Updates(GpuExecutor& gpu, const std::vector<Update<T>>& updates)
    : gpu_(&gpu), updates_(gpu, view_of(updates)) {
  first_blocks_ = first_blocks_of(gpu, updates, blocks_, tiles_of<T>);
}

template <Real T>
void Updates<T>::run() {
  kernel::launch(*gpu_, update_kernel<T>, {blocks_, threads, 4 * panel_size * sizeof(T)}, updates_.data(),
                 first_blocks_.view());
}

template class Updates<float>;
template class Updates<double>;

}  // namespace headrace::linalg

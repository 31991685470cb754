// Cholesky in one launch, with a block of threads for each tile of 32 by 32.
//
// A block subtracts the products of the tiles to its left as each becomes final. On the diagonal one warp
// then factors the tile in its registers, and inverts the factor. Below it, a block multiplies by that
// inverse, which all of the column reuse. Tiles are begun column by column, and each row of tiles has a
// counter of those that are final, so nothing waits but for what it needs.
//
// Matrices of up to 32 rows need only the warp's part, or a part of a warp.
#include <algorithm>
#include <limits>

#include "headrace/kernel/atomic.hpp"
#include "linalg/dense/warp_product.cuh"

namespace headrace::linalg {
namespace {

constexpr int threads = 128;
constexpr int tile = 32;
constexpr int panel_stride = tile + panel_padding;
constexpr int panel_size = tile * panel_stride;
constexpr int thread_loads = tile * tile / threads;

__device__ void report(const FailedPivot::Link& failure, std::int64_t place) {
  atomicMin(failure.place, static_cast<unsigned long long>(place));
  *failure.flag = 1;
}

/// For a normal number. Unlike the library's it has no branch, so the compiler can overlap it with other
/// work.
template <Real T>
__device__ __forceinline__ T reciprocal_root(T value) {
#ifdef __CUDA_ARCH__
  T guess;
  if constexpr (std::is_same_v<T, double>) {
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(value));
  } else {
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(value));
  }
  const T error = 1 - value * guess * guess;
  return guess + guess * error * (T{0.5} + T{0.375} * error);
#else
  return 1 / std::sqrt(value);
#endif
}

/// `Size` lanes factor a trapezoid of `width` columns. Each holds a row, and apart from it its element of the
/// diagonal, so that the next pivot need not wait for the rest of a step. Column `j` passes through
/// `column_of(j)` in shared memory, and `take(j, reciprocal)` follows. Returns the first failed column or -1.
template <int Size, Real T, class Column, class Take>
__device__ __forceinline__ int factor_rows(T (&row)[Size], T diagonal, int width, T least,
                                           const Column& column_of, const Take& take) {
  const int lane = this_lane() % Size;
  int failed = -1;
  const auto reciprocal_of_pivot = [&](int step) {
    const T pivot = __shfl_sync(all_lanes, diagonal, step, Size);
    const bool sound = pivot > least && pivot <= std::numeric_limits<T>::max();
    failed = !sound && step < width && failed < 0 ? step : failed;
    const T reciprocal = reciprocal_root(pivot);
    return sound && step < width ? reciprocal : 0;
  };
  T reciprocal = reciprocal_of_pivot(0);
#pragma unroll
  for (int step = 0; step < Size; ++step) {
    const T element = (lane == step ? diagonal : lane > step ? row[step] : 0) * reciprocal;
    diagonal -= element * element;
    row[step] = element;
    T* const column = column_of(step);
    column[lane] = element;
    take(step, reciprocal);
    __syncwarp();
    reciprocal = step + 1 < Size ? reciprocal_of_pivot(step + 1) : 0;
#pragma unroll
    for (int later = step + 1; later < Size; ++later) {
      row[later] -= element * column[later];
    }
  }
  return failed;
}

template <int Size, Real T>
__global__ void __launch_bounds__(threads)
    small_kernel(Block<T> first, std::int64_t count, FailedPivot::Link failure) {
  const std::int64_t matrix = (std::int64_t{blockIdx.x} * threads + threadIdx.x) / Size;
  const int lane = this_lane() % Size;
  const bool has_row = matrix < count && lane < first.rows;
  T* const own = has_row ? first.values + matrix * first.stride * first.columns + lane : nullptr;
  T row[Size];
#pragma unroll
  for (int column = 0; column < Size; ++column) {
    row[column] = has_row && column < lane ? own[column * first.stride] : 0;
  }
  T* const columns = kernel::shared_memory<T>() + (this_thread() - lane);
  const int failed = factor_rows(
      row, has_row ? own[lane * first.stride] : T{1}, first.columns, std::numeric_limits<T>::min(),
      [&](int step) { return columns + step % 2 * threads; }, [](int, T) {});
#pragma unroll
  for (int column = 0; column < Size; ++column) {
    if (has_row && column <= lane) {
      own[column * first.stride] = row[column];
    }
  }
  if (failed >= 0 && lane == 0 && matrix < count) {
    report(failure, matrix * first.columns + failed);
  }
}

/// One column of tiles of one trapezoid.
template <Real T>
struct TileColumn {
  Block<T> trapezoid;
  int column;
  std::int64_t first_counter;  ///< The trapezoid's.
  std::int64_t inverse;        ///< Its own number among those that have tiles below the diagonal.
  std::int64_t first_pivot;    ///< The trapezoid's.
};

template <Real T>
struct TileTask {
  TileColumn<T> of;
  int row;
};

template <Real T>
struct Listed {
  const TileColumn<T>* columns;
  View<const std::int64_t> first_blocks;

  __device__ TileTask<T> operator()(std::int64_t ticket) const {
    const JobAndBlock found = find_job(first_blocks, ticket);
    return {columns[found.job], columns[found.job].column + found.block};
  }
};

template <Real T>
struct Batched {
  Block<T> first;
  std::int64_t count;

  __device__ TileTask<T> operator()(std::int64_t ticket) const {
    const int tiles = ceil_div(first.rows, tile);
    int column = 0;
    for (; ticket >= (tiles - column) * count; ++column) {
      ticket -= (tiles - column) * count;
    }
    // In a large batch all tiles of the diagonal come first, so that none of the others has to wait.
    const std::int64_t matrix = ticket < count ? ticket : (ticket - count) / (tiles - column - 1);
    const int below = ticket < count ? 0 : 1 + static_cast<int>((ticket - count) % (tiles - column - 1));
    Block<T> own = first;
    own.values += matrix * first.stride * first.columns;
    return {{own, column, matrix * tiles, matrix * (tiles - 1) + column, matrix * first.columns},
            column + below};
  }
};

template <Real T>
struct TileRoom {
  int* counters;  ///< The first is the tickets'.
  T* inverses;
  T least;
  FailedPivot::Link failure;
};

/// A thread's part of a tile, which another block may have written during this launch.
template <Real T>
struct HeldTile {
  T held[thread_loads];

  __device__ __forceinline__ void load(const T* corner, std::int64_t stride, int rows) {
#pragma unroll
    for (int turn = 0; turn < thread_loads; ++turn) {
      held[turn] = this_lane() < rows ? __ldcg(corner + (4 * turn + this_warp()) * stride + this_lane()) : 0;
    }
  }

  __device__ __forceinline__ void store(T* panel) const {
#pragma unroll
    for (int turn = 0; turn < thread_loads; ++turn) {
      panel[(4 * turn + this_warp()) * panel_stride + this_lane()] = held[turn];
    }
  }
};

/// `wait_until` for the whole block. One warp looks, and seldom if the block's turn is some steps off,
/// because the looking slows the warp that factors.
__device__ __forceinline__ int wait_as_block(const int* counter, int least, int steps_off) {
  int value = 0;
  if (this_warp() == 0) {
    while (steps_off > 2 &&
           __any_sync(all_lanes, kernel::atomic_load(*const_cast<int*>(counter)) < least ? 1 : 0) != 0) {
      __nanosleep(500);
    }
    value = wait_until(counter, least);
  }
  // Each thread of the first warp votes for one more step that is known to be final.
  return least - 1 + __syncthreads_count(this_warp() == 0 && least + this_lane() <= value ? 1 : 0);
}

/// The first row and column of a warp's quarter of a tile.
__device__ int2 quarter() {
  return {this_warp() % 2 * tile / 2, this_warp() / 2 * tile / 2};
}

/// Leaves in `left` the tile less the products of the tiles to its left.
template <Real T>
__device__ __forceinline__ void update_tile(const TileTask<T>& task, const int* counters, Block<T> own,
                                            T* left, T* right) {
  const Block<T>& whole = task.of.trapezoid;
  const bool on_diagonal = task.row == task.of.column;
  WarpSums<T, tile / 2> sums;
  sums.for_each([&](int row, int column, T& sum) {
    row += quarter().x;
    column += quarter().y;
    sum =
        row < own.rows && column < own.columns && (!on_diagonal || row >= column) ? -*own.at(row, column) : 0;
  });
  HeldTile<T> beside{};
  HeldTile<T> above{};
  for (int step = 0, known = 0; step <= task.of.column; ++step) {
    const bool loads = step < task.of.column;
    // It multiplies the last step's tiles before it waits, and otherwise while this step's are on their way.
    const bool waits = loads && known <= step;
    const auto load = [&] {
      beside.load(whole.at(task.row * tile, step * tile), whole.stride, own.rows);
      above.load(whole.at(task.of.column * tile, step * tile), whole.stride, on_diagonal ? 0 : own.columns);
    };
    if (loads && !waits) {
      load();
    }
    if (step > 0) {
      sums.template add_product<tile, panel_stride>(left + quarter().x,
                                                    (on_diagonal ? left : right) + quarter().y);
    }
    if (waits) {
      known = wait_as_block(counters + (this_lane() % 2 == 0 ? task.row : task.of.column), step + 1,
                            task.of.column - step);
      load();
    }
    __syncthreads();
    if (loads) {
      beside.store(left);
      above.store(right);
      __syncthreads();
    }
  }
  sums.for_each([&](int row, int column, T sum) {
    left[(quarter().y + column) * panel_stride + quarter().x + row] = -sum;
  });
}

/// For one warp. Overwrites `factor`, and if asked leaves in `inverse` the rows of its inverse's transpose.
template <Real T>
__device__ __forceinline__ int factor_and_invert(T* factor, int width, T least, T* inverse, T* reciprocals) {
  T row[tile];
#pragma unroll
  for (int column = 0; column < tile; ++column) {
    row[column] = factor[column * panel_stride + this_lane()];
  }
  const int failed = factor_rows(
      row, factor[this_lane() * (panel_stride + 1)], width, least,
      [&](int step) { return factor + step * panel_stride; },
      [&](int step, T reciprocal) {
        if (this_lane() == 0) {
          reciprocals[step] = reciprocal;
        }
      });
  if (inverse != nullptr) {
#pragma unroll
    for (int column = 0; column < tile; ++column) {
      row[column] = column == this_lane() ? 1 : 0;
    }
#pragma unroll
    for (int step = 0; step < tile; ++step) {
      row[step] *= reciprocals[step];
      inverse[step * tile + this_lane()] = row[step];
#pragma unroll
      for (int later = step + 1; later < tile; ++later) {
        row[later] -= row[step] * factor[step * panel_stride + later];
      }
    }
  }
  return failed;
}

template <Real T, class Plan>
__global__ void __launch_bounds__(threads, 4) tiles_kernel(Plan plan, TileRoom<T> room) {
  T* const left = kernel::shared_memory<T>();
  T* const right = left + panel_size;
  auto* const ticket = kernel::shared_memory<unsigned>(2 * panel_size * sizeof(T));
  const TileTask<T> task = plan(take_ticket(reinterpret_cast<unsigned*>(room.counters), ticket));
  const Block<T>& whole = task.of.trapezoid;
  const int first_column = task.of.column * tile;
  const Block<T> own = whole.part(task.row * tile, first_column, min(tile, whole.rows - task.row * tile),
                                  min(tile, whole.columns - first_column));
  int* const counters = room.counters + 1 + task.of.first_counter;
  T* const inverse =
      whole.rows > first_column + tile ? room.inverses + task.of.inverse * tile * tile : nullptr;
  update_tile(task, counters, own, left, right);

  if (task.row == task.of.column) {
    __syncthreads();
    if (this_warp() == 0) {
      const int failed = factor_and_invert(left, own.columns, room.least, inverse, right);
      __syncwarp();
      if (this_lane() == 0) {
        // Those below need only the inverse, and nothing in this launch reads the tile itself.
        store_release(counters + task.row, task.of.column + 1);
      }
      if (failed >= 0 && this_lane() == 0) {
        report(room.failure, task.of.first_pivot + first_column + failed);
      }
    }
    __syncthreads();
    for (int column = this_warp(); column < own.columns; column += threads / warp_size) {
      if (this_lane() >= column && this_lane() < own.rows) {
        *own.at(this_lane(), column) = left[column * panel_stride + this_lane()];
      }
    }
    return;
  }

  wait_as_block(counters + task.of.column, task.of.column + 1, 0);
  HeldTile<T> held;
  held.load(inverse, tile, tile);
#pragma unroll
  for (int turn = 0; turn < thread_loads; ++turn) {
    right[this_lane() * panel_stride + 4 * turn + this_warp()] = held.held[turn];
  }
  __syncthreads();
  WarpSums<T, tile / 2> sums;
  sums.template add_product<tile, panel_stride>(left + quarter().x, right + quarter().y);
  sums.for_each([&](int row, int column, T sum) {
    if (quarter().x + row < own.rows && quarter().y + column < own.columns) {
      *own.at(quarter().x + row, quarter().y + column) = sum;
    }
  });
  __syncthreads();
  if (threadIdx.x == 0) {
    store_release(counters + task.row, task.of.column + 1);
  }
}

struct TileCounts {
  std::int64_t blocks = 0;
  std::int64_t counters = 0;
  std::int64_t inverses = 0;
};

template <Real T, class Plan>
void launch_tiles(GpuExecutor& gpu, const Plan& plan, const TileCounts& counts, T least,
                  FailedPivot& failed) {
  Buffer<int> counters(gpu, 1 + counts.counters);
  Buffer<T> inverses(gpu, counts.inverses * tile * tile);
  counters.fill_bytes(0);
  const TileRoom<T> room{counters.data(), inverses.data(), std::max(least, std::numeric_limits<T>::min()),
                         failed.link()};
  kernel::launch(gpu, tiles_kernel<T, Plan>,
                 {counts.blocks, threads, 2 * panel_size * sizeof(T) + sizeof(unsigned)}, plan, room);
}

/// The first `width` columns of each trapezoid.
template <Real T>
void factor_strips(GpuExecutor& gpu, const std::vector<Block<T>>& trapezoids, int width,
                   std::int64_t first_pivot, T least, FailedPivot& failed) {
  std::vector<TileColumn<T>> columns;
  TileCounts counts;
  for (const Block<T>& trapezoid : trapezoids) {
    const Block<T> strip = trapezoid.part(0, 0, trapezoid.rows, std::min(width, trapezoid.columns));
    for (int column = 0; column * tile < strip.columns; ++column) {
      columns.push_back({strip, column, counts.counters, counts.inverses, first_pivot});
      counts.inverses += strip.rows > (column + 1) * tile ? 1 : 0;
    }
    counts.counters += ceil_div(strip.rows, tile);
  }
  std::ranges::stable_sort(columns, {}, &TileColumn<T>::column);
  const Buffer<TileColumn<T>> listed(gpu, view_of(columns));
  const Buffer<std::int64_t> first_blocks = first_blocks_of(
      gpu, columns, counts.blocks,
      [](const TileColumn<T>& each) { return ceil_div(each.trapezoid.rows, tile) - each.column; });
  launch_tiles(gpu, Listed<T>{listed.data(), first_blocks.view()}, counts, least, failed);
}

template <int Size, Real T>
void launch_small(GpuExecutor& gpu, Block<T> first, std::int64_t count, FailedPivot& failed) {
  kernel::launch(gpu, small_kernel<Size, T>,
                 {ceil_div(count * Size, threads), threads, 2 * threads * sizeof(T)}, first, count,
                 failed.link());
}

}  // namespace

template <Real T>
void factor_batch(GpuExecutor& gpu, Block<T> first, std::int64_t count, FailedPivot& failed) {
  if (first.rows <= tile / 4) {
    launch_small<tile / 4>(gpu, first, count, failed);
  } else if (first.rows <= tile / 2) {
    launch_small<tile / 2>(gpu, first, count, failed);
  } else if (first.rows <= tile) {
    launch_small<tile>(gpu, first, count, failed);
  } else {
    const std::int64_t tiles = ceil_div(first.rows, tile);
    launch_tiles(gpu, Batched<T>{first, count},
                 {count * tiles * (tiles + 1) / 2, count * tiles, count * (tiles - 1)}, T{0}, failed);
  }
}

template <Real T>
void factor_trapezoids(GpuExecutor& gpu, std::vector<Block<T>> trapezoids, T least, FailedPivot& failed) {
  // Tiles of 32 are bound by the cache's bandwidth, so wider trapezoids go strip by strip, with larger
  // products.
  constexpr int width = 256;
  for (int first = 0; !trapezoids.empty(); first += width) {
    factor_strips(gpu, trapezoids, width, first, least, failed);
    std::erase_if(trapezoids, [&](const Block<T>& trapezoid) { return trapezoid.columns <= width; });
    std::vector<Update<T>> updates;
    for (Block<T>& trapezoid : trapezoids) {
      const Block<T> below = trapezoid.part(width, 0, trapezoid.rows - width, width);
      trapezoid = trapezoid.from(width);
      updates.push_back({trapezoid, below, below.values});
    }
    Updates<T>(gpu, updates).run();
  }
}

template void factor_batch(GpuExecutor&, Block<float>, std::int64_t, FailedPivot&);
template void factor_batch(GpuExecutor&, Block<double>, std::int64_t, FailedPivot&);
template void factor_trapezoids(GpuExecutor&, std::vector<Block<float>>, float, FailedPivot&);
template void factor_trapezoids(GpuExecutor&, std::vector<Block<double>>, double, FailedPivot&);

}  // namespace headrace::linalg

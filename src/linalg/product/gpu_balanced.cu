// The product in balanced CSR. A warp takes a tile of 256 items, and its lanes read the entries in turn. If
// rows end in the tile, the products go to shared memory, where as many lanes as can be spared add up each.
#include "linalg/product/balanced.hpp"
#include "linalg/sparse/lanes.cuh"

namespace headrace::linalg {
namespace {

constexpr int threads = 128;
constexpr int lane_items = gpu_tile_items / warp_size;

template <Real T>
__device__ __forceinline__ void load_products(const BalancedView<T>& matrix, const T* __restrict__ x,
                                              Offset begin, int entries, T (&products)[lane_items]) {
  Index columns[lane_items];
#pragma unroll
  for (int item = 0; item < lane_items; ++item) {
    const int entry = item * warp_size + this_lane();
    columns[item] = entry < entries ? __ldcs(matrix.pattern.indices.data() + begin + entry) : -1;
    products[item] = entry >= entries           ? 0
                     : matrix.values == nullptr ? 1
                                                : __ldcs(matrix.values + begin + entry);
  }
#pragma unroll
  for (int item = 0; item < lane_items; ++item) {
    products[item] *= columns[item] >= 0 ? x[columns[item]] : 0;
  }
}

template <Real T>
__global__ void __launch_bounds__(threads)
    tiles_kernel(BalancedView<T> matrix, const T* __restrict__ x, T* __restrict__ y) {
  const std::int64_t tile = warp_in_grid();
  if (tile >= matrix.first_rows.size() - 1) {
    return;
  }
  const Index first_row = matrix.first_rows[tile];
  const int ended = matrix.first_rows[tile + 1] - first_row;
  const Offset begin = tile * gpu_tile_items - first_row;
  const int entries =
      static_cast<int>(std::min<Offset>(gpu_tile_items - ended, matrix.pattern.entries() - begin));
  T products[lane_items];
  load_products(matrix, x, begin, entries, products);

  // The entries after the last row that ends here are the carry.
  const int carried_from =
      ended == 0 ? 0 : static_cast<int>(matrix.pattern.offsets[first_row + ended] - begin);
  T carry = 0;
#pragma unroll
  for (int item = 0; item < lane_items; ++item) {
    carry += item * warp_size + this_lane() >= carried_from ? products[item] : 0;
  }
  carry = add_lanes(carry);
  if (this_lane() == 0) {
    matrix.carries[tile] = carry;
  }
  if (ended == 0) {
    return;
  }

  T* const shared = kernel::shared_memory<T>() + this_warp() * gpu_tile_items;
#pragma unroll
  for (int item = 0; item < lane_items; ++item) {
    shared[item * warp_size + this_lane()] = products[item];
  }
  __syncwarp();
  const int shift = ended > warp_size / 2 ? 0 : __clz(ended - 1) - 27;
  const int part = this_lane() & ((1 << shift) - 1);
  for (int pass = 0; pass < ended; pass += warp_size >> shift) {
    const int row = pass + (this_lane() >> shift);
    T sum = 0;
    if (row < ended) {
      const int from = row == 0 ? 0 : static_cast<int>(matrix.pattern.offsets[first_row + row] - begin);
      const int to = static_cast<int>(matrix.pattern.offsets[first_row + row + 1] - begin);
      for (int entry = from + part; entry < to; entry += 1 << shift) {
        sum += shared[entry];
      }
    }
    sum = add_lanes(sum, 1 << shift);
    if (row < ended && part == 0) {
      y[matrix.rows(first_row + row)] = sum;
    }
  }
}

/// A lane takes a tile, and if a row ends there that began before, adds that row's carries. The whole warp
/// adds those of a long row.
template <Real T>
__global__ void __launch_bounds__(threads) carries_kernel(BalancedView<T> matrix, T* y) {
  constexpr int most_alone = 8;
  const std::int64_t tile = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  const bool ends_row =
      tile < matrix.first_rows.size() - 1 && matrix.first_rows[tile + 1] > matrix.first_rows[tile];
  const Index row = ends_row ? matrix.first_rows[tile] : 0;
  const int before =
      ends_row ? static_cast<int>(tile - (row + matrix.pattern.offsets[row]) / gpu_tile_items) : 0;
  T sum = 0;
  for (int back = 1; back <= before && before <= most_alone; ++back) {
    sum += matrix.carries[tile - back];
  }
  for (unsigned long_rows = __ballot_sync(all_lanes, before > most_alone ? 1 : 0); long_rows != 0;
       long_rows &= long_rows - 1) {
    const int owner = __ffs(static_cast<int>(long_rows)) - 1;
    const int count = __shfl_sync(all_lanes, before, owner);
    T part = 0;
    for (int back = 1 + this_lane(); back <= count; back += warp_size) {
      part += matrix.carries[tile - this_lane() + owner - back];
    }
    part = add_lanes(part);
    sum = this_lane() == owner ? part : sum;
  }
  if (before > 0) {
    y[matrix.rows(row)] += sum;
  }
}

}  // namespace

template <Real T>
void multiply(GpuExecutor& gpu, const BalancedView<T>& matrix, const T* x, T* y) {
  const std::int64_t tiles = matrix.first_rows.size() - 1;
  kernel::launch(gpu, tiles_kernel<T>, a_warp_each(tiles, threads, sizeof(T) * threads * lane_items), matrix,
                 x, y);
  kernel::launch(gpu, carries_kernel<T>, {.blocks = ceil_div(tiles, threads), .threads = threads}, matrix, y);
}

template void multiply(GpuExecutor&, const BalancedView<float>&, const float*, float*);
template void multiply(GpuExecutor&, const BalancedView<double>&, const double*, double*);

}  // namespace headrace::linalg

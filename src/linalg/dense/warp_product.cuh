// A warp's product of two panels in shared memory, and what else the dense kernels share.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "linalg/dense/gpu.hpp"
#include "linalg/sparse/lanes.cuh"
#include "linalg/sparse/pattern.hpp"

namespace headrace::linalg {

/// Added to a panel's rows in shared memory, so that the lanes of a load fall in different banks.
inline constexpr int panel_padding = 4;

/// A warp's square of results, as the tensor cores deal it out: in squares of 8 by 8, a lane has two
/// neighbouring elements of one row.
template <Real T, int Size>
struct WarpSums {
  static constexpr int squares = Size / 8;

  T sums[squares][2 * squares] = {};

  /// Calls `body(row, column, sum)` for this lane's elements.
  template <class Body>
  __device__ __forceinline__ void for_each(const Body& body) {
#pragma unroll
    for (int column = 0; column < 2 * squares; ++column) {
#pragma unroll
      for (int row = 0; row < squares; ++row) {
        body(8 * row + this_lane() / 4, own_column(column), sums[row][column]);
      }
    }
  }

  /// sums += left right'. Both have `Depth` columns, which are `Stride` apart.
  template <int Depth, int Stride>
  __device__ __forceinline__ void add_product(const T* left, const T* right) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<T, double>) {
      const int own = this_lane() % 4 * Stride + this_lane() / 4;
#pragma unroll
      for (int step = 0; step < Depth; step += 4) {
        add_on_tensor_cores(left + step * Stride + own, right + step * Stride + own);
      }
    } else
#endif
    {
#pragma unroll 4
      for (int step = 0; step < Depth; ++step) {
        for_each([&](int row, int column, T& sum) {
          sum += left[step * Stride + row] * right[step * Stride + column];
        });
      }
    }
  }

 private:
  __device__ static int own_column(int column) { return column / 2 * 8 + this_lane() % 4 * 2 + column % 2; }

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  __device__ __forceinline__ void add_on_tensor_cores(const double* left, const double* right) {
    double rows[squares];
    double columns[squares];
#pragma unroll
    for (int square = 0; square < squares; ++square) {
      rows[square] = left[8 * square];
      columns[square] = right[8 * square];
    }
#pragma unroll
    for (int row = 0; row < squares; row += 2) {
#pragma unroll
      for (int column = 0; column < squares; ++column) {
        double* const upper = &sums[row][2 * column];
        double* const lower = &sums[row + 1][2 * column];
#if __CUDA_ARCH__ >= 900
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
            : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
            : "d"(rows[row]), "d"(rows[row + 1]), "d"(columns[column]));
#else
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};"
            "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
            : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
            : "d"(rows[row]), "d"(rows[row + 1]), "d"(columns[column]));
#endif
      }
    }
  }
#endif
};

/// For each job the number of its first block of threads, on the GPU. `total` gets the number of all.
template <class Jobs, class Count>
Buffer<std::int64_t> first_blocks_of(GpuExecutor& gpu, const Jobs& jobs, std::int64_t& total,
                                     const Count& blocks_of) {
  std::vector<std::int64_t> firsts;
  firsts.reserve(jobs.size());
  total = 0;
  for (const auto& job : jobs) {
    firsts.push_back(total);
    total += blocks_of(job);
  }
  return {gpu, view_of(firsts)};
}

struct JobAndBlock {
  std::int64_t job;
  int block;  ///< Among the job's.
};

__device__ inline JobAndBlock find_job(View<const std::int64_t> first_blocks, std::int64_t block) {
  const std::int64_t job = lower_bound(first_blocks.data(), 0, first_blocks.size(), block + 1) - 1;
  return {job, static_cast<int>(block - first_blocks[job])};
}

}  // namespace headrace::linalg

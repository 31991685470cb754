// A thread has a cell, and a warp a patch of 8 by 4, whose searches mostly read the same points in step.
#include "headrace/core/integers.hpp"
#include "headrace/kernel/cuda.cuh"
#include "terrain/grid/cell.hpp"

namespace headrace::terrain {
namespace {

constexpr int block_columns = 8;
constexpr int block_rows = 16;
constexpr int block_threads = block_columns * block_rows;

__global__ void __launch_bounds__(block_threads)
    interpolate_cells(Gridding job, std::int32_t first_row, std::int32_t rows) {
  const unsigned blocks_across = ceil_div(job.lattice.width, block_columns);
  const std::int64_t column =
      std::int64_t{blockIdx.x % blocks_across} * block_columns + threadIdx.x % block_columns;
  const std::int64_t row =
      first_row + std::int64_t{blockIdx.x / blocks_across} * block_rows + threadIdx.x / block_columns;
  if (column < job.lattice.width && row < first_row + rows) {
    const Spot centre = job.centre_of(static_cast<double>(column), static_cast<double>(row));
    job.cells[row * job.lattice.width + column] = value_at(job.index, job.rule, centre);
  }
}

}  // namespace

void interpolate(GpuExecutor& gpu, const Gridding& job, std::int32_t first_row, std::int32_t rows) {
  const std::int64_t blocks =
      std::int64_t{ceil_div(job.lattice.width, block_columns)} * ceil_div(rows, block_rows);
  kernel::launch(gpu, interpolate_cells, {.blocks = blocks, .threads = block_threads}, job, first_row, rows);
}

}  // namespace headrace::terrain

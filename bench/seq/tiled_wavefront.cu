// One launch computes one anti-diagonal of tiles, a warp to a tile. The arithmetic is that of the library's
// 32-bit kernel, and like it a tile skips the floor and the search where its edges rule them out. What
// differs is the tiling: threads idle while each tile fills and drains, and all wait for the end of each
// wave.
#include "seq/tiled_wavefront.hpp"

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/portable.hpp"
#include "seq/align/gpu_tile.cuh"
#include "seq/align/lower_bound.hpp"

namespace headrace::bench {
namespace {

using kernel::all_lanes;
using kernel::warp_size;
using seq::pairwise::Column;
using seq::pairwise::ColumnScores;
using seq::pairwise::Extras;
using seq::pairwise::GapWords;
using seq::pairwise::Rules;
using seq::pairwise::WideLanes;
using seq::pairwise::Word;

struct Wavefront {
  View<const std::uint8_t> query;
  View<const std::uint8_t> target;
  View<const int> pair_scores;
  int letters;
  Rules rules;
  GapWords gaps;
  int tile_columns;
  View<uint2> top;       // Cell and insertion above each column.
  View<uint2> left;      // Cell and deletion left of each row.
  View<Word> corners;    // The cell above and left of each row of tiles' next tile.
  View<uint4> profiles;  // [row of tiles][letter][quad][thread]
  int* best;
};

/// A warp's shared memory.
struct Staged {
  uint4* profile;
  uint4* top;
  uint2* letters;
};

template <int rows, Extras extras>
__device__ __forceinline__ int fill_tile(const Wavefront& wave, const Staged& staged,
                                         Column<WideLanes, rows>& column, Word corner, Word floor) {
  const int thread = static_cast<int>(threadIdx.x);
  const int pairs = wave.tile_columns / 2;
  const GapWords& gaps = wave.gaps;
  Word cells[2] = {};
  Word insertions[2] = {};
  Word best = 0;
  for (int pair = -thread; pair < pairs + warp_size - 1 - thread; ++pair) {
    uint4 above =
        make_uint4(__shfl_up_sync(all_lanes, cells[0], 1), __shfl_up_sync(all_lanes, insertions[0], 1),
                   __shfl_up_sync(all_lanes, cells[1], 1), __shfl_up_sync(all_lanes, insertions[1], 1));
    if (pair < 0 || pair >= pairs) {
      continue;
    }
    if (thread == 0) {
      above = staged.top[pair];
    }
    const uint2 letters = staged.letters[pair];
#pragma unroll
    for (int c = 0; c < 2; ++c) {
      ColumnScores<WideLanes, rows> scores{};
#pragma unroll
      for (int quad = 0; quad < rows / 4; ++quad) {
        scores.add(quad, staged.profile[(c == 0 ? letters.x : letters.y) + quad * warp_size + thread]);
      }
      insertions[c] = c == 0 ? above.y : above.w;
      column.template advance<extras != Extras::none>(scores, gaps, corner, insertions[c], floor, c);
      corner = c == 0 ? above.x : above.z;
      cells[c] = column.cell[rows - 1];
      if constexpr (extras == Extras::search) {
#pragma unroll
        for (int r = 0; r < rows; ++r) {
          best = WideLanes::add_max(column.cell[r], 0 - floor - (r + c) * gaps.extend_step, best);
        }
      }
    }
    floor += 2 * gaps.extend_step;
    if (thread == warp_size - 1) {
      staged.top[pair] = make_uint4(cells[0], insertions[0], cells[1], insertions[1]);
    }
  }
  return static_cast<int>(best);
}

template <int rows>
__global__ void __launch_bounds__(warp_size)
    wave_kernel(const __grid_constant__ Wavefront wave, int first_tile_row, int diagonal) {
  constexpr int letter_quads = rows / 4 * warp_size;
  const Rules& rules = wave.rules;
  const int thread = static_cast<int>(threadIdx.x);
  const std::int64_t tile_row = first_tile_row + blockIdx.x;
  const std::int64_t top_row = tile_row * rows * warp_size;
  const std::int64_t own_row = top_row + std::int64_t{thread} * rows;
  const std::int64_t left_column = (diagonal - tile_row) * wave.tile_columns;
  const int pairs = wave.tile_columns / 2;
  const int profile_quads = (wave.letters + 1) * letter_quads;
  auto* const shared = kernel::shared_memory<uint4>();
  const Staged staged{.profile = shared,
                      .top = shared + profile_quads,
                      .letters = reinterpret_cast<uint2*>(shared + profile_quads + pairs)};
  auto* const top = reinterpret_cast<uint4*>(&wave.top[left_column]);

  int highest = 0;
  int lowest = INT32_MAX;
  const auto plain = [&](Word tilted, std::int64_t row, std::int64_t column) {
    return static_cast<int>(tilted - rules.tilt(row, column));
  };
  const auto letter_at = [&](std::int64_t at) {
    return static_cast<unsigned>(at < wave.target.size() ? wave.target[at] : wave.letters) * letter_quads;
  };
#pragma unroll 4
  for (int quad = thread; quad < profile_quads; quad += warp_size) {
    staged.profile[quad] = wave.profiles[tile_row * profile_quads + quad];
  }
#pragma unroll 4
  for (int pair = thread; pair < pairs; pair += warp_size) {
    const std::int64_t at = left_column + std::int64_t{2} * pair;
    staged.top[pair] = top[pair];
    staged.letters[pair] = make_uint2(letter_at(at), letter_at(at + 1));
    highest = std::max(highest, plain(staged.top[pair].z + rules.gap_open, top_row, at));
  }
  Column<WideLanes, rows> column;
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    const uint2 left = wave.left[own_row + r];
    column.cell[r] = left.x;
    column.deletion[r] = left.y;
    highest = std::max(highest, plain(left.x, own_row + r + 1, left_column));
    lowest = std::min(lowest, plain(left.x, own_row + r + 1, left_column));
  }
  Word corner = __shfl_up_sync(all_lanes, column.cell[rows - 1], 1);
  __syncwarp();
  if (thread == 0) {
    corner = wave.corners[tile_row];
    wave.corners[tile_row] = staged.top[pairs - 1].z;
  }

  const auto floor = static_cast<Word>(rules.tilt(own_row + 1, left_column + 1));
  if (__any_sync(all_lanes, highest + rules.best_pair * wave.tile_columns > *wave.best) != 0) {
    atomicMax(wave.best, fill_tile<rows, Extras::search>(wave, staged, column, corner, floor));
  } else if (__any_sync(all_lanes, lowest < rules.gap_cost(wave.tile_columns)) != 0) {
    fill_tile<rows, Extras::floor>(wave, staged, column, corner, floor);
  } else {
    fill_tile<rows, Extras::none>(wave, staged, column, corner, floor);
  }
  __syncwarp();
  for (int pair = thread; pair < pairs; pair += warp_size) {
    top[pair] = staged.top[pair];
  }
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    wave.left[own_row + r] = make_uint2(column.cell[r], column.deletion[r]);
  }
}

/// The first row and column, and the profiles. Padding scores 0 tilted.
void set_up(GpuExecutor& gpu, const Wavefront& wave, int lane_rows) {
  for (const View<uint2> edge : {wave.top, wave.left}) {
    kernel::for_each(gpu, edge.size(), [edge, wave] HEADRACE_KERNEL(std::int64_t index) {
      const auto zero = static_cast<Word>(wave.rules.tilt(index + 1, 0));
      edge[index] = make_uint2(zero, zero - wave.rules.gap_open);
    });
  }
  const int tile_rows = lane_rows * warp_size;
  kernel::for_each(gpu, wave.left.size(), [wave, lane_rows, tile_rows] HEADRACE_KERNEL(std::int64_t row) {
    const std::int64_t tile_row = row / tile_rows;
    const std::int64_t thread = row % tile_rows / lane_rows;
    const std::int64_t r = row % lane_rows;
    if (row % tile_rows == 0) {
      wave.corners[tile_row] = static_cast<Word>(wave.rules.tilt(row, 0));
    }
    for (int letter = 0; letter <= wave.letters; ++letter) {
      uint4& quad = wave.profiles[(tile_row * (wave.letters + 1) + letter) * (tile_rows / 4) +
                                  r / 4 * warp_size + thread];
      const bool real = row < wave.query.size() && letter < wave.letters;
      reinterpret_cast<int*>(&quad)[r % 4] =
          real ? wave.rules.tilted_pair(wave.pair_scores[wave.query[row] * wave.letters + letter]) : 0;
    }
  });
}

}  // namespace

std::int64_t tiled_wavefront_score(GpuExecutor& gpu, const seq::pairwise::Problem& problem,
                                   WavefrontTile tile) {
  const int tile_rows = tile.lane_rows * warp_size;
  const int down = narrow<int>(ceil_div(problem.rows(), tile_rows));
  const int across = narrow<int>(ceil_div(problem.columns(), tile.columns));
  const std::int64_t profile_quads = std::int64_t{problem.target_letters + 1} * tile_rows / 4;
  const Buffer<std::uint8_t> query(gpu, view_of(problem.query));
  const Buffer<std::uint8_t> target(gpu, view_of(problem.target));
  const Buffer<int> pair_scores(gpu, view_of(problem.pair_scores));
  Buffer<uint2> top(gpu, std::int64_t{across} * tile.columns);
  Buffer<uint2> left(gpu, std::int64_t{down} * tile_rows);
  Buffer<Word> corners(gpu, down);
  Buffer<uint4> profiles(gpu, down * profile_quads);
  const int sure_score = narrow<int>(seq::pairwise::score_lower_bound(problem, {}));
  Buffer<int> best(gpu, {&sure_score, 1});
  const Wavefront wave{.query = query.view(),
                       .target = target.view(),
                       .pair_scores = pair_scores.view(),
                       .letters = problem.target_letters,
                       .rules = problem.rules,
                       .gaps = GapWords::of<WideLanes>(problem.rules),
                       .tile_columns = tile.columns,
                       .top = top.view(),
                       .left = left.view(),
                       .corners = corners.view(),
                       .profiles = profiles.view(),
                       .best = best.data()};
  set_up(gpu, wave, tile.lane_rows);

  const std::size_t shared_bytes =
      profile_quads * sizeof(uint4) + tile.columns / 2 * (sizeof(uint4) + sizeof(uint2));
  for (int diagonal = 0; diagonal < down + across - 1; ++diagonal) {
    const int first = std::max(0, diagonal - across + 1);
    kernel::launch(gpu, tile.lane_rows == 8 ? wave_kernel<8> : wave_kernel<16>,
                   {.blocks = std::min(diagonal + 1, down) - first, .shared_bytes = shared_bytes}, wave,
                   first, diagonal);
  }
  return best.download().front();
}

}  // namespace headrace::bench

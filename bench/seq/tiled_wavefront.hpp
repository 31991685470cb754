// The baseline for the GPU's diamond tiling: rectangular tiles, with a barrier after each wave of them.
#pragma once

#include <cstdint>

#include "headrace/core/executor.hpp"
#include "seq/align/problem.hpp"

namespace headrace::bench {

struct WavefrontTile {
  int lane_rows = 8;  ///< 8 or 16. A tile has 32 times as many rows.
  int columns = 512;  ///< Even.
};

/// The best local score, in 32-bit lanes. Tilted scores must fit them.
std::int64_t tiled_wavefront_score(GpuExecutor& gpu, const seq::pairwise::Problem& problem,
                                   WavefrontTile tile);

}  // namespace headrace::bench

// The arguments of the GPU's sweep kernel.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "headrace/kernel/monitor.hpp"
#include "seq/align/gpu_lanes.cuh"
#include "seq/align/gpu_link.cuh"
#include "seq/align/sweep.hpp"

namespace headrace::seq::pairwise {

/// What all warps of a sweep update.
struct SweepCounters {
  unsigned long long next_task;
  unsigned long long tiles;
  long long best_score;
};

/// With a few more strips than warps, the last few would run alone for a whole row. So warps take strips for
/// one panel of columns at a time. Panels slant as the tiles do, so that none needs a cell of the next.
struct Panels {
  int count = 1;
  int chunks = 0;

  /// The first chunk that a strip may not yet read, if each strip lags by `skew` chunks.
  __device__ int limit(int panel, std::int64_t strip, int skew) const {
    return panel + 1 == count ? INT32_MAX : (panel + 1) * chunks - static_cast<int>(strip) * skew;
  }
};

struct GpuSweep {
  View<const std::uint8_t> query;
  View<const std::uint8_t> target;
  View<const int> pair_scores;
  int target_letters;
  Rules rules;
  GapWords gaps;
  Region region;
  StripPlan plan;
  bool find_end;
  int tiles_per_strip;  ///< What a strip counts for as progress.
  std::int64_t origin;  ///< The column at which the first block's chunk 0 starts.
  ColumnBlocks blocks;
  Panels panels;
  std::int64_t row_length;

  View<TaggedCell> rows;  ///< One shared row for each block.
  View<Link> links;       ///< For each block, the row above each strip and that below the last.
  View<Word> parked;      ///< The state of each strip between panels.
  View<BorderCell> saved;
  View<End> ends;  ///< One a warp.
  SweepCounters* counters;
  kernel::MonitorLink monitor;

  // Only for the kernels with sides. Either may be empty.
  View<const BorderCell> left;  ///< From the top row down.
  View<BorderCell> right;       ///< From the row below it, for whole strips.
};

}  // namespace headrace::seq::pairwise

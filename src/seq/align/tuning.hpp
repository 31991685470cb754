// Sizes that change the speed of an alignment and never its result. Tests and benchmarks vary them.
#pragma once

#include <cstdint>
#include <string_view>

#include "headrace/seq/align.hpp"

namespace headrace::seq::pairwise {

struct Tuning {
  /// Compute in 32 bits even where 16 would do.
  bool wide_lanes = false;

  /// The tallest strip on the CPU: a multiple of 32. At this height its column and profile fill the L1 cache.
  int cpu_strip_rows = 2048;
  /// How many columns a CPU strip advances between looks at its neighbours and its bounds.
  int cpu_tile_columns = 256;

  /// 8 or 16 rows for each band of a GPU strip, or 0 to choose.
  int gpu_lane_rows = 0;
  /// How many warps share a sweep, or 0 to choose.
  int gpu_warps = 0;
  /// In how many panels they take each strip, or 0 to choose.
  int gpu_panels = 0;

  /// The least distance between blocks of columns.
  std::int64_t least_block_step = 16384;

  /// The most rows that one sweep saves for the traceback.
  int saved_rows = 512;
  /// The tallest and widest tile whose cells are all kept: a multiple of 32, up to 512, by any width.
  int leaf_rows = 512;
  int leaf_columns = 4096;

  /// Smaller matrices are not worth a bound.
  std::int64_t prune_from_cells = std::int64_t{1} << 22;
  /// About how many diagonals the first band spans. A GPU takes a wider one at no cost.
  std::int64_t cpu_first_band = 1024;
  std::int64_t gpu_first_band = 65536;

  /// If not 0, ranks share every sweep, however small or narrow, in blocks of about this height.
  std::int64_t split_block_rows = 0;
};

Alignment align(Context& context, std::string_view query, std::string_view target,
                const AlignOptions& options, const Tuning& tuning);

}  // namespace headrace::seq::pairwise

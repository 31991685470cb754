// The last level of the traceback: a few rows, every cell of which can be read.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "seq/align/border.hpp"
#include "seq/align/cpu_strip.hpp"
#include "seq/align/tuning.hpp"

namespace headrace::seq::pairwise {

/// It keeps one tile's cells, and a checkpoint for each tile from which to compute that one again.
class Leaf {
 public:
  Leaf(const Problem& problem, const Tuning& tuning);

  /// Covers the cells from `top`, which must outlive their use, down to a bottom right corner.
  void cover(const Border& top, std::int64_t row, std::int64_t column);

  /// The tilted score of a covered cell.
  std::int64_t score(std::int64_t row, std::int64_t column);

 private:
  void compute_tile(std::int64_t start);

  Rules rules_;
  TileShape shape_;
  std::unique_ptr<CpuStrip> strip_;
  std::vector<CpuStrip::Checkpoint> checkpoints_;
  std::vector<BorderCell> edge_;
  const Border* top_ = nullptr;
  std::int64_t last_column_ = 0;
  std::int64_t tile_start_ = 0;  // The strip holds this column and the tile after it.
};

}  // namespace headrace::seq::pairwise

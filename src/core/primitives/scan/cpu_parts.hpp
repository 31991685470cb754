// The CPU's two passes over a part of a tile: see tiles.hpp.
#pragma once

#include "core/primitives/scan/tiles.hpp"

namespace headrace::primitives {

/// Where each run starts within its part.
template <class Op>
struct alignas(64) RunStarts {
  using Tile = ScanTile<ResultOf<Op>>;

  StateOf<Op> states[Tile::rows * Tile::runs];
};

/// Each works on a whole part. The results must not overlap the values.
template <class Value, class Op>
struct PartPasses {
  /// Returns the part's total.
  StateOf<Op> (*measure)(Scan<Value, Op> scan, const Value* values, RunStarts<Op>& starts);
  void (*finish)(Scan<Value, Op> scan, const Value* values, const RunStarts<Op>& starts,
                 StateOf<Op> before_part, ResultOf<Op>* results);
};

/// Those for this CPU's vectors.
template <class Value, class Op>
PartPasses<Value, Op> part_passes();

}  // namespace headrace::primitives

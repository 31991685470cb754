// One rank's share of a sweep: a strip of columns, which it takes from the top in blocks of rows. Each
// block's right border is the left border of the next rank's block, so the ranks form a pipeline:
//
//     rank 0     rank 1   rank 2
//     [   1   ]  [  2  ]  [   3   ]      (numbers are steps in time)
//     [   2   ]  [  3  ]  [   4   ]
//     [   3   ]  [  4  ]  [   5   ]
//
// A block with no live cell on its borders is skipped. If no good alignment spans many columns, strips
// overlap by that many instead, and need nothing from each other.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "headrace/core/communicator.hpp"
#include "headrace/core/context.hpp"
#include "seq/align/sweep.hpp"

namespace headrace::seq::pairwise {

/// The channels of an alignment's job.
inline constexpr int order_channel = 0;
inline constexpr int border_channel = 1;

/// A sweep from row 0 for the best end.
struct SharedSweep {
  Region region;
  std::int64_t overlap = 0;  ///< 0 for a pipeline.
};

/// What a rank's device can do for a sweep.
struct Ability {
  double speed = 0;            ///< Cells a second.
  std::int64_t busy_rows = 0;  ///< See Sweeper.
  std::int64_t row_step = 0;
  std::int64_t cells_to_keep = 0;
};

/// How a sweep is cut for one rank. All but the columns are the same for all.
struct Cut {
  std::int64_t left = 0;  ///< The last column of the rank before.
  std::int64_t right = 0;
  std::int64_t block_rows = 0;
  std::int64_t keep_every = 0;  ///< Rows, for the traceback: a multiple of `block_rows`, or 0 for none.
  int sweep = 0;                ///< Its number in the job, from 1.
};

struct StripResult {
  End end;
  std::int64_t cells = 0;
};

class RankStrip {
 public:
  /// The context names the ranks.
  RankStrip(Context& context, const Problem& problem, Sweeper& sweeper);

  /// Times samples of the sweep for about so long, or less if it is small.
  Ability measure(const SharedSweep& sweep, double seconds);
  /// All ranks must call it together.
  StripResult run(const SharedSweep& sweep, const Cut& cut);
  /// What paths to a goal can use of the latest run's kept row of this index.
  std::optional<Border> useful_part(std::size_t index, const Goal& goal) const;

 private:
  class Descent;

  double measure_speed(const SharedSweep& sweep, double wanted_seconds);
  double time_sample(const SharedSweep& sweep, std::int64_t rows, std::int64_t columns);
  StripResult run_overlapping(const SharedSweep& sweep, std::int64_t left, std::int64_t right);

  Context& context_;
  Communicator& ranks_;
  const Problem& problem_;
  Sweeper& sweeper_;
  std::vector<std::optional<Border>> kept_;
};

}  // namespace headrace::seq::pairwise

// A search that ranks share. The others get the queries and the options once. A chunk brings its groups of
// targets, as they are scored, and the queries' bars as they stand. Only the best pairs go back.
#pragma once

#include "headrace/kernel/between_ranks.hpp"
#include "seq/search/chunk_worker.hpp"

namespace headrace::seq::scan {

/// All three must outlive it.
kernel::Courier<TargetBatch, ChunkScores> courier_for(const Plan& plan, const kernel::Pace& pace,
                                                      const Bars& bars);

}  // namespace headrace::seq::scan

// One worker's part of a search: from a chunk to the few pairs of it that may be hits.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/kernel/scheduler.hpp"
#include "seq/search/scorer.hpp"
#include "seq/search/standings.hpp"
#include "seq/search/targets.hpp"

namespace headrace::seq::scan {

struct ChunkScores final : kernel::ChunkResult {
  std::int64_t bytes() const override { return std::ssize(pairs) * std::int64_t{sizeof(PairScore)}; }

  /// Of a frame among all the queries' and a target of the batch.
  std::vector<PairScore> pairs;
};

class ChunkWorker {
 public:
  /// All must outlive it.
  ChunkWorker(const Plan& plan, const QuerySet& queries, const Bars& bars, Context& worker);

  ChunkScores score(const TargetBatch& batch, kernel::Chunk& chunk);

 private:
  void score_tile(const TargetBatch& batch, const Tile& tile, std::vector<PairScore>& best);
  void keep_best(const TargetBatch& batch, const Tile& slice, std::span<const PairScore> pairs,
                 std::vector<PairScore>& best) const;

  const Plan* plan_;
  const Bars* bars_;
  bool on_gpu_;
  std::int64_t most_pairs_;
  std::unique_ptr<Scorer> scorer_;
};

}  // namespace headrace::seq::scan

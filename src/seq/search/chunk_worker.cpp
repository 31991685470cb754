#include "seq/search/chunk_worker.hpp"

#include <algorithm>

namespace headrace::seq::scan {
namespace {

// While the bars are low every pair may pass, so no more than this many are scored at once.
std::int64_t most_pairs_for(const ContextOptions& worker) {
  const std::int64_t ample = worker.device.needs_gpu() ? 1 << 22 : 1 << 17;
  const std::int64_t affordable = worker.max_memory / 8 / std::int64_t{sizeof(PairScore)};
  return worker.max_memory > 0 ? std::min(ample, affordable) : ample;
}

// A part of one group leaves a GPU nearly idle. So it leaves the last to the next chunk, and takes the first
// whole: a pair that is scored twice counts once.
kernel::Chunk in_whole_groups(kernel::Chunk& chunk, std::int64_t blocks) {
  constexpr std::int64_t many_groups = 8;
  if (chunk.end - chunk.begin < many_groups * blocks) {
    return chunk;
  }
  chunk.end -= chunk.end % blocks;
  return {.begin = chunk.begin - chunk.begin % blocks, .end = chunk.end};
}

}  // namespace

ChunkWorker::ChunkWorker(const Plan& plan, const QuerySet& queries, const Bars& bars, Context& worker)
    : plan_(&plan),
      bars_(&bars),
      on_gpu_(worker.options().device.needs_gpu()),
      most_pairs_(most_pairs_for(worker.options())),
      scorer_(queries.make_scorer(worker)) {}

ChunkScores ChunkWorker::score(const TargetBatch& batch, kernel::Chunk& chunk) {
  ChunkScores result;
  for (const Tile& tile : batch.tiles(on_gpu_ ? in_whole_groups(chunk, batch.blocks()) : chunk)) {
    score_tile(batch, tile, result.pairs);
  }
  return result;
}

void ChunkWorker::score_tile(const TargetBatch& batch, const Tile& tile, std::vector<PairScore>& best) {
  const std::int64_t targets = tile.end_target - tile.first_target;
  scorer_->load(std::span(batch.letters).subspan(tile.first_target, targets));
  const std::int64_t frames_at_once = std::max<std::int64_t>(most_pairs_ / targets, 1);
  for (Tile slice = tile; slice.first_frame < tile.end_frame; slice.first_frame = slice.end_frame) {
    slice.end_frame = std::min(slice.first_frame + frames_at_once, tile.end_frame);
    const std::vector<PairScore> pairs = scorer_->score(static_cast<std::int32_t>(slice.first_frame),
                                                        bars_->of_frames(slice.first_frame, slice.end_frame));
    keep_best(batch, slice, pairs, best);
  }
}

// What is not among a query's best here cannot be among its best in the database.
void ChunkWorker::keep_best(const TargetBatch& batch, const Tile& slice, std::span<const PairScore> pairs,
                            std::vector<PairScore>& best) const {
  const std::int64_t first_query = slice.first_frame / plan_->frames_per_query;
  const std::int64_t last_query = (slice.end_frame - 1) / plan_->frames_per_query;
  std::vector<TopList> lists(last_query - first_query + 1, TopList(plan_->options.top));
  for (const PairScore& pair : pairs) {
    const auto target = static_cast<std::int32_t>(slice.first_target + pair.target);
    const Candidate candidate{
        .score = pair.score, .origin = batch.origins[target], .frame = pair.query, .target = target};
    if (TopList& list = lists[pair.query / plan_->frames_per_query - first_query]; list.admits(candidate)) {
      list.add(candidate);
    }
  }
  for (TopList& list : lists) {
    for (const Candidate& candidate : list.take()) {
      best.push_back({.query = candidate.frame, .target = candidate.target, .score = candidate.score});
    }
  }
}

}  // namespace headrace::seq::scan

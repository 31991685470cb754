#include "seq/search/ranks.hpp"

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "headrace/kernel/message.hpp"
#include "seq/joint_jobs.hpp"
#include "seq/scoring/matrix_table.hpp"

namespace headrace::seq {
namespace scan {
namespace {

using kernel::Chunk;
using kernel::MessageReader;

/// Calls `visit` with every option but the scoring. It stops compiling when one is added.
template <class Options, class Visit>
auto with_plain_options(Options& options, const Visit& visit) {
  auto& [scoring, top, min_score, max_evalue, translate, genetic_code, strand, score_only] = options;
  return visit(top, min_score, max_evalue, translate, genetic_code, strand, score_only);
}

Message brief_of(const Plan& plan, kernel::Pace pace) {
  // It points into this process, and only rank 0 shows progress.
  pace.phase = {};
  const Scoring& scoring = plan.scoring;
  Message brief = with_plain_options(plan.options, [&](const auto&... options) {
    return kernel::pack(JobKind::search, pace, options..., pack_matrix(scoring.matrix), scoring.gap_open,
                        scoring.gap_extend, scoring.scale, plan.queries.size());
  });
  for (const Record& query : plan.queries) {
    kernel::append(brief, query.letters);
  }
  return brief;
}

SearchOptions read_options(MessageReader& brief) {
  SearchOptions options;
  with_plain_options(options, [&brief](auto&... values) { brief.read(values...); });
  Scoring scoring{.matrix = unpack_matrix(brief.take<Message>())};
  brief.read(scoring.gap_open, scoring.gap_extend, scoring.scale);
  options.scoring = std::move(scoring);
  return options;
}

std::vector<Record> read_queries(MessageReader& brief) {
  std::vector<Record> queries(brief.take<std::size_t>());
  for (Record& query : queries) {
    brief.read(query.letters);
  }
  return queries;
}

std::int64_t first_target_of(const TargetBatch& batch, Chunk chunk) {
  return chunk.begin / batch.blocks() * targets_side_by_side;
}

Message pack_chunk(const TargetBatch& batch, Chunk chunk, const Bars& bars) {
  const std::vector<Tile> tiles = batch.tiles(chunk);
  const std::int64_t first = first_target_of(batch, chunk);
  const std::int64_t count = tiles.back().end_target - first;
  const std::int64_t earlier_items = chunk.begin - chunk.begin % batch.blocks();
  Message message =
      kernel::pack(Chunk{.begin = chunk.begin - earlier_items, .end = chunk.end - earlier_items},
                   std::span(batch.origins).subspan(first, count), tiles.size());
  for (const Tile& tile : tiles) {
    kernel::append(message, tile.first_frame);
    kernel::append(message, bars.of_frames(tile.first_frame, tile.end_frame));
  }
  const std::span<const std::string_view> targets = std::span(batch.letters).subspan(first, count);
  // With room for the labels that follow, the letters are copied only once.
  constexpr std::size_t labels = 64;
  std::size_t bytes = message.size() + labels;
  for (const std::string_view letters : targets) {
    bytes += sizeof(std::uint64_t) + letters.size();
  }
  message.reserve(bytes);
  for (const std::string_view letters : targets) {
    kernel::append(message, letters);
  }
  return message;
}

kernel::Parcel<TargetBatch> unpack_chunk(Message message, const Plan& plan, Bars& bars) {
  auto batch = std::make_shared<TargetBatch>();
  batch->plan = &plan;
  // The targets stay where they arrived.
  batch->translations = std::move(message);
  MessageReader reader(batch->translations);
  Chunk chunk;
  reader.read(chunk, batch->origins);
  for (auto tiles = reader.take<std::size_t>(); tiles > 0; --tiles) {
    auto frame = reader.take<std::int64_t>();
    for (const std::int64_t bar : reader.take<std::vector<std::int64_t>>()) {
      bars.raise(frame++ / plan.frames_per_query, bar);
    }
  }
  while (batch->letters.size() < batch->origins.size()) {
    batch->letters.push_back(reader.take_text());
  }
  batch->sum_groups();
  return {.batch = std::move(batch), .chunk = chunk};
}

ChunkScores unpack_result(const TargetBatch& batch, Chunk sent, const Message& message) {
  ChunkScores scores;
  kernel::unpack(message, scores.pairs);
  for (PairScore& pair : scores.pairs) {
    pair.target += static_cast<std::int32_t>(first_target_of(batch, sent));
  }
  return scores;
}

}  // namespace

kernel::Courier<TargetBatch, ChunkScores> courier_for(const Plan& plan, const kernel::Pace& pace,
                                                      const Bars& bars) {
  return {.brief = [&] { return brief_of(plan, pace); },
          .pack_chunk = [&](const TargetBatch& batch, Chunk chunk) { return pack_chunk(batch, chunk, bars); },
          .unpack_result = unpack_result};
}

}  // namespace scan

void assist_search(Context& context, kernel::MessageReader& brief) {
  using namespace scan;
  const auto pace = brief.take<kernel::Pace>();
  const SearchOptions options = read_options(brief);
  const std::vector<Record> records = read_queries(brief);
  const Plan plan(records, options);
  const QuerySet queries(plan.frame_letters, plan.scoring);
  Bars bars(plan);
  kernel::assist<TargetBatch, ChunkScores>(
      context, pace,
      {.unpack_chunk = [&](Message message) { return unpack_chunk(std::move(message), plan, bars); },
       .make_worker =
           [&](Context& worker) {
             return [scorer = std::make_shared<ChunkWorker>(plan, queries, bars, worker)](
                        const TargetBatch& batch, Chunk& chunk) { return scorer->score(batch, chunk); };
           },
       .pack_result = [](const ChunkScores& scores) { return kernel::pack(scores.pairs); }});
}

}  // namespace headrace::seq

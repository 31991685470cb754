// The driver: stream the database past the queries, keeping each query's best targets, and then align those.
#include "headrace/seq/search.hpp"

#include <algorithm>
#include <atomic>
#include <memory>

#include "headrace/core/stopwatch.hpp"
#include "headrace/kernel/scheduler.hpp"
#include "seq/search/chunk_worker.hpp"
#include "seq/search/hits.hpp"
#include "seq/search/plan.hpp"
#include "seq/search/ranks.hpp"
#include "seq/search/scorer.hpp"
#include "seq/search/standings.hpp"
#include "seq/search/targets.hpp"

namespace headrace::seq {
namespace scan {
namespace {

// The larger a batch, the closer in length are the targets that are scored side by side.
constexpr std::int64_t cpu_batch_letters = std::int64_t{12} << 20;
constexpr std::int64_t gpu_batch_letters = std::int64_t{32} << 20;

std::int64_t batch_letters(const ContextOptions& options, bool with_gpu) {
  // A few batches are in memory at once, each with its headers and tables, and beside the workers' buffers.
  constexpr std::int64_t bytes_per_letter = 16;
  constexpr std::int64_t least = 1 << 12;
  const std::int64_t ample = with_gpu ? gpu_batch_letters : cpu_batch_letters;
  return options.max_memory > 0 ? std::clamp(options.max_memory / bytes_per_letter, least, ample) : ample;
}

// Each of a database's bases is an amino acid of each strand that is translated.
double cells_for(const Plan& plan, std::int64_t database_letters) {
  const int strands = std::max(plan.frames_per_target() / 3, 1);
  return static_cast<double>(plan.query_letters()) * static_cast<double>(database_letters) * strands;
}

kernel::Pace pace_for(const Plan& plan, const RecordSource& database) {
  // A GPU wants tens of thousands of targets at once, unless there are so many queries that those fill it.
  constexpr double least_gpu_cells = 1e11;
  constexpr double ample_gpu_cells = 1e12;
  const std::optional<std::int64_t> letters = database.expected_letters();
  return {
      .phase = "searching",
      .per_unit = cell_cost,
      .total_work = letters ? std::optional(cells_for(plan, *letters)) : std::nullopt,
      .least_gpu_work = std::clamp(cells_for(plan, gpu_batch_letters / 2), least_gpu_cells, ample_gpu_cells)};
}

StreamReport scan_database(Context& context, const Plan& plan, const kernel::Pace& pace, TargetReader& reader,
                           Bars& bars, Standings& standings) {
  const QuerySet queries(plan.frame_letters, plan.scoring);
  std::atomic<bool> with_gpu = context.options().device.needs_gpu();
  const kernel::Stream<TargetBatch, ChunkScores> stream{
      .read =
          [&] {
            std::shared_ptr<const TargetBatch> batch =
                reader.next(batch_letters(context.options(), with_gpu));
            bars.raise_for_database(reader.size().letters);
            return batch;
          },
      .make_worker =
          [&](Context& worker) {
            if (worker.options().device.needs_gpu()) {
              with_gpu = true;
            }
            return
                [scorer = std::make_shared<ChunkWorker>(plan, queries, bars, worker)](
                    const TargetBatch& batch, kernel::Chunk& chunk) { return scorer->score(batch, chunk); };
          },
      .write =
          [&](const TargetBatch& batch, kernel::Chunk /*chunk*/, ChunkScores& scores) {
            standings.add(batch, scores.pairs);
            return true;
          }};
  return kernel::run(context, pace, stream, courier_for(plan, pace, bars));
}

}  // namespace
}  // namespace scan

SearchSummary search(Context& context, std::span<const Record> queries, RecordSource& database,
                     const SearchOptions& options, const HitConsumer& consume) {
  const Stopwatch scan_time;
  const scan::Plan plan(queries, options);
  scan::TargetReader reader(plan, database, context.cpu());
  scan::Bars bars(plan);
  scan::Standings standings(plan, bars);

  SearchSummary summary;
  summary.stream =
      scan::scan_database(context, plan, scan::pace_for(plan, database), reader, bars, standings);
  summary.targets = reader.size().records;
  summary.letters = reader.size().letters;
  summary.cells = scan::cells_for(plan, summary.letters);
  summary.scan_seconds = scan_time.seconds();

  for (scan::HitMaker maker(context, plan, reader.size(), standings); !maker.done();) {
    const Stopwatch align_time;
    const std::vector<Hit> hits = maker.next_hits();
    summary.align_seconds += align_time.seconds();
    summary.hits += std::ssize(hits);
    consume(hits);
  }
  return summary;
}

std::vector<Hit> search(Context& context, std::span<const Record> queries, RecordSource& database,
                        const SearchOptions& options) {
  std::vector<Hit> all;
  search(context, queries, database, options,
         [&all](std::span<const Hit> hits) { all.insert(all.end(), hits.begin(), hits.end()); });
  return all;
}

}  // namespace headrace::seq

#include "headrace/seq/find.hpp"

#include <algorithm>
#include <memory>

#include "headrace/kernel/scheduler.hpp"
#include "seq/find/chunk_worker.hpp"
#include "seq/find/collector.hpp"
#include "seq/find/plan.hpp"
#include "seq/find/text_batch.hpp"

namespace headrace::seq {
namespace {

using finding::Plan;
using finding::Portion;
using finding::TextBatch;

constexpr int batches_ahead = 8;

BatchLimits batch_limits(const Context& context, const Plan& plan) {
  // Small enough to be in the shared cache still when a worker comes to it.
  constexpr std::int64_t usual_letters = std::int64_t{1} << 22;
  const std::int64_t limit = context.options().max_memory;
  const std::int64_t letters =
      limit > 0 ? std::clamp<std::int64_t>(limit / (8 * batches_ahead), 1024, usual_letters) : usual_letters;
  const bool whole_records = plan.format == FindFormat::records;
  return {.letters = letters,
          .records = letters / 64,
          .split_records = !whole_records,
          .keep_qualities = whole_records};
}

kernel::Pace pace_of(const Plan& plan, const RecordSource& records) {
  // Less than this is lost among a GPU's launches and waits.
  constexpr double least_gpu_seconds = 1e-4;
  const Cost cost = plan.probes.cost_per_byte();
  return {.phase = "find",
          .per_unit = cost,
          .total_work = records.expected_letters(),
          .least_gpu_work = least_gpu_seconds / cost.gpu_seconds,
          // Every chunk scans its context again, and starts each pattern's automaton.
          .least_cpu_work = static_cast<double>(4096 + 4 * plan.context()),
          // Staging the text and formatting the matches take the host longer than the scan takes a GPU.
          .workers_per_gpu = 4,
          .batches_ahead = batches_ahead};
}

FindSummary run(Context& context, const Plan& plan, RecordSource& records, const FindOptions& options,
                const std::function<void(const Portion&)>& hand_over) {
  finding::TextReader reader(records, batch_limits(context, plan), plan.context());
  finding::Collector collector(plan, context, hand_over);
  const kernel::Stream<TextBatch, finding::Findings> stream{
      .read = [&] { return reader.next(); },
      .make_worker =
          [&](Context& device) {
            return [worker = std::make_shared<finding::ChunkWorker>(plan, device)](
                       const TextBatch& batch, kernel::Chunk& chunk) { return worker->find(batch, chunk); };
          },
      .write =
          [&](const TextBatch& batch, kernel::Chunk chunk, finding::Findings& findings) {
            collector.add(batch, chunk, findings);
            return true;
          },
      .stop_reading = options.stop_reading};
  const StreamReport report = kernel::run(context, pace_of(plan, records), stream);
  return {.alphabet = plan.alphabet,
          .records = reader.records(),
          .letters = reader.letters(),
          .matches = collector.matches(),
          .matching_records = collector.matching_records(),
          .stream = report};
}

}  // namespace

std::vector<Match> find(Context& context, std::span<const Record> patterns, std::span<const Record> records,
                        const FindOptions& options) {
  RecordList list(records);
  std::vector<Match> all;
  find(context, patterns, list, options,
       [&](std::span<const Match> matches) { all.insert(all.end(), matches.begin(), matches.end()); });
  return all;
}

FindSummary find(Context& context, std::span<const Record> patterns, RecordSource& records,
                 const FindOptions& options, const std::function<void(std::span<const Match>)>& take) {
  PeekedSource source(records);
  const Plan plan(patterns, source.census(), options, std::nullopt);
  return run(context, plan, source, options, [&](const Portion& portion) { take(portion.matches); });
}

FindSummary find(Context& context, std::span<const Record> patterns, RecordSource& records,
                 const FindOptions& options, FindFormat format,
                 const std::function<void(std::string_view)>& write) {
  PeekedSource source(records);
  const Plan plan(patterns, source.census(), options, format);
  write(finding::header_of(format));
  return run(context, plan, source, options, [&](const Portion& portion) { write(portion.text); });
}

}  // namespace headrace::seq

#include "headrace/seq/align_records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "headrace/core/error.hpp"
#include "seq/pairs/read_ahead.hpp"
#include "seq/pairs/record_pairs.hpp"

namespace headrace::seq {
namespace {

using pairs::PairBatch;
using pairs::ReadAhead;
using pairs::Side;

AlignedPairs with_records(const PairBatch& batch, std::int64_t first, const AlignmentBatch& alignments) {
  return {static_cast<const AlignedPairs::Records&>(batch), first, alignments};
}

/// A stream that lacks only its input.
pairs::PairStream stream_into(const PairSink& sink) {
  pairs::PairStream stream;
  if (sink.format) {
    stream.format = [&sink](const PairBatch& batch, std::int64_t first, const AlignmentBatch& alignments,
                            std::string& text) { sink.format(with_records(batch, first, alignments), text); };
  }
  stream.consume = [&sink](const PairBatch& batch, std::int64_t first, const AlignmentBatch& alignments,
                           std::string_view text) {
    sink.consume(with_records(batch, first, alignments), text);
  };
  stream.stop_reading = sink.stop_reading;
  return stream;
}

BatchLimits batch_limits(const Context& context, const PairSink& sink) {
  // Some 20 batches of each source are in memory, with their names and qualities.
  constexpr std::int64_t bytes_per_letter = 256;
  constexpr std::int64_t ample = std::int64_t{1} << 21;
  const std::int64_t memory = context.options().max_memory;
  const std::int64_t letters =
      memory > 0 ? std::clamp<std::int64_t>(memory / bytes_per_letter, 4096, ample) : ample;
  return {.letters = letters, .records = letters / 64, .keep_qualities = sink.keep_qualities};
}

/// Pairs the records of two sources, whose batches need not end together.
class Zipper {
 public:
  Zipper(RecordSource& queries, RecordSource& targets, const BatchLimits& limits, const PairSink& sink)
      : query_source_(queries, limits, sink.stop_reading),
        target_source_(targets, limits, sink.stop_reading) {}

  std::shared_ptr<const PairBatch> next() {
    if (queries_.size() == 0) {
      queries_ = {.side = query_source_.next()};
    }
    if (targets_.size() == 0) {
      targets_ = {.side = target_source_.next()};
    }
    if (!queries_.side || !targets_.side) {
      check_counts();
      return nullptr;
    }
    std::shared_ptr<const PairBatch> batch = pairs::zip(queries_, targets_);
    queries_.first += batch->items();
    targets_.first += batch->items();
    return batch;
  }

  std::optional<double> expected_batches() const {
    const std::optional<std::int64_t> letters = query_source_.expected_letters();
    return pairs::multiple(letters, queries_.side->letters_before(queries_.first));
  }

 private:
  void check_counts() {
    const std::int64_t queries = query_source_.count_all();
    const std::int64_t targets = target_source_.count_all();
    if (queries != targets) {
      throw InputError(fmt::format("the records cannot be paired one to one: {} has {} and {} has {}",
                                   query_source_.name(), queries, target_source_.name(), targets));
    }
  }

  ReadAhead query_source_;
  ReadAhead target_source_;
  pairs::SideFrom queries_;
  pairs::SideFrom targets_;
};

}  // namespace

void align_records(Context& context, const Selection& queries, const Selection& targets, AlignOptions options,
                   const std::function<void(std::span<const RecordAlignment>)>& consume) {
  std::vector<RecordAlignment> results;
  AlignedPair pair;
  const auto unpack = [&](const AlignedPairs& batch, std::string_view /*text*/) {
    results.resize(batch.size());
    for (std::int64_t index = 0; index < batch.size(); ++index) {
      batch.read(index, pair);
      results[index].records = pair.records;
      std::swap(results[index].alignment, pair.alignment);
    }
    consume(results);
  };
  align_records(context, queries, targets, std::move(options), PairSink{.consume = unpack});
}

StreamReport align_records(Context& context, const Selection& queries, const Selection& targets,
                           AlignOptions options, const PairSink& sink) {
  if (!options.scoring) {
    options.scoring = Scoring::default_for(detect_alphabet(queries.census(), targets.census()));
  }
  std::shared_ptr<const PairBatch> all =
      pairs::cross(std::make_shared<Side>(queries), std::make_shared<Side>(targets));
  pairs::PairStream stream = stream_into(sink);
  stream.read = [&all] { return all && all->items() > 0 ? std::exchange(all, nullptr) : nullptr; };
  stream.expected_batches = [] { return 1; };
  return align_stream(context, options, stream);
}

StreamReport align_records(Context& context, RecordSource& queries, const Selection& targets,
                           AlignOptions options, const PairSink& sink) {
  std::optional<PeekedSource> peeked;
  if (!options.scoring) {
    options.scoring =
        Scoring::default_for(detect_alphabet(peeked.emplace(queries).census(), targets.census()));
  }
  const auto all_targets = std::make_shared<Side>(targets);
  ReadAhead source(peeked ? *peeked : queries, batch_limits(context, sink), sink.stop_reading);
  std::int64_t batch_letters = 0;
  pairs::PairStream stream = stream_into(sink);
  stream.read = [&]() -> std::shared_ptr<const PairBatch> {
    const std::shared_ptr<const Side> next = source.next();
    if (!next || all_targets->size() == 0) {
      return nullptr;
    }
    batch_letters = next->total_letters();
    return pairs::cross(next, all_targets);
  };
  stream.expected_batches = [&] { return pairs::multiple(source.expected_letters(), batch_letters); };
  return align_stream(context, options, stream);
}

StreamReport align_zipped(Context& context, RecordSource& queries, RecordSource& targets,
                          AlignOptions options, const PairSink& sink) {
  std::optional<PeekedSource> peeked_queries;
  std::optional<PeekedSource> peeked_targets;
  if (!options.scoring) {
    peeked_queries.emplace(queries);
    peeked_targets.emplace(targets);
    options.scoring =
        Scoring::default_for(detect_alphabet(peeked_queries->census(), peeked_targets->census()));
  }
  Zipper zipper(peeked_queries ? *peeked_queries : queries, peeked_targets ? *peeked_targets : targets,
                batch_limits(context, sink), sink);
  pairs::PairStream stream = stream_into(sink);
  stream.read = [&zipper] { return zipper.next(); };
  stream.expected_batches = [&zipper] { return zipper.expected_batches(); };
  return align_stream(context, options, stream);
}

}  // namespace headrace::seq

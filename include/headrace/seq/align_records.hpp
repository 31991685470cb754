// Aligning two sets of records: all against all, or each with its counterpart.
//
// Results come in order. All against all, that is the first query against each target, then the second.
// Memory does not grow with the number of pairs. Without a scoring in the options, one alphabet is detected
// for all. Short pairs are batched, and a pair that is large beside the rest has all the threads or the whole
// GPU.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "headrace/core/context.hpp"
#include "headrace/core/stream_report.hpp"
#include "headrace/seq/align.hpp"
#include "headrace/seq/align_pairs.hpp"
#include "headrace/seq/batch.hpp"
#include "headrace/seq/record_view.hpp"
#include "headrace/seq/selection.hpp"

namespace headrace::seq {

struct RecordAlignment {
  RecordPair records;
  Alignment alignment;  ///< In the coordinates of the whole records.
};

/// Aligns all against all, and hands the results to `consume` in batches, on the calling thread.
void align_records(Context& context, const Selection& queries, const Selection& targets, AlignOptions options,
                   const std::function<void(std::span<const RecordAlignment>)>& consume);

/// A result with its records.
struct AlignedPair : RecordAlignment {
  RecordView query;
  RecordView target;
};

/// Consecutive results. They and their records last only for the call that is given them.
class AlignedPairs {
 public:
  struct Records;
  AlignedPairs(const Records& records, std::int64_t first, AlignmentBatch alignments)
      : records_(&records), first_(first), alignments_(std::move(alignments)) {}

  std::int64_t size() const { return alignments_.size(); }
  /// In the coordinates of the regions that were aligned.
  const AlignmentBatch& alignments() const { return alignments_; }
  RecordView query(std::int64_t index) const;
  RecordView target(std::int64_t index) const;
  /// Reuses the memory of `pair`.
  void read(std::int64_t index, AlignedPair& pair) const;

 private:
  const Records* records_;
  std::int64_t first_;
  AlignmentBatch alignments_;
};

/// Where a stream of results goes.
struct PairSink {
  /// If given, appends text for `consume`. It runs on many threads at once, and perhaps twice for some pairs.
  std::function<void(const AlignedPairs&, std::string& text)> format{};
  /// Runs on the calling thread.
  std::function<void(const AlignedPairs&, std::string_view text)> consume;
  /// Whether records from a RecordSource keep their qualities.
  bool keep_qualities = false;
  /// Called if the job ends early, to release a source that may wait for long. See Cancellation::child.
  std::function<void()> stop_reading{};
};

/// All against all.
StreamReport align_records(Context& context, const Selection& queries, const Selection& targets,
                           AlignOptions options, const PairSink& sink);

/// All against all, with the queries read as they are needed.
StreamReport align_records(Context& context, RecordSource& queries, const Selection& targets,
                           AlignOptions options, const PairSink& sink);

/// Each query against the target of the same index, both read as they are needed. If one source ends first,
/// it throws an InputError with both counts.
StreamReport align_zipped(Context& context, RecordSource& queries, RecordSource& targets,
                          AlignOptions options, const PairSink& sink);

}  // namespace headrace::seq

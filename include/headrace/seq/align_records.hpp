// Aligning every record of one set against every record of another.
#pragma once

#include <functional>
#include <span>

#include "headrace/core/context.hpp"
#include "headrace/seq/align.hpp"
#include "headrace/seq/selection.hpp"

namespace headrace::seq {

struct RecordAlignment {
  RecordPair records;
  Alignment alignment;  ///< In the coordinates of the whole records.
};

/// Aligns all against all, and hands the results to `consume` in batches, on the calling thread: the first
/// query against each target, then the second. Memory does not grow with the number of pairs. Without a
/// scoring in the options, one alphabet is detected for all of them.
///
/// `auto` chooses by the whole job, and leaves the smallest pairs to the CPU even so. On the CPU, small pairs
/// are spread over the threads, and a large one has them all.
void align_records(Context& context, const Selection& queries, const Selection& targets, AlignOptions options,
                   const std::function<void(std::span<const RecordAlignment>)>& consume);

}  // namespace headrace::seq

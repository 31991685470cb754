// Aligning many pairs at once. Each result is the one that `align` gives for that pair alone.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/core/stream_report.hpp"
#include "headrace/seq/align.hpp"

namespace headrace::seq {

struct SequencePair {
  std::string_view query;
  std::string_view target;
};

/// The alignments of consecutive pairs, in a few flat arrays. Copies share them.
class AlignmentBatch {
 public:
  struct Arrays;
  explicit AlignmentBatch(std::shared_ptr<const Arrays> arrays) : arrays_(std::move(arrays)) {}

  std::int64_t size() const;
  double score(std::int64_t index) const;
  Alignment operator[](std::int64_t index) const;
  /// The same, into an alignment whose memory is reused.
  void read(std::int64_t index, Alignment& alignment) const;

  /// The sum of the alignments' `cells`.
  std::int64_t cells() const;
  /// The cells of their whole matrices, on one strand.
  double matrix_cells() const;

 private:
  std::shared_ptr<const Arrays> arrays_;
};

/// Without a scoring in the options, one alphabet is detected for all the pairs, from the first few thousand.
/// Short pairs are batched. A pair that is large beside the rest has all the threads or the whole GPU.
std::vector<Alignment> align_pairs(Context& context, std::span<const SequencePair> pairs,
                                   const AlignOptions& options = {});

/// The same for millions of pairs, with nothing allocated for each. `consume` takes the index of a batch's
/// first pair and its alignments, in order and on the calling thread.
StreamReport align_pairs(Context& context, std::span<const SequencePair> pairs, const AlignOptions& options,
                         const std::function<void(std::int64_t, const AlignmentBatch&)>& consume);

}  // namespace headrace::seq

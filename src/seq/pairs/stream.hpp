// Runs pairs, from wherever they come, on the scheduler.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "headrace/kernel/scheduler.hpp"
#include "seq/pairs/results.hpp"

namespace headrace::seq::pairs {

/// The work of some pairs. It is at least their letters, so a limit on a chunk's work limits its memory.
inline double work_of(double pairs, double letters, double cells) {
  return 100 * pairs + letters + cells / 128;
}

inline double work_of(const SequencePair& pair) {
  return work_of(1, static_cast<double>(std::ssize(pair.query) + std::ssize(pair.target)), cells_of(pair));
}

class PairBatch : public kernel::Batch {
 public:
  virtual SequencePair pair(std::int64_t item) const = 0;
  /// For an error.
  virtual std::string describe(std::int64_t item) const = 0;
};

struct PairStream {
  /// The next batch, which is not empty, or null at the end and ever after.
  std::function<std::shared_ptr<const PairBatch>()> read;
  /// How many times larger than its first batch the whole input is, if that is roughly known. Asked once that
  /// has been read.
  std::function<std::optional<double>()> expected_batches;
  /// As in PairSink. The number is the batch's item to which the first alignment belongs.
  std::function<void(const PairBatch&, std::int64_t, const AlignmentBatch&, std::string&)> format{};
  std::function<void(const PairBatch&, std::int64_t, const AlignmentBatch&, std::string_view)> consume;
  std::function<void()> stop_reading{};
};

/// The options must have a scoring.
StreamReport align_stream(Context& context, const AlignOptions& options, const PairStream& stream);

}  // namespace headrace::seq::pairs

#include "seq/pairs/read_ahead.hpp"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

namespace headrace::seq::pairs {

/// Batches that have been written. Filling fresh memory would cost a third of the time that parsing takes.
struct ReadAhead::Spares : std::enable_shared_from_this<Spares> {
  /// It comes back here when its last user lets go.
  std::shared_ptr<RecordBatch> take() {
    auto batch = std::make_unique<RecordBatch>();
    if (const std::scoped_lock lock(mutex); !batches.empty()) {
      *batch = std::move(batches.back());
      batches.pop_back();
    }
    return {batch.release(), [spares = shared_from_this()](RecordBatch* used) {
              const std::unique_ptr<RecordBatch> owner(used);
              const std::scoped_lock lock(spares->mutex);
              spares->batches.push_back(std::move(*used));
            }};
  }

  std::mutex mutex;
  std::vector<RecordBatch> batches;
};

ReadAhead::ReadAhead(RecordSource& source, const BatchLimits& limits, std::function<void()> stop_reading)
    : source_(source),
      limits_(limits),
      stop_reading_(std::move(stop_reading)),
      name_(source.name()),
      expected_letters_(source.expected_letters()),
      spares_(std::make_shared<Spares>()) {
  start_next();
}

ReadAhead::~ReadAhead() {
  if (coming_.valid() && stop_reading_) {
    stop_reading_();
  }
}

void ReadAhead::start_next() {
  coming_ = std::async(std::launch::async, [this]() -> std::shared_ptr<const Side> {
    const std::shared_ptr<RecordBatch> batch = spares_->take();
    return source_.next_batch(*batch, limits_) ? std::make_shared<Side>(batch) : nullptr;
  });
}

std::shared_ptr<const Side> ReadAhead::next() {
  std::shared_ptr<const Side> side = coming_.valid() ? coming_.get() : nullptr;
  if (side) {
    records_ += side->size();
    start_next();
  }
  return side;
}

std::int64_t ReadAhead::count_all() {
  while (next()) {
  }
  return records_;
}

std::optional<double> multiple(std::optional<std::int64_t> whole, std::int64_t part) {
  if (!whole || part == 0) {
    return std::nullopt;
  }
  return std::max(static_cast<double>(*whole) / static_cast<double>(part), 1.0);
}

}  // namespace headrace::seq::pairs

#include "seq/pairs/read_ahead.hpp"

#include <algorithm>
#include <utility>

namespace headrace::seq::pairs {

ReadAhead::ReadAhead(RecordSource& source, const BatchLimits& limits, std::function<void()> stop_reading)
    : source_(source),
      limits_(limits),
      stop_reading_(std::move(stop_reading)),
      name_(source.name()),
      expected_letters_(source.expected_letters()) {
  start_next();
}

ReadAhead::~ReadAhead() {
  if (coming_.valid() && stop_reading_) {
    stop_reading_();
  }
}

void ReadAhead::start_next() {
  coming_ = std::async(std::launch::async, [this]() -> std::shared_ptr<const Side> {
    const std::shared_ptr<RecordBatch> batch = batches_.take();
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

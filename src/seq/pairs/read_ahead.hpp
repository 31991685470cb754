#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include "seq/pairs/record_pairs.hpp"
#include "seq/recycler.hpp"

namespace headrace::seq::pairs {

/// Reads a source one batch ahead, on a thread of its own, so that two sources are parsed side by side.
class ReadAhead {
 public:
  /// The source must outlive it. `stop_reading` is as in PairSink.
  ReadAhead(RecordSource& source, const BatchLimits& limits, std::function<void()> stop_reading);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  /// Null at the end and ever after.
  std::shared_ptr<const Side> next();
  /// Reads to the end, and returns how many records there were in all.
  std::int64_t count_all();

  const std::string& name() const { return name_; }
  std::optional<std::int64_t> expected_letters() const { return expected_letters_; }

 private:
  void start_next();

  RecordSource& source_;
  BatchLimits limits_;
  std::function<void()> stop_reading_;
  std::string name_;
  std::optional<std::int64_t> expected_letters_;
  std::int64_t records_ = 0;
  Recycler<RecordBatch> batches_;
  std::future<std::shared_ptr<const Side>> coming_;
};

/// How many times the part goes into the whole, if that is known. At least once.
std::optional<double> multiple(std::optional<std::int64_t> whole, std::int64_t part);

}  // namespace headrace::seq::pairs

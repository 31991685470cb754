// The records as the workers get them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "headrace/kernel/scheduler.hpp"
#include "headrace/seq/batch.hpp"
#include "seq/recycler.hpp"

namespace headrace::seq::finding {

/// Item i stands for the matches that end just before byte i of the text. So a match's item comes after it,
/// and is in the next batch if the record is cut there: whoever judges an end can see the next.
struct TextBatch final : kernel::Batch {
  std::int64_t items() const override { return std::ssize(records.text) - (records.unfinished ? 1 : 0); }
  double work_before(std::int64_t item) const override { return static_cast<double>(item); }

  /// An index into `records`.
  std::int64_t record_of(std::int64_t item) const {
    return std::ranges::upper_bound(records.starts, item) - records.starts.begin() - 1;
  }

  RecordBatch records;
  std::string before;  ///< The last letters that the first record had in earlier batches.
};

class TextReader {
 public:
  /// The source must outlive it. `context` is the most that `before` holds.
  TextReader(RecordSource& source, const BatchLimits& limits, std::int64_t context)
      : source_(&source), limits_(limits), context_(context) {}

  /// Null at the end.
  std::shared_ptr<const TextBatch> next();

  std::int64_t records() const { return records_; }
  std::int64_t letters() const { return letters_; }

 private:
  RecordSource* source_;
  BatchLimits limits_;
  std::int64_t context_;
  Recycler<TextBatch> batches_;
  std::string before_;
  std::int64_t records_ = 0;
  std::int64_t letters_ = 0;
};

}  // namespace headrace::seq::finding

// Batches of pairs that are made of records.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "headrace/seq/align_records.hpp"
#include "seq/pairs/stream.hpp"

namespace headrace::seq {
namespace pairs {

/// The queries or the targets of a batch: a selection, or a batch of whole records.
class Side {
 public:
  /// The selection must outlive it.
  explicit Side(const Selection& selection);
  explicit Side(std::shared_ptr<const RecordBatch> batch);

  std::int64_t size() const { return std::ssize(letters_before_) - 1; }
  std::int64_t letters_before(std::int64_t index) const { return letters_before_[index]; }
  std::int64_t total_letters() const { return letters_before_.back(); }

  /// Its record is counted from the start of the source.
  Region region(std::int64_t index) const;
  std::string_view letters(std::int64_t index) const;
  RecordView record(std::int64_t index) const;

 private:
  const Selection* selection_ = nullptr;
  std::shared_ptr<const RecordBatch> batch_;
  std::vector<std::int64_t> letters_before_{0};
};

/// A side from one of its sequences on.
struct SideFrom {
  std::shared_ptr<const Side> side;
  std::int64_t first = 0;

  std::int64_t size() const { return side ? side->size() - first : 0; }
};

}  // namespace pairs

struct AlignedPairs::Records : pairs::PairBatch {
  struct Indices {
    std::int64_t query = 0;
    std::int64_t target = 0;
  };

  virtual Indices indices(std::int64_t item) const = 0;
  SequencePair pair(std::int64_t item) const final;
  std::string describe(std::int64_t item) const final;

  std::shared_ptr<const pairs::Side> queries;
  std::shared_ptr<const pairs::Side> targets;
};

namespace pairs {

/// Every query with every target.
std::shared_ptr<const AlignedPairs::Records> cross(std::shared_ptr<const Side> queries,
                                                   std::shared_ptr<const Side> targets);
/// Each query with the target in its place, until either side ends.
std::shared_ptr<const AlignedPairs::Records> zip(const SideFrom& queries, const SideFrom& targets);

}  // namespace pairs
}  // namespace headrace::seq

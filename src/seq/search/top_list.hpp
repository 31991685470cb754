#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "seq/search/targets.hpp"

namespace headrace::seq::scan {

/// What a hit needs of its target once the batch is gone.
struct KeptTarget {
  std::string header;
  std::string letters;
  std::int64_t record_length = 0;  ///< Unless the record is among DatabaseSize's cut ones.
};

/// A frame of a query against a target.
struct Candidate {
  std::int64_t score = 0;
  TargetOrigin origin;
  std::int32_t frame = 0;   ///< Among those of all queries.
  std::int32_t target = 0;  ///< In its batch.
  std::shared_ptr<const KeptTarget> kept{};
};

/// One query's best candidates, one to a record. The outcome does not depend on the order in which they come,
/// or on whether some come twice.
class TopList {
 public:
  explicit TopList(std::int64_t size) : size_(size) {}

  /// False if it cannot be among the best.
  bool admits(const Candidate& candidate) const;
  void add(Candidate candidate);

  /// No lower score can be among the best. An equal one can, if its record comes earlier.
  std::int64_t bar() const { return full_ ? candidates_[size_ - 1].score : 0; }

  /// Best first. Leaves the list empty.
  std::vector<Candidate> take();

 private:
  void trim();

  std::int64_t size_;
  // The first `trimmed_` are sorted and of different records. Newer ones gather after them.
  std::vector<Candidate> candidates_;
  std::int64_t trimmed_ = 0;
  bool full_ = false;
};

}  // namespace headrace::seq::scan

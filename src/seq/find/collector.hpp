#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "seq/find/chunk_worker.hpp"
#include "seq/find/match_spool.hpp"

namespace headrace::seq::finding {

/// Takes the chunks' findings in order, settles the records that lie in several, and hands the matches over.
class Collector {
 public:
  /// The plan must outlive it.
  Collector(const Plan& plan, const Context& context, std::function<void(const Portion&)> hand_over);

  void add(const TextBatch& batch, kernel::Chunk chunk, const Findings& findings);

  std::int64_t matches() const { return matches_; }
  std::int64_t matching_records() const { return matching_records_; }

 private:
  void hold(std::span<const Match> candidates);
  void settle(const RecordBatch& batch);
  void hand_over(const Portion& portion);

  const Plan* plan_;
  Cancellation cancellation_;
  std::function<void(const Portion&)> hand_over_;
  MatchSpool held_;  // The candidates of the record that is not finished.
  LeastDistances least_;
  std::int64_t matches_ = 0;
  std::int64_t matching_records_ = 0;
  std::int64_t last_record_ = -1;
};

}  // namespace headrace::seq::finding

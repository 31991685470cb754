// The best candidates of every query so far, and the bars that they set.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "seq/search/plan.hpp"
#include "seq/search/scorer.hpp"
#include "seq/search/targets.hpp"
#include "seq/search/top_list.hpp"

namespace headrace::seq::scan {

/// The score that a pair needs to be worth reporting to the Standings. Bars only rise, and a stale one costs
/// only time, so any thread may use them at any moment.
class Bars {
 public:
  explicit Bars(const Plan& plan);

  void raise(std::int64_t query, std::int64_t bar);
  /// To what the E-value limit asks in a database of at least that size. For one thread at a time.
  void raise_for_database(std::int64_t letters);

  /// One for each of these frames.
  std::vector<std::int64_t> of_frames(std::int64_t first, std::int64_t end) const;

 private:
  const Plan* plan_;
  std::vector<std::atomic<std::int64_t>> bars_;
  std::int64_t database_letters_ = 0;
};

class Standings {
 public:
  /// Both must outlive it.
  Standings(const Plan& plan, Bars& bars);

  /// Takes pairs of a frame and a target of the batch, and copies what it needs of those that are among the
  /// best.
  void add(const TargetBatch& batch, std::span<const PairScore> pairs);

  /// Best first.
  std::vector<Candidate> take(std::int64_t query) { return lists_[query].take(); }

 private:
  const Plan* plan_;
  Bars* bars_;
  std::vector<TopList> lists_;
  // Queries share the copy of a target of the current batch.
  std::int64_t batch_number_ = 0;
  std::unordered_map<std::int32_t, std::weak_ptr<const KeptTarget>> kept_;
};

}  // namespace headrace::seq::scan

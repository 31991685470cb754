// From the best candidates to hits with statistics and alignments.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/seq/search.hpp"
#include "seq/search/plan.hpp"
#include "seq/search/standings.hpp"
#include "seq/search/targets.hpp"

namespace headrace::seq::scan {

/// Empties the standings, a few queries at a time.
class HitMaker {
 public:
  /// All must outlive it.
  HitMaker(Context& context, const Plan& plan, const DatabaseSize& database, Standings& standings);

  bool done() const { return next_query_ == std::ssize(plan_->queries); }
  std::vector<Hit> next_hits();

 private:
  Hit make_hit(std::int64_t query, const Candidate& candidate) const;
  void align_all(std::span<const Candidate> candidates, std::span<Hit> hits, double progress_before) const;
  void add_alignment(Context& context, const Candidate& candidate, Hit& hit) const;

  Context* context_;
  const Plan* plan_;
  const DatabaseSize* database_;
  Standings* standings_;
  std::int64_t next_query_ = 0;
};

}  // namespace headrace::seq::scan

#include "seq/search/standings.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

namespace headrace::seq::scan {
namespace {

std::shared_ptr<const KeptTarget> keep(const TargetBatch& batch, std::int32_t target, bool with_letters) {
  const std::int64_t record = batch.origins[target].record - batch.records.first_record;
  return std::make_shared<const KeptTarget>(
      KeptTarget{.header = std::string(batch.records.header(record)),
                 .letters = with_letters ? std::string(batch.letters[target]) : "",
                 .record_length = batch.records.length(record)});
}

}  // namespace

Bars::Bars(const Plan& plan) : plan_(&plan), bars_(plan.queries.size()) {}

void Bars::raise(std::int64_t query, std::int64_t bar) {
  std::int64_t old = bars_[query].load(std::memory_order_relaxed);
  while (old < bar && !bars_[query].compare_exchange_weak(old, bar, std::memory_order_relaxed)) {
  }
}

// What is dropped so could not have been reported, nor have pushed out a candidate that can: those score
// more.
void Bars::raise_for_database(std::int64_t letters) {
  const double most = plan_->options.max_evalue;
  if (!plan_->statistics || std::isinf(most) || letters < 2 * database_letters_) {
    return;
  }
  database_letters_ = letters;
  std::unordered_map<std::int64_t, std::int64_t> bar_of_length;
  for (std::int64_t query = 0; query < std::ssize(bars_); ++query) {
    // A query's last frame is its shortest, and so has the lowest bar.
    const std::int64_t length = std::ssize(plan_->frame_letters[(query + 1) * plan_->frames_per_query - 1]);
    const auto [place, is_new] = bar_of_length.try_emplace(length);
    if (is_new) {
      place->second =
          plan_->statistics->least_useful_score(most, length, plan_->scored_target_length(letters));
    }
    raise(query, place->second);
  }
}

std::vector<std::int64_t> Bars::of_frames(std::int64_t first, std::int64_t end) const {
  std::vector<std::int64_t> bars;
  bars.reserve(end - first);
  for (std::int64_t frame = first; frame < end; ++frame) {
    bars.push_back(
        std::max(plan_->least_score, bars_[frame / plan_->frames_per_query].load(std::memory_order_relaxed)));
  }
  return bars;
}

Standings::Standings(const Plan& plan, Bars& bars)
    : plan_(&plan), bars_(&bars), lists_(plan.queries.size(), TopList(plan.options.top)) {}

void Standings::add(const TargetBatch& batch, std::span<const PairScore> pairs) {
  if (batch.number != batch_number_) {
    batch_number_ = batch.number;
    kept_.clear();
  }
  for (const PairScore& pair : pairs) {
    const std::int64_t query = pair.query / plan_->frames_per_query;
    TopList& list = lists_[query];
    Candidate candidate{.score = pair.score,
                        .origin = batch.origins[pair.target],
                        .frame = pair.query,
                        .target = pair.target};
    if (!list.admits(candidate)) {
      continue;
    }
    std::weak_ptr<const KeptTarget>& copy = kept_[pair.target];
    candidate.kept = copy.lock();
    if (!candidate.kept) {
      copy = candidate.kept = keep(batch, pair.target, !plan_->options.score_only);
    }
    list.add(std::move(candidate));
    bars_->raise(query, list.bar());
  }
}

}  // namespace headrace::seq::scan

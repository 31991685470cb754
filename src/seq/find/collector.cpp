#include "seq/find/collector.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace headrace::seq::finding {
namespace {

std::size_t most_held(const Context& context) {
  constexpr std::int64_t ample = std::int64_t{1} << 18;
  const std::int64_t limit = context.options().max_memory;
  return limit > 0 ? std::clamp<std::int64_t>(limit / 1024, 1, ample) : ample;
}

}  // namespace

Collector::Collector(const Plan& plan, const Context& context, std::function<void(const Portion&)> hand_over)
    : plan_(&plan),
      cancellation_(context.options().cancellation),
      hand_over_(std::move(hand_over)),
      held_(most_held(context)),
      least_(plan.best_only ? plan.patterns.size() : 0) {}

void Collector::add(const TextBatch& batch, kernel::Chunk chunk, const Findings& findings) {
  const auto ends_here = [&](std::int64_t item) {
    return batch.records.starts[batch.record_of(item) + 1] <= chunk.end;
  };
  hold(findings.of_first_record);
  if (ends_here(chunk.begin)) {
    settle(batch.records);
  }
  hand_over(findings.settled);
  hold(findings.of_last_record);
  if (ends_here(chunk.end - 1)) {
    settle(batch.records);
  }
}

void Collector::hold(std::span<const Match> candidates) {
  for (const Match& match : candidates) {
    if (plan_->best_only) {
      least_.note(match);
    }
    if (plan_->best_only ? least_.is_least(match) : held_.empty()) {
      held_.add(match);
    }
  }
}

void Collector::settle(const RecordBatch& batch) {
  held_.drain([&](std::vector<Match>& candidates) {
    cancellation_.throw_if_requested();
    std::erase_if(candidates,
                  [this](const Match& match) { return plan_->best_only && !least_.is_least(match); });
    hand_over(make_portion(*plan_, batch, candidates));
  });
  least_.forget();
}

void Collector::hand_over(const Portion& portion) {
  if (portion.count == 0) {
    return;
  }
  matches_ += portion.count;
  matching_records_ += portion.records - (portion.first_record == last_record_ ? 1 : 0);
  last_record_ = portion.last_record;
  hand_over_(portion);
}

}  // namespace headrace::seq::finding

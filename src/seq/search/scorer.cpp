// Nearly all pairs go to the device's kernel. Those that overflow it, or would leave it nearly idle, go to
// `align`.
#include "seq/search/scorer.hpp"

#include "headrace/core/integers.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "headrace/seq/align.hpp"
#include "seq/search/scan/kernel.hpp"

namespace headrace::seq::scan {
namespace {

/// A kernel crosses a target a column at a time, and cannot be stopped on the way. This takes it a third of a
/// second.
constexpr std::int64_t longest_target = 1 << 20;

class AnyScorer final : public Scorer {
 public:
  AnyScorer(Context& worker, const Tables& tables)
      : worker_(worker), tables_(tables), kernel_(kernel::dispatch(worker.choose({}), [&](auto& device) {
          return make_kernel(device, tables, worker.options().cancellation);
        })) {}

  void load(std::span<const std::string_view> targets) override {
    narrow<std::int32_t>(targets.size(), "the number of targets");
    targets_.assign(targets.begin(), targets.end());
    too_long_ = 0;
    while (too_long_ < std::ssize(targets) && std::ssize(targets[too_long_]) > longest_target) {
      ++too_long_;
    }
    kernel_->load(std::span(targets_).subspan(too_long_));
  }

  std::vector<PairScore> score(std::int32_t first_query, std::span<const std::int64_t> bars) override {
    std::vector<Wanted> queries;
    for (const std::int64_t bar : bars) {
      queries.push_back({.query = first_query + static_cast<std::int32_t>(queries.size()), .bar = bar});
    }
    std::vector<PairScore> pairs = kernel_->score(queries);
    for (PairScore& pair : pairs) {
      pair.target += too_long_;
    }
    for (std::int32_t target = 0; target < too_long_; ++target) {
      for (const Wanted& wanted : queries) {
        pairs.push_back({.query = wanted.query, .target = target, .score = left_to_align});
      }
    }
    for (PairScore& pair : pairs) {
      pair.score = pair.score == left_to_align ? align_alone(pair) : pair.score;
    }
    std::erase_if(pairs, [&](const PairScore& pair) { return pair.score < bars[pair.query - first_query]; });
    return pairs;
  }

 private:
  std::int64_t align_alone(const PairScore& pair) {
    const AlignOptions options{.scoring = tables_.scoring, .score_only = true};
    return static_cast<std::int64_t>(
        align(worker_, tables_.query(pair.query), targets_[pair.target], options).score);
  }

  Context& worker_;
  const Tables& tables_;
  std::unique_ptr<Kernel> kernel_;
  std::vector<std::string_view> targets_;
  std::int32_t too_long_ = 0;
};

}  // namespace

QuerySet::QuerySet(std::span<const std::string_view> queries, const Scoring& scoring)
    : tables_(std::make_unique<Tables>(queries, scoring)) {}

QuerySet::~QuerySet() = default;

std::unique_ptr<Scorer> QuerySet::make_scorer(Context& worker) const {
  return std::make_unique<AnyScorer>(worker, *tables_);
}

}  // namespace headrace::seq::scan

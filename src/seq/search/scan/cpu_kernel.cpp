// Fills the CPU's lanes: all pairs go through the narrowest, and those that overflow through the next wider.
#include <algorithm>
#include <numeric>
#include <utility>

#include "seq/search/scan/cpu_lanes.hpp"
#include "seq/search/scan/kernel.hpp"

namespace headrace::seq::scan {
namespace {

// In the time of one vector of cells, `align` computes this many cells, and a call of it costs this many.
constexpr std::int64_t aligned_cells_per_vector = 16;
constexpr std::int64_t cells_per_call = 100'000;

class CpuKernel final : public Kernel {
 public:
  CpuKernel(CpuExecutor& cpu, const Tables& tables, const Cancellation& cancellation) : tables_(tables) {
    for (const int lane_bytes : {1, 2, 4}) {
      if (std::unique_ptr<CpuLanes> lanes = make_cpu_lanes(lane_bytes, cpu, tables, cancellation)) {
        widths_.push_back(std::move(lanes));
      }
    }
  }

  void load(std::span<const std::string_view> targets) override { targets_ = targets; }

  std::vector<PairScore> score(std::span<const Wanted> queries) override {
    std::vector<std::int32_t> all(targets_.size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<PairScore> pairs;
    score_from_width(0, queries, all, pairs);
    return pairs;
  }

 private:
  void score_from_width(std::size_t width, std::span<const Wanted> queries,
                        std::span<const std::int32_t> targets, std::vector<PairScore>& pairs) {
    if (width == widths_.size()) {
      leave_to_align(queries, targets, pairs);
      return;
    }
    CpuLanes& lanes = *widths_[width];
    std::vector<std::vector<std::int32_t>> overflowed(queries.size());
    while (!targets.empty()) {
      const std::span<const std::int32_t> group =
          targets.first(std::min<std::size_t>(lanes.lanes(), targets.size()));
      const std::size_t outliers = count_outliers(queries, group);
      if (outliers > 0) {
        leave_to_align(queries, targets.first(outliers), pairs);
      } else {
        score_group(lanes, queries, group, pairs, overflowed);
      }
      targets = targets.subspan(outliers > 0 ? outliers : group.size());
    }
    for (std::size_t index = 0; index < queries.size(); ++index) {
      if (!overflowed[index].empty()) {
        score_from_width(width + 1, queries.subspan(index, 1), overflowed[index], pairs);
      }
    }
  }

  /// How many of a group's first targets are best aligned one at a time, because the rest are short or few.
  std::size_t count_outliers(std::span<const Wanted> queries, std::span<const std::int32_t> group) const {
    std::int64_t rows = 0;
    for (const Wanted& wanted : queries) {
      rows += tables_.length(wanted.query);
    }
    std::size_t best_count = 0;
    double best_cost = 0;
    double aligned = 0;
    for (std::size_t count = 0; count <= group.size(); ++count) {
      const double cells =
          count < group.size() ? static_cast<double>(rows) * targets_[group[count]].size() : 0;
      const double cost = aligned + cells * aligned_cells_per_vector;
      if (count == 0 || cost < best_cost) {
        best_count = count;
        best_cost = cost;
      }
      aligned += cells + static_cast<double>(cells_per_call * std::ssize(queries));
    }
    return best_count;
  }

  void score_group(CpuLanes& lanes, std::span<const Wanted> queries, std::span<const std::int32_t> group,
                   std::vector<PairScore>& pairs, std::vector<std::vector<std::int32_t>>& overflowed) const {
    std::vector<std::string_view> letters;
    letters.reserve(group.size());
    for (const std::int32_t target : group) {
      letters.push_back(targets_[target]);
    }
    lanes.load(letters);
    const std::int64_t highest = lanes.highest_score();
    for (std::size_t index = 0; index < queries.size(); ++index) {
      const std::span<const std::int64_t> scores = lanes.score(queries[index].query, queries[index].bar);
      for (std::size_t lane = 0; lane < group.size(); ++lane) {
        if (scores[lane] > highest) {
          overflowed[index].push_back(group[lane]);
        } else if (scores[lane] >= queries[index].bar) {
          pairs.push_back({.query = queries[index].query, .target = group[lane], .score = scores[lane]});
        }
      }
    }
  }

  static void leave_to_align(std::span<const Wanted> queries, std::span<const std::int32_t> targets,
                             std::vector<PairScore>& pairs) {
    for (const Wanted& wanted : queries) {
      for (const std::int32_t target : targets) {
        pairs.push_back({.query = wanted.query, .target = target, .score = left_to_align});
      }
    }
  }

  const Tables& tables_;
  std::vector<std::unique_ptr<CpuLanes>> widths_;
  std::span<const std::string_view> targets_;
};

}  // namespace

std::unique_ptr<Kernel> make_kernel(CpuExecutor& cpu, const Tables& tables,
                                    const Cancellation& cancellation) {
  return std::make_unique<CpuKernel>(cpu, tables, cancellation);
}

}  // namespace headrace::seq::scan

// Three ways to score a pair. Nearly all go to the device's kernel as they are. A long target is cut into
// pieces that overlap by more than any alignment can span, so that it fills the lanes by itself. The rest,
// which are long on both sides or overflow, go to `align` one at a time.
#include "seq/search/scorer.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "headrace/core/integers.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "headrace/seq/align.hpp"
#include "seq/search/scan/kernel.hpp"

namespace headrace::seq::scan {
namespace {

/// A query whose alignments can span more would make the pieces too long.
constexpr std::int64_t most_overlap = 1 << 14;
/// From this length on, a target is worth a call of `align` with such a query.
constexpr std::int64_t long_target = 1 << 17;

/// Some of the loaded targets or pieces of them, and the kernel that scores them.
struct Share {
  std::unique_ptr<Kernel> kernel;
  std::vector<std::string_view> letters{};
  std::vector<std::int32_t> targets{};

  void add(std::string_view part, std::int32_t target) {
    letters.push_back(part);
    targets.push_back(target);
  }

  void clear() {
    letters.clear();
    targets.clear();
  }
};

/// Leaves the best score of each pair.
void merge_pieces(std::vector<PairScore>& pairs) {
  std::ranges::sort(pairs, std::ranges::greater());
  const auto same_pair = [](const PairScore& a, const PairScore& b) {
    return a.query == b.query && a.target == b.target;
  };
  pairs.erase(std::unique(pairs.begin(), pairs.end(), same_pair), pairs.end());
}

class AnyScorer final : public Scorer {
 public:
  AnyScorer(Context& worker, const Tables& tables) : worker_(worker), tables_(tables), whole_{new_kernel()} {
    bool all_fit_pieces = true;
    for (const std::int64_t span : tables.spans) {
      overlap_ = span <= most_overlap ? std::max(overlap_, span) : overlap_;
      all_fit_pieces = all_fit_pieces && span <= most_overlap;
    }
    longest_whole_ = std::max(2 * (least_step() + overlap_), all_fit_pieces ? 0 : long_target);
  }

  void load(std::span<const std::string_view> targets) override {
    whole_.clear();
    long_.clear();
    for (std::int32_t index = 0; index < narrow<std::int32_t>(targets.size(), "the number of targets");
         ++index) {
      (std::ssize(targets[index]) <= longest_whole_ ? whole_ : long_).add(targets[index], index);
    }
    whole_.kernel->load(whole_.letters);
    cut_long_targets();
  }

  std::vector<PairScore> score(std::int32_t first_query, std::span<const std::int64_t> bars) override {
    std::vector<Wanted> queries;
    for (const std::int64_t bar : bars) {
      queries.push_back({.query = first_query + static_cast<std::int32_t>(queries.size()), .bar = bar});
    }
    std::vector<PairScore> pairs = score_share(whole_, queries);
    if (!long_.letters.empty()) {
      std::ranges::copy(score_long_targets(queries), std::back_inserter(pairs));
    }
    std::erase_if(pairs, [&](const PairScore& pair) { return pair.score < bars[pair.query - first_query]; });
    return pairs;
  }

 private:
  std::unique_ptr<Kernel> new_kernel() {
    return kernel::dispatch(worker_.choose({}), [&](auto& device) {
      return make_kernel(device, tables_, worker_.options().cancellation);
    });
  }

  /// At worst a quarter of a piece is overlap.
  std::int64_t least_step() const { return std::max<std::int64_t>(3 * overlap_, 1024); }

  void cut_long_targets() {
    pieces_.clear();
    if (long_.letters.empty()) {
      return;
    }
    if (!pieces_.kernel) {
      pieces_.kernel = new_kernel();
    }
    std::int64_t letters = 0;
    for (const std::string_view target : long_.letters) {
      letters += std::ssize(target);
    }
    const std::int64_t step =
        std::clamp(ceil_div(letters, pieces_.kernel->ample_targets()), least_step(), 8 * least_step());
    for (std::size_t index = 0; index < long_.letters.size(); ++index) {
      const std::string_view target = long_.letters[index];
      for (std::int64_t start = 0; start + overlap_ < std::ssize(target); start += step) {
        pieces_.add(target.substr(start, step + overlap_), long_.targets[index]);
      }
    }
    pieces_.kernel->load(pieces_.letters);
  }

  std::vector<PairScore> score_share(const Share& share, std::span<const Wanted> queries) {
    if (share.letters.empty() || queries.empty()) {
      return {};
    }
    std::vector<PairScore> pairs = share.kernel->score(queries);
    for (PairScore& pair : pairs) {
      if (pair.score == left_to_align) {
        pair.score = align_alone(pair.query, share.letters[pair.target]);
      }
      pair.target = share.targets[pair.target];
    }
    return pairs;
  }

  std::vector<PairScore> score_long_targets(std::span<const Wanted> queries) {
    const auto fits_pieces = [this](const Wanted& wanted) { return tables_.spans[wanted.query] <= overlap_; };
    std::vector<Wanted> fitting;
    std::ranges::copy_if(queries, std::back_inserter(fitting), fits_pieces);
    std::vector<PairScore> pairs = score_share(pieces_, fitting);
    merge_pieces(pairs);
    for (const Wanted& wanted : queries) {
      for (std::size_t index = 0; index < long_.letters.size() && !fits_pieces(wanted); ++index) {
        pairs.push_back({.query = wanted.query,
                         .target = long_.targets[index],
                         .score = align_alone(wanted.query, long_.letters[index])});
      }
    }
    return pairs;
  }

  std::int64_t align_alone(std::int32_t query, std::string_view target) {
    const AlignOptions options{.scoring = tables_.scoring, .score_only = true};
    return static_cast<std::int64_t>(align(worker_, tables_.query(query), target, options).score);
  }

  Context& worker_;
  const Tables& tables_;
  std::int64_t overlap_ = 0;
  std::int64_t longest_whole_ = 0;
  Share whole_;
  Share long_;  // It has no kernel.
  Share pieces_;
};

}  // namespace

QuerySet::QuerySet(std::span<const std::string_view> queries, const Scoring& scoring)
    : tables_(std::make_unique<Tables>(queries, scoring)) {}

QuerySet::~QuerySet() = default;

std::unique_ptr<Scorer> QuerySet::make_scorer(Context& worker) const {
  return std::make_unique<AnyScorer>(worker, *tables_);
}

}  // namespace headrace::seq::scan

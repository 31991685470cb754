#include <algorithm>

#include "headrace/core/error.hpp"
#include "mining/itemsets/lookup.hpp"
#include "mining/itemsets/miners.hpp"

namespace headrace::mining {
namespace {

__extension__ using Wider = unsigned __int128;

class RuleMaker {
 public:
  RuleMaker(const Itemsets& sets, const RuleOptions& options, std::int64_t baskets)
      : sets_(&sets), options_(&options), lookup_(sets), baskets_(static_cast<double>(baskets)) {}

  /// Moves each item from a place on to the right side. The confidence can only fall as that grows.
  void grow(std::int64_t whole, std::vector<Item>& left, std::vector<Item>& right, std::size_t first,
            std::vector<Rule>& rules) const {
    const std::int64_t count = sets_->counts[whole];
    for (std::size_t place = first; place < left.size() && left.size() > 1; ++place) {
      right.push_back(left[place]);
      left.erase(left.begin() + static_cast<std::ptrdiff_t>(place));
      const std::int64_t premise = lookup_.find(left);
      if (count >= options_->min_confidence.of(sets_->counts[premise])) {
        if (has_one_of(left, options_->left) && has_one_of(right, options_->right)) {
          const std::int64_t outcome = lookup_.find(right);
          const auto real = [&](std::int64_t set) { return static_cast<double>(sets_->counts[set]); };
          rules.push_back({premise, outcome, whole, real(whole) / baskets_, real(whole) / real(premise),
                           real(whole) * baskets_ / (real(premise) * real(outcome))});
        }
        if (std::ssize(right) != options_->max_right) {
          grow(whole, left, right, place, rules);
        }
      }
      left.insert(left.begin() + static_cast<std::ptrdiff_t>(place), right.back());
      right.pop_back();
    }
  }

  /// In integers. Ties go by the support, and then by the order of the sets.
  bool comes_before(const Rule& one, const Rule& other) const {
    const std::vector<std::int64_t>& counts = sets_->counts;
    const auto cross = [&](const Rule& above, const Rule& below) {
      return Wider(counts[above.whole]) * (options_->order == RuleOrder::support ? 1 : counts[below.left]) *
             (options_->order == RuleOrder::lift ? counts[below.right] : 1);
    };
    const Wider own = cross(one, other);
    const Wider theirs = cross(other, one);
    return own != theirs ? own > theirs
                         : std::tie(counts[other.whole], one.left, one.right) <
                               std::tie(counts[one.whole], other.left, other.right);
  }

 private:
  static bool has_one_of(const std::vector<Item>& side, const std::vector<Item>& wanted) {
    return wanted.empty() || std::ranges::find_first_of(side, wanted) != side.end();
  }

  const Itemsets* sets_;
  const RuleOptions* options_;
  Lookup lookup_;
  double baskets_;
};

}  // namespace

Rules rules(Context& context, const Baskets& baskets, const RuleOptions& options) {
  if (options.itemsets.kept != Kept::frequent || options.max_right < 0 || options.top < 0 ||
      options.min_confidence.denominator < 1) {
    throw InputError(
        "rules come from all frequent sets, and the sizes of their sides and of their list must be 0 or "
        "more");
  }
  Rules result;
  result.itemsets = itemsets(context, baskets, options.itemsets, &result.report);
  const Itemsets& sets = result.itemsets;
  const RuleMaker maker(sets, options, baskets.size());
  const auto order = [&](const Rule& one, const Rule& other) { return maker.comes_before(one, other); };
  const auto prune = [&] {
    if (options.top > 0 && std::ssize(result.rules) > options.top) {
      std::ranges::nth_element(result.rules, result.rules.begin() + options.top, order);
      result.rules.resize(options.top);
    }
  };
  std::mutex mutex;
  context.cpu().parallel_for(sets.size(), 256, [&](std::int64_t begin, std::int64_t end) {
    std::vector<Rule> found;
    std::vector<Item> left;
    std::vector<Item> right;
    for (std::int64_t whole = begin; whole < end; ++whole) {
      left.assign(sets[whole].begin(), sets[whole].end());
      maker.grow(whole, left, right, 0, found);
      context.options().cancellation.throw_if_requested();
      if (found.size() > 16384 || whole + 1 == end) {
        const std::scoped_lock lock(mutex);
        result.rules.insert(result.rules.end(), found.begin(), found.end());
        found.clear();
        if (std::ssize(result.rules) / 2 > options.top) {
          prune();
        }
        if (std::ssize(result.rules) > std::max(options.itemsets.limit, 2 * options.top + 1)) {
          throw MemoryError("there are more rules than the limit of " +
                            std::to_string(options.itemsets.limit) +
                            "; raise the confidence, the support or the limit, or take only the top ones");
        }
      }
    }
  });
  prune();
  std::ranges::sort(result.rules, order);
  return result;
}

}  // namespace headrace::mining

#pragma once

#include <mutex>

#include "headrace/mining/itemsets.hpp"

namespace headrace::mining {

/// Where the sets go. Any thread may give it some.
class Outlet {
 public:
  explicit Outlet(const std::function<void(const Itemsets&)>& take) : take_(&take) {}

  bool only_counts() const { return !*take_; }
  const ItemsetReport& report() const { return report_; }

  void count(std::int64_t itemsets, std::int64_t longest);
  /// Takes the sets, whose items may be in any order.
  void give(Itemsets& sets);

 private:
  const std::function<void(const Itemsets&)>* take_;
  std::mutex mutex_;
  ItemsetReport report_;
};

/// The frequent items, from the commonest on.
struct Ranks {
  std::vector<Item> items;
  std::vector<std::int64_t> counts;
  std::vector<Item> of_item;  ///< -1 for a rare one.
};

/// `counts` has each item's baskets.
Ranks rank_items(const std::vector<std::int64_t>& counts, std::int64_t min_count);

void mine_by_eclat(Context& context, const Baskets& baskets, const ItemsetOptions& options, Outlet& outlet);
void mine_by_apriori(Context& context, Executor& executor, const Baskets& baskets,
                     const ItemsetOptions& options, Outlet& outlet);

[[noreturn]] void refuse_item(const Baskets& baskets);
[[noreturn]] void refuse_explosion(const ItemsetOptions& options, std::string_view what);

}  // namespace headrace::mining

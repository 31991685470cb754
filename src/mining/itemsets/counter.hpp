#pragma once

#include "headrace/core/buffer.hpp"
#include "mining/itemsets/counting.hpp"
#include "mining/itemsets/miners.hpp"

namespace headrace::mining {

/// The baskets on a device. If they and their bitmaps do not fit it, they pass through in parts for every
/// count.
class Counter {
 public:
  Counter(Context& context, Executor& executor, const Baskets& baskets);

  std::vector<std::int64_t> count_items();
  /// The other counts are of these ranks.
  void set_ranks(const std::vector<Item>& ranks, Item count);
  std::vector<std::uint32_t> count_pairs();
  std::vector<std::uint32_t> count_runs(const std::vector<Run>& runs, const std::vector<Item>& prefixes,
                                        int prefix_length, const std::vector<Item>& lasts);

 private:
  void run(CountJob::Step step);
  /// Calls `work` with each part in place.
  template <class Work>
  void each_part(std::int64_t more_bytes_for_basket, const Work& work);

  Context* context_;
  Executor* executor_;
  const Baskets* baskets_;
  Buffer<std::int64_t> starts_;
  Buffer<Item> items_;
  Buffer<Item> ranks_;
  Buffer<std::uint32_t> item_counts_;
  Buffer<std::uint64_t> bits_;
  CountJob job_{};
};

}  // namespace headrace::mining

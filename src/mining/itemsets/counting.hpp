// Apriori's counts.
#pragma once

#include "headrace/core/view.hpp"
#include "headrace/mining/itemsets.hpp"

namespace headrace::mining {

/// Candidates that differ only in their last items, and are few enough for one task.
struct Run {
  static constexpr int longest = 32;

  std::int64_t prefix;  ///< Where the others are among the level's items.
  std::int32_t first;
  std::int32_t count;
};

struct CountJob {
  /// So many words of every bitmap lie together.
  static constexpr int slab_words = 128;

  enum class Step : std::uint8_t {
    items,  ///< It also strikes out an item that a basket has again. One more count is of items that have no
            ///< name.
    pairs,  ///< Of ranks, at `greater * (greater - 1) / 2 + lesser`.
    bitmaps,
    runs,
  };

  Step step;
  View<const std::int64_t> starts;  ///< Of some baskets, whose first item is the first here.
  Item* items;
  Item names;
  const Item* ranks;  ///< Of each item, or -1.
  Item ranked;
  std::uint64_t* bits;
  View<const Run> runs;
  const Item* prefixes;
  int prefix_length;
  const Item* lasts;
  std::uint32_t* counts;
};

void count(CpuExecutor& executor, const CountJob& job);
void count(GpuExecutor& executor, const CountJob& job);

}  // namespace headrace::mining

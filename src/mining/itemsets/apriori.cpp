// The host makes a level's candidates, and the device counts them. Pairs are counted basket by basket, and
// longer sets on bitmaps. A level's sets have ranks that rise, from the rarest item on, so that a prefix has
// few baskets.
#include <algorithm>

#include "headrace/core/integers.hpp"
#include "mining/itemsets/counter.hpp"
#include "mining/itemsets/lookup.hpp"

namespace headrace::mining {
namespace {

class Apriori {
 public:
  Apriori(Context& context, Executor& executor, const Baskets& baskets, const ItemsetOptions& options,
          Outlet& outlet)
      : context_(&context),
        options_(&options),
        outlet_(&outlet),
        counter_(context, executor, baskets),
        ranks_(rank_items(counter_.count_items(), options.min_count)) {
    std::ranges::reverse(ranks_.items);
    std::ranges::reverse(ranks_.counts);
    for (Item rank = 0; rank < std::ssize(ranks_.items); ++rank) {
      ranks_.of_item[ranks_.items[rank]] = rank;
    }
    counter_.set_ranks(ranks_.of_item, static_cast<Item>(ranks_.items.size()));
  }

  void run() {
    Itemsets level{.counts = ranks_.counts};
    for (Item rank = 0; rank < std::ssize(ranks_.items); ++rank) {
      level.add({&rank, 1});
    }
    for (int length = 1; level.size() > 0; ++length) {
      context_->checkpoint("mining", 1 - 1.0 / length);
      const bool is_last = length == options_->max_length;
      Itemsets next = is_last && options_->kept == Kept::frequent ? Itemsets()
                      : length == 1                               ? pairs()
                                                                  : extend(level, length);
      give(level, next);
      level = is_last ? Itemsets() : std::move(next);
    }
  }

 private:
  Itemsets pairs() {
    const auto count = static_cast<Item>(ranks_.items.size());
    if (count > 65536) {
      throw MemoryError("Apriori takes up to 65,536 frequent items, and there are " + std::to_string(count) +
                        "; raise the support, or use Eclat on the CPU");
    }
    const std::vector<std::uint32_t> counts = counter_.count_pairs();
    Itemsets level;
    for (Item lesser = 0; lesser < count; ++lesser) {
      context_->options().cancellation.throw_if_requested();
      for (Item greater = lesser + 1; greater < count; ++greater) {
        if (const std::int64_t found = counts[std::int64_t{greater} * (greater - 1) / 2 + lesser];
            found >= options_->min_count) {
          level.add(std::array{lesser, greater});
          level.counts.push_back(found);
        }
      }
    }
    return level;
  }

  /// The last items of the candidates that begin with one set: those of its later siblings, if all subsets
  /// are frequent.
  static std::vector<Item> lasts_for(const Itemsets& level, const Lookup& lookup, std::int64_t set) {
    const std::span<const Item> own = level[set];
    std::vector<Item> lasts;
    std::vector<Item> subset(own.size());
    for (std::int64_t other = set + 1;
         other < level.size() &&
         std::ranges::equal(level[other].first(own.size() - 1), own.first(own.size() - 1));
         ++other) {
      std::ranges::copy(own.subspan(1), subset.begin());
      subset.back() = level[other].back();
      std::size_t left_out = 0;
      for (; left_out + 1 < own.size() && lookup.find(subset) >= 0; ++left_out) {
        subset[left_out] = own[left_out];
      }
      lasts.insert(lasts.end(), left_out + 1 == own.size() ? 1 : 0, subset.back());
    }
    return lasts;
  }

  Itemsets extend(const Itemsets& level, int length) {
    const Lookup lookup(level);
    Itemsets next;
    constexpr std::int64_t sets_at_once = 1 << 17;
    for (std::int64_t first = 0; first < level.size(); first += sets_at_once) {
      std::vector<std::vector<Item>> extensions(std::min(sets_at_once, level.size() - first));
      context_->cpu().parallel_for(std::ssize(extensions), 64, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t set = begin; set < end; ++set) {
          context_->options().cancellation.throw_if_requested();
          extensions[set] = lasts_for(level, lookup, first + set);
        }
      });
      std::vector<Run> runs;
      std::vector<Item> lasts;
      for (std::int64_t set = 0; set < std::ssize(extensions); ++set) {
        const std::int64_t count = std::ssize(extensions[set]);
        for (std::int64_t done = 0; done < count; done += Run::longest) {
          runs.push_back({set * length,
                          narrow<std::int32_t>(std::ssize(lasts) + done, "the number of candidates"),
                          static_cast<std::int32_t>(std::min<std::int64_t>(Run::longest, count - done))});
        }
        lasts.insert(lasts.end(), extensions[set].begin(), extensions[set].end());
      }
      const std::vector<Item> prefixes(level.items.begin() + first * length,
                                       level.items.begin() + (first + std::ssize(extensions)) * length);
      keep(runs, prefixes, length, lasts, next);
    }
    return next;
  }

  void keep(const std::vector<Run>& runs, const std::vector<Item>& prefixes, int length,
            const std::vector<Item>& lasts, Itemsets& next) {
    const std::vector<std::uint32_t> counts =
        runs.empty() ? std::vector<std::uint32_t>() : counter_.count_runs(runs, prefixes, length, lasts);
    for (const Run& run : runs) {
      for (int candidate = run.first; candidate < run.first + run.count; ++candidate) {
        if (counts[candidate] >= options_->min_count) {
          next.add({&prefixes[run.prefix], static_cast<std::size_t>(length)});
          next.items.push_back(lasts[candidate]);
          ++next.starts.back();
          next.counts.push_back(counts[candidate]);
        }
      }
      if (next.size() > options_->limit) {
        refuse_explosion(*options_, "a level of Apriori");
      }
    }
  }

  void give(const Itemsets& level, const Itemsets& next) const {
    std::vector<bool> is_covered(level.size());
    if (options_->kept != Kept::frequent) {
      const Lookup lookup(level);
      for (std::int64_t set = 0; set < next.size(); ++set) {
        context_->options().cancellation.throw_if_requested();
        std::vector<Item> subset(next[set].begin() + 1, next[set].end());
        for (std::size_t left_out = 0; left_out <= subset.size(); ++left_out) {
          const std::int64_t found = lookup.find(subset);
          is_covered[found] =
              is_covered[found] || options_->kept == Kept::maximal || level.counts[found] == next.counts[set];
          subset[left_out % subset.size()] = next[set][left_out];
        }
      }
    }
    Itemsets kept;
    for (std::int64_t set = 0; set < level.size(); ++set) {
      if (!is_covered[set]) {
        kept.add(level[set]);
        kept.counts.push_back(level.counts[set]);
      }
    }
    std::ranges::transform(kept.items, kept.items.begin(), [&](Item rank) { return ranks_.items[rank]; });
    outlet_->give(kept);
  }

  Context* context_;
  const ItemsetOptions* options_;
  Outlet* outlet_;
  Counter counter_;
  Ranks ranks_;
};

}  // namespace

void mine_by_apriori(Context& context, Executor& executor, const Baskets& baskets,
                     const ItemsetOptions& options, Outlet& outlet) {
  Apriori(context, executor, baskets, options, outlet).run();
}

}  // namespace headrace::mining

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"
#include "mining/itemsets/miners.hpp"

namespace headrace::mining {
namespace {

__extension__ using Wider = __int128;

void check(const Baskets& baskets, const ItemsetOptions& options) {
  if (baskets.starts.empty() || baskets.starts[0] != 0 ||
      baskets.starts.back() != std::ssize(baskets.items) || !std::ranges::is_sorted(baskets.starts) ||
      baskets.size() > UINT32_MAX || baskets.names.size() >= INT32_MAX) {
    throw InputError(
        "the baskets' starts must rise from 0 to the number of their items, and there may be 2^32 - 1 "
        "baskets");
  }
  if (options.min_count < 1 || options.max_length < 0 || options.limit < 1) {
    throw InputError("the least count and the limit must be 1 or more, and the greatest length 0 or more");
  }
}

/// Apriori passes through all frequent sets, which for closed and maximal ones may be far too many.
Executor& executor_for(Context& context, const Baskets& baskets, const ItemsetOptions& options) {
  const Device device = context.options().device;
  if (options.algorithm == ItemsetAlgorithm::eclat && device.needs_gpu()) {
    throw InputError("Eclat runs on the CPU alone");
  }
  const auto items = static_cast<double>(baskets.items.size());
  const bool suits_eclat = options.algorithm == ItemsetAlgorithm::eclat ||
                           (options.algorithm == ItemsetAlgorithm::automatic &&
                            (options.kept != Kept::frequent || options.min_count < baskets.size() / 20000));
  return suits_eclat && !device.needs_gpu() ? context.cpu() : context.choose({items * 8e-8, items * 1.5e-9});
}

}  // namespace

Share Share::parse(std::string_view text) {
  if (const std::size_t stroke = text.find('/'); stroke != std::string_view::npos) {
    const Share share{io::to_number<std::int64_t>(text.substr(0, stroke)).value_or(-1),
                      io::to_number<std::int64_t>(text.substr(stroke + 1)).value_or(0)};
    if (share.numerator >= 0 && share.numerator <= share.denominator && share.denominator > 0) {
      return share;
    }
  }
  std::string digits = io::lower_case(io::trim(text));
  int exponent = digits.ends_with('%') ? -2 : 0;
  digits = io::trim(std::string_view(digits).substr(0, digits.size() - (exponent == 0 ? 0 : 1)));
  if (const std::size_t mark = digits.find('e'); mark != std::string::npos) {
    exponent += io::to_number<std::int8_t>(std::string_view(digits).substr(mark + 1)).value_or(100);
    digits.resize(mark);
  }
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    exponent -= static_cast<int>(digits.erase(point, 1).size() - point);
  }
  Share share{io::to_number<std::int64_t>(digits).value_or(-1)};
  for (; exponent < 0 && share.denominator <= INT64_MAX / 10; ++exponent) {
    share.denominator *= 10;
  }
  if (exponent != 0 || share.numerator < 0 || share.numerator > share.denominator) {
    throw InputError(fmt::format("{} is not a share from 0 to 1 of up to 18 decimals, such as 0.01 or 1%",
                                 io::quote(text)));
  }
  return share;
}

std::int64_t Share::of(std::int64_t whole) const {
  return static_cast<std::int64_t>((Wider{numerator} * whole + denominator - 1) / denominator);
}

void refuse_item(const Baskets& baskets) {
  throw InputError(fmt::format("a basket has an item that is not among the {} names", baskets.names.size()));
}

void refuse_explosion(const ItemsetOptions& options, std::string_view what) {
  throw MemoryError(
      fmt::format("{} has more than the limit of {}; raise the support or the limit, bound the length, or "
                  "take closed or maximal sets, or unsorted ones, on the CPU",
                  what, options.limit));
}

void Outlet::count(std::int64_t itemsets, std::int64_t longest) {
  const std::scoped_lock lock(mutex_);
  report_.itemsets += itemsets;
  report_.longest = std::max(report_.longest, longest);
}

void Outlet::give(Itemsets& sets) {
  std::int64_t longest = 0;
  for (std::int64_t set = 0; set < sets.size(); ++set) {
    std::sort(sets.items.begin() + sets.starts[set], sets.items.begin() + sets.starts[set + 1]);
    longest = std::max(longest, std::ssize(sets[set]));
  }
  if (sets.size() > 0) {
    count(sets.size(), longest);
    const std::scoped_lock lock(mutex_);
    only_counts() ? void() : (*take_)(sets);
  }
  sets.items.clear();
  sets.starts.resize(1);
  sets.counts.clear();
}

Ranks rank_items(const std::vector<std::int64_t>& counts, std::int64_t min_count) {
  Ranks ranks{.of_item = std::vector<Item>(counts.size(), -1)};
  for (Item item = 0; item < std::ssize(counts); ++item) {
    ranks.items.insert(ranks.items.end(), counts[item] >= min_count ? 1 : 0, item);
  }
  std::ranges::stable_sort(ranks.items, std::greater(), [&](Item item) { return counts[item]; });
  for (const Item item : ranks.items) {
    ranks.of_item[item] = static_cast<Item>(ranks.counts.size());
    ranks.counts.push_back(counts[item]);
  }
  return ranks;
}

ItemsetReport stream_itemsets(Context& context, const Baskets& baskets, const ItemsetOptions& options,
                              const std::function<void(const Itemsets&)>& take) {
  check(baskets, options);
  Executor& executor = executor_for(context, baskets, options);
  Outlet outlet(take);
  if (executor.on_gpu() || options.algorithm == ItemsetAlgorithm::apriori) {
    mine_by_apriori(context, executor, baskets, options, outlet);
  } else {
    mine_by_eclat(context, baskets, options, outlet);
  }
  return {executor.device(), outlet.report().itemsets, outlet.report().longest};
}

Itemsets itemsets(Context& context, const Baskets& baskets, const ItemsetOptions& options,
                  ItemsetReport* report) {
  // For each length, the items of its sets and their counts.
  std::vector<std::pair<std::vector<Item>, std::vector<std::int64_t>>> levels;
  std::int64_t held = 0;
  const ItemsetReport own = stream_itemsets(context, baskets, options, [&](const Itemsets& sets) {
    held += sets.size();
    if (held > options.limit) {
      refuse_explosion(options, "the result");
    }
    for (std::int64_t set = 0; set < sets.size(); ++set) {
      levels.resize(std::max(levels.size(), sets[set].size()));
      auto& [items, counts] = levels[sets[set].size() - 1];
      items.insert(items.end(), sets[set].begin(), sets[set].end());
      counts.push_back(sets.counts[set]);
    }
  });
  Itemsets sorted;
  for (std::size_t length = 1; length <= levels.size(); ++length) {
    const auto level = std::move(levels[length - 1]);
    const auto set_at = [&](std::size_t set) { return std::span(&level.first[set * length], length); };
    std::vector<std::size_t> order(level.second.size());
    std::iota(order.begin(), order.end(), 0);
    context.checkpoint("sorting", static_cast<double>(sorted.size()) / static_cast<double>(held));
    std::ranges::stable_sort(order, std::ranges::lexicographical_compare, set_at);
    for (const std::size_t set : order) {
      sorted.add(set_at(set));
      sorted.counts.push_back(level.second[set]);
    }
  }
  if (report != nullptr) {
    *report = own;
  }
  return sorted;
}

}  // namespace headrace::mining

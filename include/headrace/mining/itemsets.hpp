// Frequent itemsets and association rules.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"

namespace headrace::mining {

using Item = std::int32_t;

/// Lists of items, one after another.
struct Lists {
  std::vector<Item> items{};
  std::vector<std::int64_t> starts{0};

  std::int64_t size() const { return std::ssize(starts) - 1; }
  std::span<const Item> operator[](std::int64_t list) const {
    return {items.data() + starts[list], items.data() + starts[list + 1]};
  }
  void add(std::span<const Item> list) {
    items.insert(items.end(), list.begin(), list.end());
    starts.push_back(std::ssize(items));
  }
};

/// An item is a place among the names, and counts once however often a basket has it.
struct Baskets : Lists {
  std::vector<std::string> names{};
  std::vector<std::string> notes{};

  /// Throws InputError if there is none.
  Item item_named(std::string_view name) const;
};

/// `fimi` has a basket a line with blanks between the items, and `baskets` with commas, tabs or semicolons.
/// `pairs` has an order and an item in each row. `lists` has a basket in each row, all in one field.
enum class BasketFormat : std::uint8_t { automatic, fimi, baskets, pairs, lists };

struct BasketOptions {
  BasketFormat format = BasketFormat::automatic;
  /// The order's and the item's, by name or by number from 1, which mean `pairs`; or that of the `lists`.
  std::vector<std::string> columns{};
  std::optional<bool> has_header{};
  bool drops_missing = false;  ///< A pair without its order or its item.
};

/// The names are in order: numbers by their values, and then the others by their bytes.
Baskets read_baskets(CpuExecutor& cpu, const std::filesystem::path& path, const BasketOptions& options = {});

/// A fraction from 0 to 1, held exactly.
struct Share {
  std::int64_t numerator = 0;
  std::int64_t denominator = 1;

  /// Such as `0.07%`, `1e-3` or `2/3`.
  static Share parse(std::string_view text);
  /// The least whole number that is at least this share of the whole.
  std::int64_t of(std::int64_t whole) const;
};

enum class Kept : std::uint8_t { frequent, closed, maximal };

/// Apriori goes level by level on either device, and Eclat depth first on the CPU.
enum class ItemsetAlgorithm : std::uint8_t { automatic, apriori, eclat };

struct ItemsetOptions {
  std::int64_t min_count = 1;
  Kept kept = Kept::frequent;
  std::int64_t max_length =
      0;  ///< 0 for any. A longer superset still keeps a set from being closed or maximal.
  /// How many may be held at once: the result, or a level of Apriori. More are a MemoryError.
  std::int64_t limit = 50'000'000;
  ItemsetAlgorithm algorithm = ItemsetAlgorithm::automatic;
};

/// The items of each are in rising order.
struct Itemsets : Lists {
  std::vector<std::int64_t> counts{};
};

struct ItemsetReport {
  Device device = Device::cpu();
  std::int64_t itemsets = 0;
  std::int64_t longest = 0;
};

/// Gives `take` some at a time, in no fixed order and from one thread at a time. Without it they are only
/// counted.
ItemsetReport stream_itemsets(Context& context, const Baskets& baskets, const ItemsetOptions& options,
                              const std::function<void(const Itemsets&)>& take);

/// The same by length, and then by their items.
Itemsets itemsets(Context& context, const Baskets& baskets, const ItemsetOptions& options,
                  ItemsetReport* report = nullptr);

enum class RuleOrder : std::uint8_t { lift, confidence, support };

struct RuleOptions {
  ItemsetOptions itemsets{};  ///< The support is that of the whole rule.
  Share min_confidence{4, 5};
  std::int64_t max_right = 1;  ///< Items on the right side. 0 for any number.
  std::vector<Item> left{};    ///< If there are any, the side must have one of them.
  std::vector<Item> right{};
  RuleOrder order = RuleOrder::lift;
  std::int64_t top = 0;  ///< 0 for all.
};

struct Rule {
  std::int64_t left;  ///< Among the itemsets, as are the next two.
  std::int64_t right;
  std::int64_t whole;
  double support;
  double confidence;
  double lift;
};

struct Rules {
  ItemsetReport report{};
  Itemsets itemsets{};
  std::vector<Rule> rules{};  ///< From the best on.
};

Rules rules(Context& context, const Baskets& baskets, const RuleOptions& options);

}  // namespace headrace::mining

// Blocks of lines are parsed on all threads, each with a dictionary of its own.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/line_blocks.hpp"
#include "headrace/io/nearest.hpp"
#include "headrace/io/quoting.hpp"
#include "headrace/io/text.hpp"
#include "mining/formats/basket_layout.hpp"
#include "mining/formats/readers.hpp"

namespace headrace::mining {
namespace {

class Dictionary {
 public:
  std::vector<std::string> names;

  Item number_of(std::string_view name) {
    // Small numbers, which most large files have, need no hashing.
    std::size_t value = 0;
    const bool is_small = name.size() <= 6 && (name.size() == 1 || !name.starts_with('0')) &&
                          std::ranges::all_of(name, [&](char digit) {
                            value = 10 * value + (digit - '0');
                            return digit >= '0' && digit <= '9';
                          });
    if (is_small && value >= by_value_.size()) {
      by_value_.resize(2 * value + 1, -1);
    }
    Item& number = is_small ? by_value_[value] : by_name_.try_emplace(std::string(name), -1).first->second;
    if (number < 0) {
      number = static_cast<Item>(names.size());
      names.emplace_back(name);
    }
    return number;
  }

 private:
  std::vector<Item> by_value_;
  std::unordered_map<std::string, Item> by_name_;
};

struct Parsed {
  Dictionary items;
  std::vector<Item> known;  ///< What those are in the whole file, as far as they have been taken.
  Lists baskets;
  std::vector<std::string> orders;
  std::int64_t dropped = 0;
};

bool is_missing(std::string_view field) {
  return field.empty() || field == "NA" || field == "NaN";
}

void parse(const io::LineBlock& block, const Layout& layout, const std::string& file, Parsed& parsed) {
  parsed.baskets = {};
  parsed.orders.clear();
  parsed.dropped = 0;
  Fields fields;
  std::int64_t number = block.first_line;
  for (std::string_view rest = block.text; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(line.size() + 1);
    if (is_blank_or_comment(line)) {
      continue;
    }
    if (!split(line, layout.delimiter, fields) || line.find('\0') != std::string_view::npos) {
      throw InputError(fmt::format("{}:{}: a quote is never closed, or this is no text", file, number));
    }
    if (std::ranges::all_of(fields, &std::string_view::empty)) {
      continue;
    }
    if (layout.pair) {
      const auto [order, item] = *layout.pair;
      if (std::max(order, item) >= fields.size() || is_missing(fields[order]) || is_missing(fields[item])) {
        if (layout.drops_missing) {
          ++parsed.dropped;
          continue;
        }
        throw InputError(
            fmt::format("{}:{}: the row lacks its order or its item: {}", file, number, io::quote(line)));
      }
      parsed.orders.emplace_back(fields[order]);
      parsed.baskets.items.push_back(parsed.items.number_of(fields[item]));
      continue;
    }
    if (layout.list_column) {
      if (fields.size() != layout.columns) {
        throw InputError(fmt::format("{}:{}: the row must have {} fields, as the first ones do: {}", file,
                                     number, layout.columns, io::quote(line)));
      }
      fields = items_listed(fields[*layout.list_column]);
    }
    for (std::size_t column = layout.first_column; column < fields.size(); ++column) {
      const bool is_mark = !layout.marked.empty();
      const std::optional<bool> is_in = is_mark ? truth_of(fields[column]) : !is_missing(fields[column]);
      if (!is_in || (is_mark && fields.size() != layout.marked.size())) {
        throw InputError(fmt::format("{}:{}: the row must have a truth value for each item: {}", file, number,
                                     io::quote(line)));
      }
      if (*is_in) {
        parsed.baskets.items.push_back(
            parsed.items.number_of(is_mark ? layout.marked[column] : fields[column]));
      }
    }
    parsed.baskets.starts.push_back(std::ssize(parsed.baskets.items));
  }
}

void group_by_order(Baskets& baskets, const std::vector<Item>& orders, std::size_t count) {
  baskets.starts.assign(count + 2, 0);
  for (const Item order : orders) {
    ++baskets.starts[order + 2];
  }
  std::partial_sum(baskets.starts.begin(), baskets.starts.end(), baskets.starts.begin());
  const std::vector<Item> items = baskets.items;
  for (std::size_t row = 0; row < orders.size(); ++row) {
    baskets.items[baskets.starts[orders[row] + 1]++] = items[row];
  }
  baskets.starts.pop_back();
}

void sort_names(CpuExecutor& cpu, Baskets& baskets, const std::vector<std::string>& names) {
  std::vector<Item> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Item item) {
    return std::pair(io::to_number<std::uint64_t>(names[item]).value_or(UINT64_MAX),
                     std::string_view(names[item]));
  });
  std::vector<Item> places(names.size());
  for (const Item item : order) {
    places[item] = static_cast<Item>(baskets.names.size());
    baskets.names.push_back(io::unescaped(names[item]));
  }
  cpu.parallel_for(std::ssize(baskets.items), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    std::for_each(baskets.items.begin() + begin, baskets.items.begin() + end,
                  [&](Item& item) { item = places[item]; });
  });
}

}  // namespace

Baskets read_baskets(CpuExecutor& cpu, io::Input input, const BasketOptions& options) {
  const std::string file = input.name();
  input.decode_text();
  Baskets baskets;
  const Layout layout = layout_of(input.peek(1 << 15), options, file, baskets.notes);
  io::LineReader lines(std::move(input));
  for (std::size_t left = layout.titles + (layout.has_header ? 1 : 0); left > 0;) {
    left -= is_blank_or_comment(lines.next().value_or("the end")) ? 0 : 1;
  }
  Dictionary items;
  Dictionary order_names;
  std::vector<Item> orders;
  std::int64_t dropped = 0;
  io::parse_line_blocks<Parsed>(
      cpu, lines, [&](const io::LineBlock& block, Parsed& parsed) { parse(block, layout, file, parsed); },
      [&](const io::LineBlock& /*block*/, Parsed& parsed) {
        while (parsed.known.size() < parsed.items.names.size()) {
          parsed.known.push_back(items.number_of(parsed.items.names[parsed.known.size()]));
        }
        dropped += parsed.dropped;
        const std::int64_t before = std::ssize(baskets.items);
        std::ranges::transform(parsed.baskets.items, std::back_inserter(baskets.items),
                               [&](Item item) { return parsed.known[item]; });
        std::ranges::transform(std::span(parsed.baskets.starts).subspan(1),
                               std::back_inserter(baskets.starts),
                               [&](std::int64_t start) { return before + start; });
        std::ranges::transform(parsed.orders, std::back_inserter(orders),
                               [&](const std::string& name) { return order_names.number_of(name); });
      });
  if (baskets.items.empty()) {
    throw InputError(fmt::format("{} has no baskets", file));
  }
  if (dropped > 0) {
    baskets.notes.push_back(
        fmt::format("{}: rows dropped for lack of an order or an item: {}", file, dropped));
  }
  if (layout.pair) {
    group_by_order(baskets, orders, order_names.names.size());
  }
  sort_names(cpu, baskets, items.names);
  return baskets;
}

Item Baskets::item_named(std::string_view name) const {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw InputError(fmt::format("no basket has the item {}{}", io::quote(name),
                                 io::did_you_mean(io::nearest(name, names))));
  }
  return static_cast<Item>(found - names.begin());
}

Baskets read_baskets(CpuExecutor& cpu, const std::filesystem::path& path, const BasketOptions& options) {
  return read_baskets(cpu, io::Input(path, cpu.cancellation()), options);
}

}  // namespace headrace::mining

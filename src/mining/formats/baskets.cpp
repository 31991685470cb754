// Blocks of lines are parsed on all threads, each with a dictionary of its own.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/io/line_blocks.hpp"
#include "headrace/io/nearest.hpp"
#include "headrace/io/text.hpp"
#include "mining/formats/readers.hpp"

namespace headrace::mining {
namespace {

using Fields = std::vector<std::string_view>;

bool is_blank_or_comment(std::string_view line) {
  line = io::trim(line);
  const bool names_delimiter = line.starts_with("sep=") && line.size() <= 5;  // For Excel.
  return line.empty() || names_delimiter ||
         (line.starts_with('#') && (line.size() == 1 || line[1] == ' ' || line[1] == '#'));
}

/// A quoted field keeps any doubled quotes within it. False if a quote is not closed.
bool split(std::string_view line, char delimiter, Fields& fields) {
  fields.clear();
  for (std::size_t first = 0; first <= line.size();) {
    while (first < line.size() && io::is_blank(line[first]) &&
           (line[first] != delimiter || delimiter == ' ')) {
      ++first;
    }
    std::size_t end = first;
    while (end < line.size() && line[end] == '"') {
      end = line.find('"', end + 1);
      if (end++ == std::string_view::npos) {
        return false;
      }
    }
    const bool is_quoted = end > first;
    while (end < line.size() && (delimiter == ' ' ? !io::is_blank(line[end]) : line[end] != delimiter)) {
      ++end;
    }
    const std::string_view field = io::trim(line.substr(first, end - first));
    fields.push_back(is_quoted && field.ends_with('"') ? io::trim(field.substr(1, field.size() - 2)) : field);
    first = end + 1;
  }
  return true;
}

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

struct Layout {
  char delimiter = ' ';
  bool has_header = false;
  std::optional<std::array<std::size_t, 2>> pair{};  ///< The columns of the order and of the item.
};

std::size_t column_like(const std::vector<std::string>& names,
                        std::initializer_list<std::string_view> starts) {
  for (const std::string_view start : starts) {
    const auto found = std::ranges::find_if(names, [&](const std::string& name) {
      std::string rest = io::lower_case(name);
      std::erase_if(rest, [](char letter) { return letter == '_' || letter == ' ' || letter == '.'; });
      constexpr std::array<std::string_view, 8> endings{"",     "id",   "no",          "number",
                                                        "name", "code", "description", "s"};
      return rest.starts_with(start) && std::ranges::count(endings, rest.substr(start.size())) > 0;
    });
    if (found != names.end()) {
      return found - names.begin();
    }
  }
  return names.size();
}

/// Each row has two fields, the first comes in runs, and none of the second is among them but by chance.
bool look_like_pairs(const std::vector<Fields>& rows) {
  std::set<std::string_view> orders;
  std::size_t runs = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    runs += row == 0 || rows[row][0] != rows[row - 1][0] ? 1 : 0;
    orders.insert(rows[row][0]);
  }
  return runs == orders.size() && runs < rows.size() && runs > 1 &&
         std::ranges::all_of(rows, [](const Fields& row) { return row.size() == 2; });
}

Layout layout_of(std::string_view start, const BasketOptions& options, const std::string& file,
                 std::vector<std::string>& notes) {
  Fields lines;
  while (!start.empty()) {
    const std::string_view line = start.substr(0, start.find_first_of("\r\n"));
    start.remove_prefix(std::min(line.size() + 1, start.size()));
    lines.insert(lines.end(), is_blank_or_comment(line) || (start.empty() && lines.size() > 100) ? 0 : 1,
                 line);
  }
  Layout layout;
  std::int64_t most = 0;
  for (const char delimiter : {'\t', ',', ';'}) {
    const std::int64_t count = std::ranges::count_if(lines, [&](std::string_view line) {
      return io::trim(line).find(delimiter) != std::string_view::npos;
    });
    layout.delimiter = count > most ? delimiter : layout.delimiter;
    most = std::max(most, count);
  }
  layout.delimiter = options.format == BasketFormat::fimi                   ? ' '
                     : options.format == BasketFormat::baskets && most == 0 ? ','
                                                                            : layout.delimiter;
  std::vector<Fields> rows(lines.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    split(io::trim(lines[row]), layout.delimiter, rows[row]);
    rows[row].resize(std::max<std::size_t>(rows[row].size(), 1));
  }
  const std::vector<std::string> names =
      rows.empty() ? std::vector<std::string>() : std::vector<std::string>(rows[0].begin(), rows[0].end());
  const std::array known{column_like(names, {"order", "transaction", "tid", "basket", "invoice", "receipt",
                                             "bill", "session", "customer", "user", "member"}),
                         column_like(names, {"item", "product", "article", "sku", "stock", "description"})};
  const bool are_known = options.has_header != false && known[0] < names.size() && known[1] < names.size();
  layout.has_header = options.has_header.value_or(are_known);
  if (!options.columns.empty()) {
    if (options.columns.size() != 2) {
      throw InputError("a table of pairs has two columns to name: the order's and the item's");
    }
    layout.pair = {columns_meant(options.columns[0], names, names.size(), file)[0],
                   columns_meant(options.columns[1], names, names.size(), file)[0]};
    layout.has_header = options.has_header.value_or(are_known || !io::to_number(options.columns[0]) ||
                                                    !io::to_number(options.columns[1]));
  } else if (options.format == BasketFormat::pairs ||
             (options.format == BasketFormat::automatic && are_known)) {
    layout.pair = are_known ? known : std::array<std::size_t, 2>{0, 1};
  } else if (options.format == BasketFormat::automatic && look_like_pairs(rows)) {
    layout.pair = {0, 1};
    notes.push_back(fmt::format(
        "{}: each row is taken for an order and an item; if they are baskets of two, give the format", file));
  }
  if (layout.pair && !options.has_header && rows.size() > 1 && rows[1].size() == names.size() &&
      (*layout.pair)[0] < names.size()) {
    layout.has_header = layout.has_header || (!io::to_number(names[(*layout.pair)[0]]) &&
                                              io::to_number(rows[1][(*layout.pair)[0]]));
  }
  return layout;
}

struct Parsed {
  Dictionary items;
  std::vector<Item> known;  ///< What those are in the whole file, as far as they have been taken.
  Lists baskets;
  std::vector<std::string> orders;
};

void parse(const io::LineBlock& block, const Layout& layout, const std::string& file, Parsed& parsed) {
  parsed.baskets = {};
  parsed.orders.clear();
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
      if (std::max(order, item) >= fields.size() || fields[order].empty() || fields[item].empty()) {
        throw InputError(
            fmt::format("{}:{}: the row lacks its order or its item: {}", file, number, io::quote(line)));
      }
      parsed.orders.emplace_back(fields[order]);
      parsed.baskets.items.push_back(parsed.items.number_of(fields[item]));
      continue;
    }
    for (const std::string_view field : fields) {
      if (!field.empty()) {
        parsed.baskets.items.push_back(parsed.items.number_of(field));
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

void sort_names(CpuExecutor& cpu, Baskets& baskets, std::vector<std::string> names) {
  std::vector<Item> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Item item) {
    return std::pair(io::to_number<std::uint64_t>(names[item]).value_or(UINT64_MAX),
                     std::string_view(names[item]));
  });
  std::vector<Item> places(names.size());
  for (const Item item : order) {
    places[item] = static_cast<Item>(baskets.names.size());
    std::string& name = baskets.names.emplace_back(std::move(names[item]));
    for (std::size_t quote = name.find("\"\""); quote != std::string::npos;
         quote = name.find("\"\"", quote + 1)) {
      name.erase(quote, 1);
    }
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
  while (layout.has_header && is_blank_or_comment(lines.next().value_or("the end"))) {
  }
  Dictionary items;
  Dictionary order_names;
  std::vector<Item> orders;
  io::parse_line_blocks<Parsed>(
      cpu, lines, [&](const io::LineBlock& block, Parsed& parsed) { parse(block, layout, file, parsed); },
      [&](const io::LineBlock& /*block*/, Parsed& parsed) {
        while (parsed.known.size() < parsed.items.names.size()) {
          parsed.known.push_back(items.number_of(parsed.items.names[parsed.known.size()]));
        }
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
  if (layout.pair) {
    group_by_order(baskets, orders, order_names.names.size());
  }
  sort_names(cpu, baskets, std::move(items.names));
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

#include "mining/formats/basket_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"
#include "mining/formats/readers.hpp"

namespace headrace::mining {
namespace {

using Words = std::initializer_list<std::string_view>;

/// The earlier words of each list win.
std::size_t column_like(const std::vector<std::string>& names, Words starts, Words endings) {
  std::vector<std::string> plain(names.size());
  std::ranges::transform(names, plain.begin(), [](const std::string& name) {
    std::string lowered = io::lower_case(name);
    std::erase_if(lowered, [](char letter) { return letter == '_' || letter == ' ' || letter == '.'; });
    return lowered;
  });
  for (const std::string_view start : starts) {
    for (const std::string_view ending : endings) {
      if (const auto found = std::ranges::find(plain, std::string(start).append(ending));
          found != plain.end()) {
        return found - plain.begin();
      }
    }
  }
  return names.size();
}

std::array<std::size_t, 2> known_columns(const std::vector<std::string>& names) {
  return {column_like(names,
                      {"order", "transaction", "tid", "basket", "cart", "invoice", "receipt", "bill",
                       "session", "customer", "user", "member", "id"},
                      {"id", "", "no", "number", "code", "s"}),
          column_like(names, {"product", "item", "article", "sku", "stock", "description"},
                      {"", "name", "description", "id", "code", "no", "number", "s"})};
}

/// Each row has two fields, and the first repeats: in runs, or without ever being among the second.
bool look_like_pairs(const std::vector<Fields>& rows) {
  if (!std::ranges::all_of(rows, [](const Fields& row) { return row.size() == 2; })) {
    return false;
  }
  std::set<std::string_view> orders;
  std::size_t runs = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    runs += row == 0 || rows[row][0] != rows[row - 1][0] ? 1 : 0;
    orders.insert(rows[row][0]);
  }
  return orders.size() > 1 && orders.size() < rows.size() &&
         (runs == orders.size() ||
          std::ranges::none_of(rows, [&](const Fields& row) { return orders.contains(row[1]); }));
}

/// pandas calls columns 0, 1, 2, R calls them V1, V2, V3, and people Item 1, Item 2.
bool is_numbered(std::span<const std::string> names) {
  const std::string stem = names[0].substr(0, names[0].size() - (names[0].empty() ? 0 : 1));
  const bool is_called =
      stem == "V" || io::lower_case(stem).starts_with("item") || io::lower_case(stem).starts_with("product");
  std::size_t number = is_called && names[0].ends_with('1') ? 1 : 0;
  return names.size() > 1 && std::ranges::all_of(names, [&](const std::string& name) {
           return name == fmt::format("{}{}", is_called ? stem : "", number++);
         });
}

char delimiter_of(const Fields& lines, BasketFormat format) {
  if (format != BasketFormat::fimi && !lines.empty() && std::ranges::all_of(lines, [](std::string_view line) {
        return is_bracketed(io::trim(line)) && line.find_first_of("]})") + 2 >= io::trim(line).size();
      })) {
    return '\n';  // Each line is one list.
  }
  char best = format == BasketFormat::baskets || format == BasketFormat::lists ? ',' : ' ';
  std::int64_t most = format == BasketFormat::fimi ? INT64_MAX : 0;
  for (const char delimiter : {'\t', ',', ';', '|'}) {
    const std::int64_t count = std::ranges::count_if(lines, [&](std::string_view line) {
      return io::trim(line).find(delimiter) != std::string_view::npos;
    });
    best = count > most ? delimiter : best;
    most = std::max(most, count);
  }
  return best;
}

/// For a table with a basket in each row.
void look_at_header(const std::vector<Fields>& rows, const std::vector<std::string>& names,
                    const BasketOptions& options, Layout& layout) {
  if (layout.delimiter == ' ' || rows.size() < 2 || options.has_header == false) {
    return;
  }
  const auto is_truth = [](std::string_view field) { return truth_of(field).has_value(); };
  const auto all_rows = [&](const auto& test) { return std::all_of(rows.begin() + 1, rows.end(), test); };
  const auto are_marks_from = [&](std::size_t first) {
    const auto is_marks = [&](const Fields& row) {
      return row.size() == names.size() && std::ranges::all_of(std::span(row).subspan(first), is_truth);
    };
    const auto is_empty = [&](const Fields& row) {
      return std::ranges::none_of(std::span(row).subspan(first),
                                  [](std::string_view field) { return truth_of(field) == true; });
    };
    return all_rows(is_marks) && !all_rows(is_empty);
  };
  const std::string corner = io::lower_case(names[0]);
  const bool names_rows =
      std::ranges::count(Words{"", "unnamed: 0", "item(s)", "index", "trans", "row"}, corner) > 0 ||
      known_columns(names)[0] == 0 || (names.size() > 2 && are_marks_from(1) && !are_marks_from(0));
  const std::size_t first = names.size() > 1 && names_rows ? 1 : 0;
  const std::span<const std::string> items = std::span(names).subspan(first);
  // Under numbered columns, numbers are items and not quantities.
  const bool has_numbers = !all_rows([&](const Fields& row) {
    return std::none_of(row.begin() + (row.size() > first ? first : 0), row.end(),
                        [](std::string_view field) { return io::to_number(field) > 1; });
  });
  const bool is_marked = are_marks_from(first) && !std::ranges::all_of(items, is_truth) &&
                         !(has_numbers && (is_numbered(items) || items.size() < 2));
  // Numbers that count up may be a basket of numbered items, and so may names such as item1.
  const bool is_even = all_rows([&](const Fields& row) { return row.size() == names.size(); });
  const bool differs = std::any_of(
      rows[1].begin() + (rows[1].size() > first ? first : 0), rows[1].end(), [&](std::string_view field) {
        return !field.empty() &&
               (io::to_number(items[0]) ? is_even && !io::to_number(field)
                                        : !field.starts_with(items[0].substr(0, items[0].size() - 1)));
      });
  if (is_marked || (is_numbered(items) && (first == 1 || differs))) {
    layout.has_header = true;
    layout.first_column = first;
    layout.marked = is_marked ? names : layout.marked;
  }
}

/// The rows above a header that names the orders and the items.
std::size_t count_titles(const std::vector<Fields>& rows) {
  constexpr std::size_t most_titles = 5;
  for (std::size_t row = 0; row <= most_titles && row + 1 < rows.size(); ++row) {
    if (std::ranges::max(known_columns({rows[row].begin(), rows[row].end()})) < rows[row].size()) {
      const bool is_table = std::ranges::all_of(std::span(rows).subspan(row), [&](const Fields& other) {
        return other.size() == rows[row].size();
      });
      return is_table ? row : 0;
    }
  }
  return 0;
}

}  // namespace

bool is_blank_or_comment(std::string_view line) {
  line = io::trim(line);
  const bool names_delimiter = line.starts_with("sep=") && line.size() <= 5;  // For Excel.
  return line.empty() || names_delimiter ||
         (line.starts_with('#') && (line.size() == 1 || line[1] == ' ' || line[1] == '#'));
}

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

std::optional<bool> truth_of(std::string_view field) {
  if (field == "0" || field == "1") {
    return field == "1";
  }
  const std::string word = io::lower_case(field);
  const auto is_among = [&](Words words) { return std::ranges::count(words, word) > 0; };
  const double quantity = io::to_number(word).value_or(-1);
  if (quantity > 0 || is_among({"true", "yes", "t", "y"})) {
    return true;
  }
  return quantity == 0 || is_among({"", "false", "no", "f", "n", "?", "na", "nan"}) ? std::optional(false)
                                                                                    : std::nullopt;
}

Layout layout_of(std::string_view start, const BasketOptions& options, const std::string& file,
                 std::vector<std::string>& notes) {
  Fields lines;
  while (!start.empty()) {
    const std::string_view line = start.substr(0, start.find_first_of("\r\n"));
    start.remove_prefix(std::min(line.size() + 1, start.size()));
    lines.insert(lines.end(), is_blank_or_comment(line) || (start.empty() && lines.size() > 20) ? 0 : 1,
                 line);
  }
  Layout layout{.delimiter = delimiter_of(lines, options.format), .drops_missing = options.drops_missing};
  std::vector<Fields> rows(std::max<std::size_t>(lines.size(), 1), Fields(1));
  for (std::size_t row = 0; row < lines.size(); ++row) {
    split(layout.delimiter == ' ' ? io::trim(lines[row]) : lines[row], layout.delimiter, rows[row]);
    rows[row].resize(std::max<std::size_t>(rows[row].size(), 1));
  }
  if (rows.size() > 1 && lines[0].starts_with('"') &&
      std::all_of(rows.begin() + 1, rows.end(),
                  [&](const Fields& row) { return row.size() == rows[0].size() + 1; })) {
    rows[0].emplace(rows[0].begin());  // R writes no name for its column of row names.
  }
  if (options.has_header != false && layout.delimiter != ' ' && options.format != BasketFormat::baskets) {
    layout.titles = count_titles(rows);
    rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(layout.titles));
  }
  if (layout.titles > 0) {
    notes.push_back(fmt::format("{}: the lines above the header, from {} on, are taken for titles", file,
                                io::quote(lines[0])));
  }
  const std::vector<std::string> names(rows[0].begin(), rows[0].end());
  const std::array known = known_columns(names);
  const bool are_known = options.has_header != false && known[0] < names.size() && known[1] < names.size();
  layout.has_header = options.has_header.value_or(are_known);
  if (!options.columns.empty() && options.format != BasketFormat::lists) {
    if (options.columns.size() != 2) {
      throw InputError("a table of pairs has two columns to name: the order's and the item's");
    }
    layout.pair = {columns_meant(options.columns[0], names, names.size(), file)[0],
                   columns_meant(options.columns[1], names, names.size(), file)[0]};
    layout.has_header = options.has_header.value_or(are_known || !io::to_number(options.columns[0]) ||
                                                    !io::to_number(options.columns[1]));
  } else if (options.format == BasketFormat::pairs ||
             ((options.format == BasketFormat::automatic || options.format == BasketFormat::lists) &&
              are_known)) {
    layout.pair = are_known ? known : std::array<std::size_t, 2>{0, 1};
    if (are_known && names.size() > 2) {
      notes.push_back(fmt::format(
          "{}: the order is taken from {} and the item from {}; if that is wrong, name the columns", file,
          io::quote(names[known[0]]), io::quote(names[known[1]])));
    }
  } else {
    look_at_header(rows, names, options, layout);
    if (options.format == BasketFormat::automatic && layout.marked.empty() && look_like_pairs(rows)) {
      layout.pair = {0, 1};
      notes.push_back(fmt::format(
          "{}: each row is taken for an order and an item; if they are baskets of two, give the format",
          file));
    }
  }
  if (layout.pair && !options.has_header && rows.size() > 1 && rows[1].size() == names.size() &&
      (*layout.pair)[0] < names.size()) {
    const std::size_t order = (*layout.pair)[0];
    layout.has_header = layout.has_header || order == known[0] ||
                        (!io::to_number(names[order]) && io::to_number(rows[1][order]));
  }
  look_for_lists(rows, options, file, layout, notes);
  return layout;
}

}  // namespace headrace::mining

// Baskets whose items are listed within one field.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"
#include "mining/formats/basket_layout.hpp"
#include "mining/formats/readers.hpp"

namespace headrace::mining {
namespace {

constexpr std::string_view separators = ",;|";
constexpr std::size_t nowhere = std::string_view::npos;

bool has_separator(std::string_view field) {
  return field.find_first_of(separators) != nowhere;
}

bool is_plural(std::string_view name) {
  constexpr std::array<std::string_view, 7> words{"items",   "products", "basket",   "baskets",
                                                  "itemset", "articles", "item_list"};
  return std::ranges::count(words, io::lower_case(name)) > 0;
}

/// Of rows that are all equally long, and but for the first, which may be a header.
template <class Test>
std::size_t count_in(const std::vector<Fields>& rows, std::size_t column, const Test& test) {
  return std::count_if(rows.begin() + (rows.size() > 1 ? 1 : 0), rows.end(),
                       [&](const Fields& row) { return test(row[column]); });
}

bool has_repeats(const std::vector<Fields>& rows, std::size_t column) {
  std::set<std::string_view> seen;
  return !std::ranges::all_of(rows, [&](const Fields& row) { return seen.insert(row[column]).second; });
}

/// An item's name may have a comma too, so there must be more to show a list.
std::optional<std::size_t> column_of_lists(const std::vector<Fields>& rows, const Layout& layout) {
  const std::size_t width = rows[0].size();
  const std::size_t body = std::max<std::size_t>(rows.size() - 1, 1);
  if (layout.pair && std::ranges::max(*layout.pair) < width) {
    const auto [order, item] = *layout.pair;
    const bool lists =
        count_in(rows, item, is_bracketed) * 2 >= body ||
        (is_plural(rows[0][item]) && count_in(rows, item, has_separator) > 0 && !has_repeats(rows, order));
    return lists ? std::optional(item) : std::nullopt;
  }
  for (std::size_t column = 0; column < width; ++column) {
    const bool is_alone = width == 1 || (width == 2 && column == 1 && rows.size() > 2 &&
                                         count_in(rows, 0, has_separator) == 0 && !has_repeats(rows, 0));
    const std::size_t separated =
        count_in(rows, column, has_separator) + (width == 1 && has_separator(rows[0][0]) ? 1 : 0);
    if (count_in(rows, column, is_bracketed) == body ||
        (separated > 0 && (width == 1 || is_plural(rows[0][column]))) || (is_alone && 4 * separated > body)) {
      return column;
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_bracketed(std::string_view field) {
  return (field.starts_with('[') && field.ends_with(']')) ||
         (field.starts_with('{') && field.ends_with('}')) ||
         (field.ends_with(')') &&
          (field.starts_with("c(") || field.starts_with("frozenset(") || field.starts_with("('")));
}

Fields items_listed(std::string_view field) {
  while (is_bracketed(field)) {
    field = field.substr(field.find_first_of("[{(") + 1);
    field.remove_suffix(1);
  }
  Fields items;
  while (!(field = io::trim(field)).empty()) {
    const std::string_view mark = field.substr(0, field.starts_with("\"\"") ? 2 : 1);
    const std::size_t closed = mark[0] == '"' || mark[0] == '\'' ? field.find(mark, mark.size()) : nowhere;
    const std::size_t end =
        closed != nowhere ? closed + mark.size() : std::min(field.find_first_of(separators), field.size());
    items.push_back(
        io::trim(closed != nowhere ? field.substr(mark.size(), closed - mark.size()) : field.substr(0, end)));
    field.remove_prefix(std::max<std::size_t>(end, 1));
  }
  return items;
}

void look_for_lists(const std::vector<Fields>& rows, const BasketOptions& options, const std::string& file,
                    Layout& layout, std::vector<std::string>& notes) {
  const std::size_t width = rows[0].size();
  const bool is_said = options.format == BasketFormat::lists;
  if (!is_said &&
      (layout.delimiter == ' ' || options.format != BasketFormat::automatic || !layout.marked.empty())) {
    return;
  }
  const bool is_even = std::ranges::all_of(rows, [&](const Fields& row) { return row.size() == width; });
  std::optional<std::size_t> column = is_even ? column_of_lists(rows, layout) : std::nullopt;
  if (is_said && !options.columns.empty()) {
    column = columns_meant(options.columns.back(), {rows[0].begin(), rows[0].end()}, width, file)[0];
  } else if (is_said && !column) {
    column = layout.pair ? (*layout.pair)[1] : width - 1;
  } else if (!options.columns.empty()) {
    column.reset();
  }
  if (!column) {
    if (is_even && layout.pair && std::ranges::max(*layout.pair) < width &&
        count_in(rows, (*layout.pair)[1], has_separator) > 0 &&
        (is_plural(rows[0][(*layout.pair)[1]]) || !has_repeats(rows, (*layout.pair)[0]))) {
      notes.push_back(file +
                      ": each field is taken for one item; if they list several, give the format as lists");
    }
    return;
  }
  const std::string_view name = rows[0][*column];
  const bool is_named =
      !has_separator(name) && !is_bracketed(name) &&
      (is_plural(name) || (width > 1 && rows[0][0].empty()) ||
       (!options.columns.empty() && name == options.columns.back()) ||
       (is_even && rows.size() > 1 && count_in(rows, *column, is_bracketed) + 1 == rows.size()));
  layout = {.delimiter = layout.delimiter,
            .titles = layout.titles,
            .has_header = options.has_header.value_or(layout.has_header || is_named),
            .list_column = column,
            .columns = width};
  if (!is_said) {
    notes.push_back(
        fmt::format("{}: column {} is taken to list each basket's items; if that is wrong, give the format",
                    file, *column + 1));
  }
}

}  // namespace headrace::mining

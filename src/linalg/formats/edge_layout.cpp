#include "linalg/formats/edge_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "headrace/io/text.hpp"
#include "linalg/formats/numbers.hpp"

namespace headrace::linalg {
namespace {

using Fields = std::vector<std::string_view>;
using Rows = std::span<const Fields>;

// Each list has blanks around every word. Names are compared without their case and punctuation.
constexpr std::string_view source_names =
    " source src from sourceid fromid sourcenode fromnode fromnodeid node1 id1 vertex1 nodea origin start "
    "startid tail ";
constexpr std::string_view target_names =
    " target dst to targetid toid targetnode tonode tonodeid node2 id2 vertex2 nodeb destination dest tgt "
    "end endid head ";
constexpr std::string_view weight_names = " weight weights wgt w value val ";
constexpr std::string_view time_names = " time timestamp date year ";
constexpr std::size_t most_titles = 8;

bool is_among(std::string_view field, std::string_view names) {
  std::string word = io::lower_case(field);
  std::erase_if(word,
                [](char each) { return std::string_view(" _-.:").find(each) != std::string_view::npos; });
  return names.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

std::optional<std::size_t> column_among(const Fields& fields, std::string_view names) {
  const auto found =
      std::ranges::find_if(fields, [&](std::string_view field) { return is_among(field, names); });
  return found == fields.end() ? std::nullopt : std::optional<std::size_t>(found - fields.begin());
}

bool is_known_header(const Fields& fields) {
  return column_among(fields, source_names) && column_among(fields, target_names);
}

bool is_number(std::string_view field) {
  return to_real(field) || to_real_with_comma(field);
}

bool is_numeric(const Fields& fields) {
  return std::ranges::all_of(fields, is_number);
}

bool begins_with_numbers(const Fields& fields) {
  return fields.size() >= 2 && is_number(fields[0]) && is_number(fields[1]);
}

bool has_weight(const Fields& fields, std::size_t column) {
  return column < fields.size() && (is_number(fields[column]) || fields[column].starts_with('{'));
}

/// How many of the first rows are titles or a header.
std::size_t count_leading_rows(Rows rows) {
  const Rows first = rows.first(std::min(rows.size(), most_titles));
  const auto numeric = std::ranges::find_if(first, begins_with_numbers);
  const auto header = std::find_if(first.begin(), numeric, is_known_header);
  // Among names, `start end` further down may well be an edge.
  const auto differs = [&](const Fields& fields) { return fields.size() != header->size(); };
  if (header != numeric && (numeric == header + 1 || std::all_of(first.begin(), header, differs))) {
    return header - first.begin() + 1;
  }
  const std::size_t before = numeric - first.begin();
  const auto is_text = [&](const Fields& fields) {
    return fields.empty() ||
           (!is_number(fields[0]) && (fields.size() != numeric->size() || !is_number(fields[1])));
  };
  if (numeric != first.end() && before <= rows.size() - before &&
      std::all_of(first.begin(), numeric, is_text) &&
      std::ranges::all_of(rows.subspan(before), begins_with_numbers)) {
    return before;
  }
  const auto is_weighted = [](const Fields& fields) { return has_weight(fields, 2); };
  return rows.size() > 1 && rows[0].size() > 2 && !is_weighted(rows[0]) &&
                 std::ranges::all_of(rows.subspan(1), is_weighted)
             ? 1
             : 0;
}

bool all_ids(Rows rows, const EdgeLayout& layout, bool (*test)(std::string_view)) {
  return std::ranges::all_of(rows, [&](const Fields& fields) {
    return fields.size() <= std::max(layout.source, layout.target) ||
           (test(fields[layout.source]) && test(fields[layout.target]));
  });
}

bool is_whole(std::string_view field) {
  return to_whole(field).has_value();
}

bool is_digits(std::string_view field) {
  return field.find_first_not_of("+-0123456789") == std::string_view::npos;
}

bool is_square(Rows rows, bool is_all) {
  return is_all && rows.size() == rows.front().size();
}

bool is_table(Rows rows, bool is_all) {
  constexpr std::size_t widest_edge_list = 16;
  if (!std::ranges::all_of(rows, is_numeric)) {
    return false;
  }
  const std::size_t width = rows.front().size();
  if (std::ranges::all_of(rows, [](const Fields& fields) { return fields.size() < 2; }) ||
      width > widest_edge_list ||
      !all_ids(rows, {}, [](std::string_view field) { return is_digits(field) || is_whole(field); })) {
    return true;
  }
  return is_square(rows, is_all) && (width > 3 || !all_ids(rows, {}, [](std::string_view field) {
                                       return is_digits(field) && !field.starts_with('-');
                                     }));
}

/// `header` is empty if there is none.
void choose_weight(const Place& place, const Fields& header, Rows edges, EdgeLayout& layout) {
  const std::size_t next = std::max(layout.source, layout.target) + 1;
  const std::string_view next_name = next < header.size() ? header[next] : "";
  layout.weight = column_among(header, weight_names);
  if (!layout.weight && next < layout.most_fields && !is_among(next_name, time_names) &&
      header.size() <= next + 1 &&
      std::ranges::any_of(edges, [&](const Fields& fields) { return has_weight(fields, next); })) {
    layout.weight = next;
    if (!next_name.empty()) {
      layout.warnings.push_back(
          place.say(fmt::format("the column {} is taken for the weights", io::quote(next_name))));
    }
  }
  layout.least_fields = std::max(next, layout.weight.value_or(0) + 1);
  std::string unused;
  for (std::size_t column = 0; column < layout.most_fields; ++column) {
    if (column != layout.source && column != layout.target && column != layout.weight) {
      unused += unused.empty() ? "" : ", ";
      unused += column < header.size() && !header[column].empty() ? io::quote(header[column])
                                                                  : std::to_string(column + 1);
    }
  }
  if (!unused.empty()) {
    layout.warnings.push_back(place.say("these columns are not used: " + unused));
  }
}

}  // namespace

std::optional<EdgeLayout> find_edge_layout(std::string_view name, const TextStart& start) {
  EdgeLayout layout{.delimiter = choose_delimiter(start, 2)};
  std::vector<Fields> rows(start.rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    split_fields(start.rows[row].text, layout.delimiter, rows[row]);
    layout.bytes_per_line +=
        static_cast<double>(start.rows[row].text.size()) / static_cast<double>(rows.size());
  }
  const std::size_t leading = count_leading_rows(rows);
  const Rows edges = Rows(rows).subspan(leading);
  const bool is_named = leading > 0 && is_known_header(rows[leading - 1]);
  if (!is_named && is_table(edges, start.is_whole)) {
    return std::nullopt;
  }
  const Place place{.name = name};
  layout.has_header = is_named || (leading > 0 && rows[leading - 1].size() == edges.front().size());
  layout.first_line = leading == 0 ? 1 : start.rows[leading - 1].line + 1;
  for (std::size_t row = 0; row < leading - (is_named ? 1 : 0); ++row) {
    layout.warnings.push_back(Place{.name = name, .line = start.rows[row].line}.say(fmt::format(
        "{} is taken for a title or header, and not for an edge", io::quote(start.rows[row].text))));
  }
  const Fields header = layout.has_header ? rows[leading - 1] : Fields{};
  layout.most_fields = std::max<std::size_t>((is_named ? header : edges.front()).size(), 2);
  if (is_named) {
    layout.source = *column_among(header, source_names);
    layout.target = *column_among(header, target_names);
  } else if (is_square(edges, start.is_whole) && std::ranges::all_of(edges, is_numeric)) {
    layout.warnings.push_back(place.say(fmt::format(
        "it is taken for {0} edges, and not for a matrix of {0} x {0}, which would need decimal points",
        edges.size())));
  }
  layout.ids_are_reals = all_ids(edges, layout, is_whole) && !all_ids(edges, layout, is_digits);
  choose_weight(place, header, edges, layout);
  return layout;
}

}  // namespace headrace::linalg

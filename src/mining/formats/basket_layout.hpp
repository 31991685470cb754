// What the lines of a file of baskets mean.
#pragma once

#include <array>

#include "headrace/mining/itemsets.hpp"

namespace headrace::mining {

using Fields = std::vector<std::string_view>;

bool is_blank_or_comment(std::string_view line);
/// A quoted field keeps any doubled quotes within it. False if a quote is not closed.
bool split(std::string_view line, char delimiter, Fields& fields);
/// As Python, R and JSON print a list or a set.
bool is_bracketed(std::string_view field);
/// The items of a field such as `a, b` or `['a', 'b']`.
Fields items_listed(std::string_view field);
/// Of a field such as 1, 0, True, no, a quantity or nothing.
std::optional<bool> truth_of(std::string_view field);

struct Layout {
  char delimiter = ' ';
  std::size_t titles = 0;  ///< Lines above the header.
  bool has_header = false;
  std::size_t first_column = 0;                      ///< 1 after a column of the rows' names.
  std::optional<std::array<std::size_t, 2>> pair{};  ///< The columns of the order and of the item.
  std::vector<std::string> marked{};                 ///< If the fields are truth values, each column's item.
  std::optional<std::size_t> list_column{};          ///< That of a field which lists the whole basket.
  std::size_t columns = 0;                           ///< Of each row, if there is such a field.
  bool drops_missing = false;
};

/// Changes the layout if the first rows, or the options, say that one field lists a whole basket.
void look_for_lists(const std::vector<Fields>& rows, const BasketOptions& options, const std::string& file,
                    Layout& layout, std::vector<std::string>& notes);

/// From the file's first lines.
Layout layout_of(std::string_view start, const BasketOptions& options, const std::string& file,
                 std::vector<std::string>& notes);

}  // namespace headrace::mining

#include "headrace/io/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "headrace/core/error.hpp"

namespace headrace::io {

std::string csv_rows(std::span<const double> values, std::size_t columns) {
  std::string text;
  for (std::size_t place = 0; place < values.size(); ++place) {
    // Adding a zero takes the sign off a zero.
    fmt::format_to(std::back_inserter(text), "{:.12g}{}", values[place] + 0.0,
                   (place + 1) % columns == 0 ? '\n' : ',');
  }
  return text;
}

std::string csv_field(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) {
    return text;
  }
  std::string field = "\"";
  for (const char character : text) {
    field.append(character == '"' ? 2 : 1, character);
  }
  return field + '"';
}

std::vector<double> Table::column(std::string_view name) const {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw InputError(fmt::format("the table has no column '{}'", name));
  }
  std::vector<double> taken;
  for (std::size_t place = found - names.begin(); place < values.size(); place += names.size()) {
    taken.push_back(values[place]);
  }
  return taken;
}

std::string to_csv(const Table& table) {
  std::string text;
  for (const std::string& name : table.names) {
    text += csv_field(name) + (&name == &table.names.back() ? '\n' : ',');
  }
  return text + csv_rows(table.values, table.names.size());
}

}  // namespace headrace::io

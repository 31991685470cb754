#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace headrace::io {

/// Numbers in named columns, row after row.
struct Table {
  std::vector<std::string> names{};
  std::vector<double> values{};

  std::int64_t rows() const { return names.empty() ? 0 : std::ssize(values) / std::ssize(names); }
  /// Throws InputError if there is none of that name.
  std::vector<double> column(std::string_view name) const;
};

/// With a line of names.
std::string to_csv(const Table& table);

/// Without one.
std::string csv_rows(std::span<const double> values, std::size_t columns);
/// In quotes if it needs them.
std::string csv_field(const std::string& text);

}  // namespace headrace::io

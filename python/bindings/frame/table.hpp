#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "headrace/core/device.hpp"

namespace headrace::python {

/// A job's result in columns, which is filled without the GIL.
class Table {
 public:
  enum class Kind : std::uint8_t { integer, real, text };
  /// Its alternatives are in the order of the kinds.
  using Field = std::variant<std::int64_t, double, std::string_view>;

  void add_columns(Kind kind, std::initializer_list<std::string_view> names);
  /// Fills the next cells, from left to right and then down.
  void add(std::initializer_list<Field> fields);

  std::size_t rows() const { return columns_.empty() ? 0 : cells_ / columns_.size(); }
  nanobind::tuple first_row() const;
  /// NumPy arrays, and lists for text. It leaves the table empty.
  nanobind::dict take_columns();

  Device device = Device::cpu();
  std::vector<std::string> warnings;

 private:
  struct Column {
    std::string name;
    Kind kind;
    std::vector<std::int64_t> integers{};  ///< For text, where each field ends.
    std::vector<double> reals{};
    std::string text{};
  };

  std::vector<Column> columns_;
  std::size_t cells_ = 0;
  std::size_t next_column_ = 0;
};

void bind_table(nanobind::module_& native);

}  // namespace headrace::python

#include "frame/table.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "frame/gil.hpp"
#include "frame/results.hpp"
#include "frame/text.hpp"

namespace headrace::python {
namespace {

/// Names come again and again, so recent fields share their objects.
nb::list list_of_fields(std::string_view text, const std::vector<std::int64_t>& ends) {
  constexpr std::size_t rows_between_signals = 1 << 16;
  std::vector<std::pair<std::string_view, nb::handle>> recent(std::min<std::size_t>(ends.size(), 4096));
  nb::list list;
  for (std::size_t row = 0; row < ends.size(); ++row) {
    const std::int64_t begin = row == 0 ? 0 : ends[row - 1];
    const std::string_view field = text.substr(begin, ends[row] - begin);
    auto& [known, object] = recent[std::hash<std::string_view>()(field) % recent.size()];
    if (object.is_valid() && known == field) {
      list.append(object);
    } else {
      const nb::str made = to_str(field);
      list.append(made);
      known = field;
      object = made;
    }
    if (row % rows_between_signals == 0) {
      handle_signals();
    }
  }
  return list;
}

}  // namespace

void Table::add_columns(Kind kind, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    columns_.push_back({.name = std::string(name), .kind = kind});
  }
}

void Table::add(std::initializer_list<Field> fields) {
  for (const Field& field : fields) {
    Column& column = columns_[next_column_];
    next_column_ = next_column_ + 1 == columns_.size() ? 0 : next_column_ + 1;
    if (column.kind == Kind::integer) {
      column.integers.push_back(std::get<std::int64_t>(field));
    } else if (column.kind == Kind::real) {
      column.reals.push_back(std::get<double>(field));
    } else {
      column.text += std::get<std::string_view>(field);
      column.integers.push_back(std::ssize(column.text));
    }
  }
  cells_ += fields.size();
}

nb::tuple Table::first_row() const {
  nb::list row;
  for (const Column& column : columns_) {
    if (column.kind == Kind::integer) {
      row.append(column.integers.at(0));
    } else if (column.kind == Kind::real) {
      row.append(column.reals.at(0));
    } else {
      row.append(to_str(std::string_view(column.text).substr(0, column.integers.at(0))));
    }
  }
  return nb::tuple(row);
}

nb::dict Table::take_columns() {
  nb::dict columns;
  for (Column& each : std::exchange(columns_, {})) {
    Column column = std::move(each);
    if (column.kind == Kind::integer) {
      columns[column.name.c_str()] = to_array(std::move(column.integers));
    } else if (column.kind == Kind::real) {
      columns[column.name.c_str()] = to_array(std::move(column.reals));
    } else {
      columns[column.name.c_str()] = list_of_fields(column.text, column.integers);
    }
  }
  return columns;
}

void bind_table(nb::module_& native) {
  nb::class_<Table>(native, "Table")
      .def("__len__", &Table::rows)
      .def("first_row", &Table::first_row)
      .def("take_columns", &Table::take_columns)
      .def("device", [](const Table& table) { return to_str(to_string(table.device)); })
      .def("warnings", [](const Table& table) { return to_list(table.warnings); });
}

}  // namespace headrace::python

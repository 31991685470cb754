#pragma once

#include <span>

#include "headrace/mining/table.hpp"

namespace headrace::mining {

/// A table, row by row.
class TableBuilder {
 public:
  /// Chooses among so many columns, of which the first may be the rows' names.
  TableBuilder(const TableOptions& options, std::string file, std::vector<std::string> names,
               std::size_t count, bool has_row_names);

  const std::vector<std::size_t>& chosen() const { return chosen_; }
  std::optional<std::size_t> label_column() const { return label_column_; }
  bool has_row_names() const { return has_row_names_; }
  Table& table() { return table_; }

  /// What is wrong with the chosen columns' values, such as `column 3 is missing`, or nothing.
  std::string fault_in(std::span<const double> values) const;
  /// False if the row is dropped.
  bool add(std::span<const double> values);
  void drop() { table_.dropped.push_back(table_.rows + std::ssize(table_.dropped)); }
  Table finish();

 private:
  const TableOptions* options_;
  std::string file_;
  std::vector<std::string> names_;
  std::vector<std::size_t> chosen_;
  std::optional<std::size_t> label_column_;
  bool has_row_names_;
  Table table_;
};

}  // namespace headrace::mining

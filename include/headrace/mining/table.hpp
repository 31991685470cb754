// Rows of numbers, and their files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "headrace/core/transfer.hpp"

namespace headrace::mining {

/// Floats or doubles that someone else owns, row after row. Values must be finite and within 1e70.
struct Matrix {
  const void* values = nullptr;
  bool is_single = false;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  Memory memory = Memory::host;

  Matrix() = default;
  Matrix(const float* first, std::int64_t height, std::int64_t width, Memory where = Memory::host)
      : values(first), is_single(true), rows(height), columns(width), memory(where) {}
  Matrix(const double* first, std::int64_t height, std::int64_t width, Memory where = Memory::host)
      : values(first), rows(height), columns(width), memory(where) {}

  HEADRACE_HOST_DEVICE double at(std::int64_t row, std::int64_t column) const {
    return is_single ? static_cast<const float*>(values)[row * columns + column]
                     : static_cast<const double*>(values)[row * columns + column];
  }
  std::int64_t row_bytes() const { return columns * (is_single ? 4 : 8); }
  Matrix part(std::int64_t first, std::int64_t count) const {
    Matrix some = *this;
    some.values = static_cast<const char*>(values) + first * row_bytes();
    some.rows = count;
    return some;
  }
};

/// What becomes of a row with a missing value. One that is kept has NaN there.
enum class Missing : std::uint8_t { refuse, drop, keep };

struct TableOptions {
  /// Names, numbers from 1, or ranges such as `3-32`, of the file's columns. Without any, all but the rows'
  /// names.
  std::vector<std::string> columns{};
  std::optional<bool> has_header{};
  std::optional<bool> has_row_names{};
  Missing missing = Missing::refuse;
  bool transpose = false;      ///< After the columns are chosen and the rows dropped.
  std::string label_column{};  ///< One that is kept as text, and is not among the values.
  bool needs_labels = true;    ///< If not, the file may lack that column.
};

struct Table {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::variant<std::vector<float>, std::vector<double>>
      values{};                          ///< Floats, if those hold every value exactly.
  std::vector<std::string> row_names{};  ///< Each of these may be empty.
  std::vector<std::string> column_names{};
  std::vector<std::string> labels{};
  std::vector<std::int64_t> dropped{};  ///< The file's rows, from 0, which lacked a value.
  std::vector<std::string> notes{};     ///< What the user should know.

  Matrix matrix() const;
  /// A row's number in the file, which counts those that were dropped.
  std::int64_t number_of(std::int64_t row) const;
  /// Its name, or else that number.
  std::string name_of(std::int64_t row) const;
};

/// Delimited text, .npy, or by their extensions .fvecs, .bvecs and .ivecs.
Table read_table(const std::filesystem::path& path, const TableOptions& options = {},
                 const Cancellation& cancellation = {});

/// Each column's mean and population standard deviation, without its missing values. A constant one has 1.
struct Scaling {
  std::vector<double> means{};
  std::vector<double> deviations{};
};
Scaling scaling_of(const Table& table);
void standardize(Table& table, const Scaling& scaling);

}  // namespace headrace::mining

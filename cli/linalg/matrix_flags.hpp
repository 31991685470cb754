// What the linalg commands share: flags, the reading of matrices and vectors, and the choice of a precision.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "frame/files.hpp"
#include "headrace/linalg/files.hpp"
#include "headrace/linalg/spmv.hpp"

namespace headrace::cli {

Argument matrix_argument(std::filesystem::path& path, std::string name = "A");
Flag precision_flag(bool& single);
Flag storage_flag(linalg::Storage& storage);
Flag block_flag(int& block, std::string help);
Flag format_flag(std::optional<linalg::DenseFormat>& format);
Flag tolerance_flag(std::optional<double>& tolerance, std::string help, std::string by_default);
Flag iterations_flag(std::int64_t& iterations);

/// Passes on the reader's warnings.
linalg::MatrixFile read_matrix(Invocation& invocation, const std::filesystem::path& path);

/// Columns of `rows` elements from a file, in which one vector may also be a row. `name` is for messages.
linalg::DenseMatrix read_columns(Invocation& invocation, const std::filesystem::path& path, std::int64_t rows,
                                 std::string_view name);

/// To an output that may be null, in the format that was asked for or that its name says.
void write_array(Invocation& invocation, io::Output* output, const linalg::DenseMatrix& array,
                 std::optional<linalg::DenseFormat> format, bool single);

/// Throws InputError if the largest is outside single precision's range, and warns if others are.
std::vector<float> to_single(Invocation& invocation, const std::vector<double>& values);

template <linalg::Real T>
std::vector<T> in_precision(Invocation& invocation, std::vector<double> values) {
  if constexpr (std::is_same_v<T, float>) {
    return to_single(invocation, std::exchange(values, {}));
  } else {
    return values;
  }
}

template <linalg::Real T>
std::vector<double> in_double(std::vector<T> values) {
  if constexpr (std::is_same_v<T, float>) {
    return {values.begin(), values.end()};
  } else {
    return values;
  }
}

template <linalg::Real T>
linalg::SparseMatrix<T> in_precision(Invocation& invocation, linalg::SparseMatrix<double> matrix) {
  return {matrix.rows, matrix.columns, std::move(matrix.offsets), std::move(matrix.indices),
          in_precision<T>(invocation, std::move(matrix.values))};
}

/// Without overflow.
double norm_of(View<const double> vector);

}  // namespace headrace::cli

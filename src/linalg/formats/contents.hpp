// What the readers of all formats give, and the steps that they share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/linalg/files.hpp"
#include "linalg/sparse/triplets.hpp"

namespace headrace::linalg {

/// A file as it is, before it is turned into what the caller wants.
struct Contents {
  MatrixFile file{};
  std::optional<DenseMatrix> dense{};  ///< If there is one, the file's sparse matrix is not filled.
  bool declared_symmetric = false;
  std::int64_t first_number = 1;  ///< What the format calls the first row.
  std::vector<std::string> names{};
  std::vector<std::int64_t> numbers{};
};

/// A file, or one of its lines, for messages.
struct Place {
  std::string_view name;
  std::int64_t line = 0;  ///< 0: the whole file.

  /// `file:line: text`.
  std::string say(std::string_view text) const;
  /// Throws InputError.
  [[noreturn]] void fail(std::string_view cause) const;
};

/// What a header says of a sparse matrix.
struct SparseShape {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
  Mirror mirror = Mirror::none;
};

/// Throws InputError if there cannot be such a matrix.
void check_sizes(const Place& place, std::int64_t rows, std::int64_t columns, Mirror mirror = Mirror::none);

/// Throws InputError if the file is known to be smaller than what its header announces.
void check_file_size(const Place& place, const io::Input& input, double least_bytes,
                     std::string_view announced);

/// An empty vector with room for the entries. Throws MemoryError unless there is room for their matrix too.
std::vector<Triplet> room_for_entries(CpuExecutor& cpu, const Place& place, const SparseShape& shape);

/// The matrix of a file's entries. Throws InputError if it is not finite, or has a mirror and is given from
/// both sides. Messages count rows and columns from `first_number`.
SparseMatrix<double> matrix_of_entries(CpuExecutor& cpu, const Place& place, const SparseShape& shape,
                                       View<const Triplet> entries, std::int64_t first_number);

/// The first entry whose value is not finite.
std::optional<Triplet> find_not_finite(CpuExecutor& cpu, const SparseMatrix<double>& matrix);

std::optional<double> value_at(const SparseMatrix<double>& matrix, Index row, Index column);

/// Of a matrix that is given row by row.
DenseMatrix dense_of_rows(CpuExecutor& cpu, std::int64_t rows, std::int64_t columns,
                          std::vector<double> values);

/// Where an array keeps the element (layer, row, column).
struct Strides {
  std::int64_t layer = 0;
  std::int64_t row = 0;
  std::int64_t column = 0;
};

/// Moves the values of a matrix from these strides to its own.
void rearrange(CpuExecutor& cpu, DenseMatrix& matrix, Strides from);

}  // namespace headrace::linalg

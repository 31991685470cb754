#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "headrace/linalg/files.hpp"
#include "linalg/matrices.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"

namespace headrace::linalg {

class LinalgTest : public test::BackendTest {
 protected:
  static std::filesystem::path folder() { return test::data_path("linalg"); }

  SparseMatrix<double> read(const std::string& name) {
    return read_matrix(context().cpu(), io::Input(folder() / name)).matrix;
  }

  /// Row `i` has `length(i)` entries in random columns, less those that coincide.
  template <class Length>
  SparseMatrix<double> random_matrix(Index rows, Index columns, const Length& length) {
    std::vector<Triplet> entries;
    for (Index row = 0; row < rows; ++row) {
      for (int entry = length(row); entry > 0; --entry) {
        const std::uint64_t key = 2 * entries.size();
        entries.push_back({row, static_cast<Index>(uniform(key) * columns), uniform(key + 1) - 0.5});
      }
    }
    return from_triplets(context().cpu(), rows, columns, view_of(entries));
  }

  SparseMatrix<double> from_rows(const std::vector<std::vector<double>>& rows) {
    std::vector<Triplet> entries;
    for (Index row = 0; row < std::ssize(rows); ++row) {
      for (Index column = 0; column < std::ssize(rows[row]); ++column) {
        if (rows[row][column] != 0) {
          entries.push_back({row, column, rows[row][column]});
        }
      }
    }
    return from_triplets(context().cpu(), std::ssize(rows), std::ssize(rows[0]), view_of(entries));
  }
};

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
  return {values.begin(), values.end()};
}

template <Real T>
SparseMatrix<T> converted(const SparseMatrix<double>& matrix) {
  return {matrix.rows, matrix.columns, matrix.offsets, matrix.indices, converted<T>(matrix.values)};
}

inline std::vector<double> ones(std::int64_t size) {
  std::vector<double> vector(size, 1);
  return vector;
}

/// The message of the InputError that `body` must throw.
template <class Body>
std::string refusal(const Body& body) {
  try {
    body();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

using testing::HasSubstr;

}  // namespace headrace::linalg

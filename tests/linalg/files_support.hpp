// What the tests of the file formats share.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/linalg/files.hpp"
#include "support/oracle.hpp"

namespace headrace::linalg {

class FilesTest : public testing::Test {
 protected:
  using Rows = std::vector<std::vector<double>>;

  /// A text, and a part of the message that it gets.
  struct Refusal {
    std::string text;
    std::string message;
  };

  CpuExecutor& cpu() { return context_.cpu(); }

  static io::Input input(std::string text, std::string name = "a") {
    return io::Input::from_memory(std::move(name), std::move(text));
  }
  MatrixFile matrix_of(std::string text) { return read_matrix(cpu(), input(std::move(text))); }
  DenseMatrix dense_of(std::string text) { return read_dense(cpu(), input(std::move(text))); }

  static Rows rows_of(const SparseMatrix<double>& matrix) {
    Rows rows(matrix.rows, std::vector<double>(matrix.columns));
    for (std::int64_t row = 0; row < matrix.rows; ++row) {
      for (Offset entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
        rows[row][matrix.indices[entry]] = matrix.values[entry];
      }
    }
    return rows;
  }

  static bool are_equal(const SparseMatrix<double>& one, const SparseMatrix<double>& other) {
    return one.columns == other.columns && one.offsets == other.offsets && one.indices == other.indices &&
           one.values == other.values;
  }

  void expect_matrix(const std::string& text, const Rows& rows) {
    EXPECT_EQ(rows_of(matrix_of(text).matrix), rows) << text;
  }

  void expect_refusals(const std::vector<Refusal>& refusals, const std::string& name = "a") {
    for (const Refusal& refusal : refusals) {
      EXPECT_THAT(test::error_of([&] { read_matrix(cpu(), input(refusal.text, name)); }),
                  testing::HasSubstr(refusal.message))
          << refusal.text;
    }
  }

  static void expect_warning(const std::vector<std::string>& warnings, const std::string& part) {
    ASSERT_EQ(warnings.size(), 1) << part;
    EXPECT_THAT(warnings.front(), testing::HasSubstr(part));
  }

 private:
  Context context_{{.device = Device::cpu(), .threads = 3, .max_memory = std::int64_t{1} << 28}};
};

}  // namespace headrace::linalg

#include <algorithm>
#include <cmath>

#include "linalg/commands.hpp"
#include "linalg/matrix_flags.hpp"

namespace headrace::cli {
namespace {

class SpmvCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description = "The product of a sparse matrix and a vector, or each of several columns.",
        .arguments = {matrix_argument(file_),
                      {"X", "A file of the vector; or ones, the default; or ramp, which is 1/n, 2/n, ... 1",
                       store(vector_), Arity::optional}},
        .groups = {{.title = "Product",
                    .flags = {storage_flag(options_.storage),
                              block_flag(options_.block, "The size of the matrix's blocks"),
                              precision_flag(single_), format_flag(format_)}}},
        .examples = {"headrace linalg spmv examples/linalg/stiffness.mtx examples/linalg/load.txt -o y.npy",
                     "headrace linalg spmv examples/linalg/stiffness.mtx ramp --storage hmec --json"}};
  }

  ExitStatus run(Invocation& invocation) override {
    io::Output* const output = invocation.open_result(checked_inputs({file_, vector_}));
    linalg::MatrixFile file = read_matrix(invocation, file_);
    linalg::DenseMatrix x = read_vector(invocation, file.matrix.columns);
    options_.block = options_.block > 0 || file.block == 1 ? options_.block : file.block;
    options_.products = x.columns;
    Figures& figures = invocation.figures();
    figures.add("rows", file.matrix.rows);
    figures.add("columns", file.matrix.columns);
    figures.add("entries", file.matrix.values.size());

    linalg::DenseMatrix y{file.matrix.rows, x.columns};
    y.values = single_ ? multiply<float>(invocation, file, x) : multiply<double>(invocation, file, x);
    invocation.begin_write();
    write_array(invocation, output, y, format_, single_);
    figures.add("norm", norm_of(view_of(y.values)));
    if (!std::ranges::all_of(y.values, [](double element) { return std::isfinite(element); })) {
      invocation.error("the product overflows; try scaling the matrix or the vector");
      return ExitStatus::no_result;
    }
    return ExitStatus::done;
  }

 private:
  linalg::DenseMatrix read_vector(Invocation& invocation, std::int64_t size) const {
    if (vector_ != "ones" && vector_ != "ramp") {
      return read_columns(invocation, vector_, size, "the vector");
    }
    linalg::DenseMatrix x{.rows = size, .columns = 1, .values = std::vector<double>(size, 1)};
    for (std::int64_t row = 0; row < size && vector_ == "ramp"; ++row) {
      x.values[row] = static_cast<double>(row + 1) / static_cast<double>(size);
    }
    return x;
  }

  template <linalg::Real T>
  std::vector<double> multiply(Invocation& invocation, linalg::MatrixFile& file,
                               linalg::DenseMatrix& columns) const {
    const linalg::SparseMatrix<T> matrix = in_precision<T>(invocation, std::move(file.matrix));
    const std::vector<T> x = in_precision<T>(invocation, std::move(columns.values));
    std::vector<T> y(matrix.rows * columns.columns);
    linalg::Product<T> product(invocation.begin_compute(), matrix.view(), options_);
    for (std::int64_t column = 0; column < columns.columns; ++column) {
      product.multiply(view_of(x).subview(column * matrix.columns, matrix.columns),
                       view_of(y).subview(column * matrix.rows, matrix.rows));
    }
    invocation.figures().add("storage", to_string(product.storage()));
    invocation.figures().add("block", product.block());
    invocation.figures().add("bytes", product.bytes());
    invocation.set_device(product.device());
    return in_double(std::move(y));
  }

  std::filesystem::path file_;
  std::string vector_ = "ones";
  linalg::ProductOptions options_;
  std::optional<linalg::DenseFormat> format_;
  bool single_ = false;
};

}  // namespace

std::unique_ptr<Command> make_linalg_spmv() {
  return std::make_unique<SpmvCommand>();
}

}  // namespace headrace::cli

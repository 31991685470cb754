#include "headrace/linalg/chol.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "frame/values.hpp"
#include "linalg/commands.hpp"
#include "linalg/matrix_flags.hpp"

namespace headrace::cli {
namespace {

using linalg::CholAlgorithm;
using linalg::DenseMatrix;

constexpr Choices<CholAlgorithm, 4> algorithms{{{"auto", CholAlgorithm::automatic},
                                                {"tiles", CholAlgorithm::tiles},
                                                {"cusolver", CholAlgorithm::cusolver},
                                                {"hybrid", CholAlgorithm::hybrid}}};

/// The largest |b - A x| / |b| among the columns. A is symmetric, so its columns serve as rows.
double worst_residual(CpuExecutor& cpu, const DenseMatrix& matrices, const DenseMatrix& b,
                      const DenseMatrix& x) {
  const std::int64_t size = matrices.rows;
  std::vector<double> differences(b.values.size());
  cpu.parallel_for(std::ssize(differences), 1 + 65536 / size, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) {
      const auto row = matrices.values.begin() + (index / (size * b.columns) * size + index % size) * size;
      differences[index] =
          b.values[index] -
          std::transform_reduce(row, row + size, x.values.begin() + index / size * size, 0.0);
    }
  });
  double worst = 0;
  for (std::int64_t first = 0; first < std::ssize(differences); first += size) {
    const double norm = norm_of(view_of(differences).subview(first, size));
    const double residual = norm == 0 ? 0 : norm / norm_of(view_of(b.values).subview(first, size));
    worst = residual > worst || std::isnan(residual) ? residual : worst;
  }
  return worst;
}

std::vector<double> log_determinants(const DenseMatrix& factors) {
  std::vector<double> sums(factors.count, 0);
  for (std::int64_t column = 0; column < factors.count * factors.rows; ++column) {
    sums[column / factors.rows] +=
        2 * std::log(factors.values[column * factors.rows + column % factors.rows]);
  }
  return sums;
}

class CholCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "The Cholesky factor L of a dense symmetric positive definite matrix, A = L L', or of each in a "
            "stack. It writes L, or with --rhs the solution. For a large sparse matrix use 'linalg solve'.",
        .arguments = {{"A", "A matrix in any format, a table of numbers, or a stack of matrices in .npy",
                       store(file_)}},
        .groups =
            {{.title = "Cholesky",
              .flags =
                  {{.name = "--rhs",
                    .value = "FILE",
                    .help =
                        "Solve A x = b, for one or more columns; or row-sums, which is A times ones. For a "
                        "stack it has a row for each matrix, or is a stack too",
                    .by_default = "none",
                    .set = {store(rhs_), {"row-sums"}}},
                   {.name = "--factor",
                    .value = "FILE",
                    .help = "Write L here, beside the solution",
                    .by_default = "none",
                    .set = store(factor_file_)},
                   {.name = "--algorithm",
                    .value = "NAME",
                    .help = "tiles: our own kernels, on either device\n"
                            "cusolver: on a GPU\n"
                            "hybrid: CPU panels under GPU updates, also for a matrix beyond the GPU's memory",
                    .by_default = "auto: the fastest for the size",
                    .set = store(options_.algorithm, one_of(algorithms))},
                   precision_flag(single_),
                   format_flag(format_)}}},
        .examples = {
            "headrace linalg chol examples/linalg/stiffness.mtx --rhs examples/linalg/load.txt --json"}};
  }

  ExitStatus run(Invocation& invocation) override {
    const Paths inputs = checked_inputs({file_, rhs_});
    io::Output* const output = invocation.open_result(inputs);
    io::Output* const factor_output =
        factor_file_.empty() ? nullptr : &invocation.open_output(factor_file_, inputs);
    DenseMatrix factors = linalg::read_dense(invocation.cpu(), io::Input(file_, invocation.cancellation()));
    if (factors.rows != factors.columns || factors.values.empty()) {
      throw InputError(factors.values.empty()
                           ? fmt::format("{} has no elements", file_.string())
                           : fmt::format("Cholesky needs a square matrix, and {} is {} by {}", file_.string(),
                                         factors.rows, factors.columns));
    }
    const DenseMatrix matrices = rhs_.empty() ? DenseMatrix() : factors;
    bool as_rows = false;
    const DenseMatrix b = rhs_.empty() ? DenseMatrix() : right_hand_side(invocation, matrices, as_rows);
    DenseMatrix x = b;
    const linalg::CholReport report =
        single_ ? factor<float>(invocation, factors, x) : factor<double>(invocation, factors, x);

    Figures& figures = invocation.figures();
    const std::vector<double> determinants = log_determinants(factors);
    figures.add("rows", factors.rows);
    figures.add("matrices", factors.count);
    figures.add("algorithm", to_string(report.algorithm));
    factors.stacked ? figures.add("log_abs_det", determinants) : figures.add("log_abs_det", determinants[0]);
    const double residual = rhs_.empty() ? 0 : worst_residual(invocation.cpu(), matrices, b, x);
    figures.add("residual", rhs_.empty() ? std::nullopt : std::optional(residual));
    invocation.begin_write();
    x = as_rows ? transposed(x) : x;
    write_array(invocation, output, rhs_.empty() ? factors : x, format_, single_);
    write_array(invocation, factor_output, factors, format_, single_);
    invocation.set_device(report.device);
    constexpr double useless = 0.1;
    if (!(residual < (single_ ? 1e-3 : 1e-8))) {
      const std::string message = fmt::format(
          "the solution leaves a residual of {:.3g}: the matrix is nearly singular, or too badly scaled",
          residual);
      residual < useless ? invocation.warn(message) : invocation.error(message);
    }
    return residual < useless ? ExitStatus::done : ExitStatus::no_result;
  }

 private:
  /// Between a table with a row for each matrix and a stack of single columns.
  static DenseMatrix transposed(const DenseMatrix& from) {
    const std::int64_t columns = from.stacked ? from.count : from.columns;
    DenseMatrix to =
        from.stacked ? DenseMatrix{from.count, from.rows} : DenseMatrix{from.columns, 1, from.rows, true};
    to.values.resize(from.values.size());
    for (std::int64_t index = 0; index < std::ssize(to.values); ++index) {
      to.values[index % from.rows * columns + index / from.rows] = from.values[index];
    }
    return to;
  }

  DenseMatrix right_hand_side(Invocation& invocation, const DenseMatrix& matrices, bool& as_rows) const {
    const std::int64_t size = matrices.rows;
    if (rhs_ == "row-sums") {
      as_rows = matrices.stacked;
      DenseMatrix sums{size, 1, matrices.count, matrices.stacked};
      for (auto column = matrices.values.begin(); column != matrices.values.end(); column += size) {
        sums.values.push_back(std::accumulate(column, column + size, 0.0));
      }
      return sums;
    }
    if (!matrices.stacked) {
      return read_columns(invocation, rhs_, size, "the right-hand side");
    }
    DenseMatrix b = linalg::read_dense(invocation.cpu(), io::Input(rhs_, invocation.cancellation()));
    as_rows = !b.stacked;
    b = as_rows && !b.values.empty() ? transposed(b) : b;
    if (b.rows != size || b.count != matrices.count || b.values.empty()) {
      throw InputError(fmt::format(
          "{0}: the right-hand sides of this stack must be {1} by {2}, or {1} by {2} by any number",
          rhs_.string(), matrices.count, size));
    }
    return b;
  }

  template <linalg::Real T>
  linalg::CholReport factor(Invocation& invocation, DenseMatrix& matrices, DenseMatrix& x) const {
    std::vector<T> values = in_precision<T>(invocation, std::move(matrices.values));
    std::vector<T> solution = in_precision<T>(invocation, std::move(x.values));
    Context& context = invocation.begin_compute();
    const linalg::SquareMatrices<T> squares{view_of(values), matrices.rows, matrices.count};
    const linalg::CholReport report = chol(context, squares, options_);
    chol_solve(context, squares, view_of(solution));
    matrices.values = in_double(std::move(values));
    x.values = in_double(std::move(solution));
    return report;
  }

  std::filesystem::path file_;
  std::filesystem::path rhs_;
  std::filesystem::path factor_file_;
  linalg::CholOptions options_;
  std::optional<linalg::DenseFormat> format_;
  bool single_ = false;
};

}  // namespace

std::unique_ptr<Command> make_linalg_chol() {
  return std::make_unique<CholCommand>();
}

}  // namespace headrace::cli

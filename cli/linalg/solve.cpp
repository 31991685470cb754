#include "headrace/linalg/solve.hpp"

#include <fmt/core.h>

#include <numeric>

#include "frame/values.hpp"
#include "headrace/linalg/plots.hpp"
#include "linalg/commands.hpp"
#include "linalg/matrix_flags.hpp"

namespace headrace::cli {
namespace {

using linalg::Method;
using linalg::Ordering;
using linalg::Preconditioner;

constexpr Choices<Method, 5> methods{{{"auto", Method::automatic},
                                      {"cg", Method::cg},
                                      {"bicgstab", Method::bicgstab},
                                      {"gmres", Method::gmres},
                                      {"ldlt", Method::ldlt}}};
constexpr Choices<Preconditioner, 5> preconditioners{{{"auto", Preconditioner::automatic},
                                                      {"none", Preconditioner::none},
                                                      {"jacobi", Preconditioner::jacobi},
                                                      {"ic0", Preconditioner::ic0},
                                                      {"ilu0", Preconditioner::ilu0}}};
constexpr Choices<Ordering, 5> orderings{{{"auto", Ordering::automatic},
                                          {"natural", Ordering::natural},
                                          {"amd", Ordering::amd},
                                          {"color", Ordering::color},
                                          {"metis", Ordering::metis}}};

linalg::DenseMatrix row_sums(const linalg::SparseMatrix<double>& matrix) {
  linalg::DenseMatrix sums{.rows = matrix.rows, .columns = 1, .values = std::vector<double>(matrix.rows)};
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    sums.values[row] = std::accumulate(matrix.values.begin() + matrix.offsets[row],
                                       matrix.values.begin() + matrix.offsets[row + 1], 0.0);
  }
  return sums;
}

void add_figures(Figures& figures, const linalg::SolveReport& report) {
  const linalg::AnalysisOptions& chosen = report.plan.options;
  figures.add("converged", report.converged());
  figures.add("outcome", to_string(report.outcome));
  figures.add("iterations", report.iterations);
  figures.add("residual", report.residual);
  figures.add("method", to_string(chosen.method));
  figures.add("pc", to_string(chosen.preconditioner));
  figures.add("order", to_string(chosen.ordering));
  figures.add("storage", to_string(chosen.storage));
  figures.add("block", chosen.block);
  figures.add("matched", report.plan.matched);
  figures.add("shift", report.factors.shift);
  figures.add("levels", report.plan.levels);
  if (const auto& inertia = report.factors.inertia) {
    figures.add("inertia", std::vector{inertia->positive, inertia->negative, inertia->zero});
    figures.add("log_abs_det", report.factors.log_abs_det);
    figures.add("factor_entries", report.plan.factor_entries);
    figures.add("delayed_pivots", report.factors.delayed_pivots);
  }
}

class SolveCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "Solves A x = b for a sparse A, and writes x. The residual that it reports is computed anew from "
            "that x. If it is above the tolerance, or if ldlt finds A singular, the status is 1.",
        .arguments = {matrix_argument(file_)},
        .groups = {system_flags(), method_flags()},
        .examples = {
            "headrace linalg solve examples/linalg/stiffness.mtx --rhs row-sums --method cg --plot cg.png"}};
  }

  ExitStatus run(Invocation& invocation) override {
    const Paths inputs = checked_inputs({file_, rhs_, guess_});
    io::Output* const output = invocation.open_result(inputs);
    const PlotFile plot(invocation, plot_, inputs);
    linalg::MatrixFile file = read_matrix(invocation, file_);
    linalg::DenseMatrix b = right_hand_side(invocation, file);
    linalg::DenseMatrix x = first_guess(invocation, b);
    if (options_.analysis.block == 0 && file.block > 1) {
      options_.analysis.block = file.block;
    }
    invocation.figures().add("rows", file.matrix.rows);
    const linalg::SolveReport report =
        single_ ? solve<float>(invocation, file, b, x) : solve<double>(invocation, file, b, x);

    invocation.begin_write();
    invocation.warn(report.notes);
    if (report.factors.shift > 0) {
      invocation.warn(
          fmt::format("the incomplete factorisation broke down, so it is that of A + {:g} diag(A)",
                      report.factors.shift));
    }
    if (!report.converged()) {
      invocation.error(report.message);
    }
    write_array(invocation, output, x, format_, single_);
    if (plot.is_wanted()) {
      plot.write(convergence_plot(report, file_.filename().string()));
    }
    if (invocation.options().output && report.converged()) {
      invocation.narrate(fmt::format("{} converged: {} iterations, residual {:.2e}\n",
                                     to_string(report.plan.options.method), report.iterations,
                                     report.residual));
    }
    add_figures(invocation.figures(), report);
    invocation.set_device(report.plan.device);
    return report.converged() ? ExitStatus::done : ExitStatus::no_result;
  }

 private:
  FlagGroup system_flags() {
    return {.title = "System",
            .flags = {{.name = "--rhs",
                       .value = "FILE",
                       .help = "b, of one or more columns; or row-sums, which is A times ones; or ones",
                       .by_default = "that of a Harwell-Boeing file, else row-sums",
                       .set = {store(rhs_), {"row-sums", "ones"}}},
                      {.name = "--x0",
                       .value = "FILE",
                       .help = "The first guess",
                       .by_default = "zeros",
                       .set = store(guess_)},
                      tolerance_flag(options_.stop.tolerance, "On |b - Ax| / |b|",
                                     "1e-8, or 1e-5 in single precision"),
                      iterations_flag(options_.stop.max_iterations),
                      precision_flag(single_),
                      format_flag(format_),
                      plot_flag(plot_, "the residual at each iteration")}};
  }

  FlagGroup method_flags() {
    linalg::AnalysisOptions& analysis = options_.analysis;
    return {
        .title = "Method",
        .flags = {{.name = "--method",
                   .value = "NAME",
                   .help = "cg: for a symmetric definite matrix\n"
                           "bicgstab, gmres: for any\n"
                           "ldlt: direct, for any symmetric matrix",
                   .by_default = "auto: by the matrix, and a sturdier one if that fails",
                   .set = store(analysis.method, one_of(methods))},
                  {.name = "--pc",
                   .value = "NAME",
                   .help = "The preconditioner: none, jacobi, ic0 or ilu0",
                   .by_default = "auto: ic0 for cg, and ilu0 for bicgstab and gmres",
                   .set = store(analysis.preconditioner, one_of(preconditioners))},
                  {.name = "--order",
                   .value = "NAME",
                   .help = "Of the rows in a factorisation: natural, amd, color or metis",
                   .by_default = "auto: amd or metis for ldlt; else natural on the CPU, and color on a GPU",
                   .set = store(analysis.ordering, one_of(orderings))},
                  block_flag(analysis.block, "Make ic0 and ilu0 work on square blocks of this size"),
                  storage_flag(analysis.storage),
                  {.name = "--restart",
                   .value = "N",
                   .help = "Of gmres",
                   .by_default = "50, or up to 1000 for a small matrix",
                   .set = store(options_.stop.restart,
                                [](std::string_view text) { return parse_count(text, 100'000); })}}};
  }

  linalg::DenseMatrix right_hand_side(Invocation& invocation, linalg::MatrixFile& file) const {
    const std::int64_t rows = file.matrix.rows;
    if (rhs_.empty() && file.right_hand_sides) {
      return std::move(*file.right_hand_sides);
    }
    if (rhs_.empty()) {
      invocation.warn("without --rhs, b is the row sums of A, so that x is all ones");
    }
    if (rhs_.empty() || rhs_ == "row-sums") {
      linalg::DenseMatrix sums = row_sums(file.matrix);
      if (norm_of(view_of(sums.values)) < 1e-15 * norm_of(view_of(file.matrix.values))) {
        invocation.warn("the row sums vanish, so A is singular or nearly so, and b is zero or only rounding");
      }
      return sums;
    }
    return rhs_ == "ones"
               ? linalg::DenseMatrix{.rows = rows, .columns = 1, .values = std::vector<double>(rows, 1)}
               : read_columns(invocation, rhs_, rows, "the right-hand side");
  }

  linalg::DenseMatrix first_guess(Invocation& invocation, const linalg::DenseMatrix& b) {
    options_.stop.use_guess = !guess_.empty();
    if (guess_.empty()) {
      return {.rows = b.rows, .columns = b.columns, .values = std::vector<double>(b.values.size())};
    }
    linalg::DenseMatrix x = read_columns(invocation, guess_, b.rows, "the first guess");
    if (x.columns != b.columns) {
      throw InputError(fmt::format("the first guess has {} columns, and the right-hand side has {}",
                                   x.columns, b.columns));
    }
    return x;
  }

  template <linalg::Real T>
  linalg::SolveReport solve(Invocation& invocation, linalg::MatrixFile& file, linalg::DenseMatrix& b,
                            linalg::DenseMatrix& x) const {
    const linalg::SparseMatrix<T> matrix = in_precision<T>(invocation, std::move(file.matrix));
    const std::vector<T> given = in_precision<T>(invocation, std::move(b.values));
    std::vector<T> solution = in_precision<T>(invocation, std::move(x.values));
    linalg::SolveReport report =
        linalg::solve(invocation.begin_compute(), matrix.view(), view_of(given), view_of(solution), options_);
    x.values = in_double(std::move(solution));
    return report;
  }

  std::filesystem::path file_;
  std::filesystem::path rhs_;
  std::filesystem::path guess_;
  std::optional<std::filesystem::path> plot_;
  linalg::SolveOptions options_;
  std::optional<linalg::DenseFormat> format_;
  bool single_ = false;
};

}  // namespace

std::unique_ptr<Command> make_linalg_solve() {
  return std::make_unique<SolveCommand>();
}

}  // namespace headrace::cli

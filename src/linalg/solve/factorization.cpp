// Analysis and Factorization: what they check, and what they keep.
#include <fmt/core.h>

#include <optional>

#include "headrace/kernel/dispatch.hpp"
#include "linalg/solve/choices.hpp"
#include "linalg/solve/refinement.hpp"
#include "linalg/solve/vectors.hpp"
#include "linalg/sparse/costs.hpp"
#include "linalg/sparse/resident.hpp"

namespace headrace::linalg {
namespace {

/// LDLT's cost is known only after its analysis, which is the host's work anyway.
template <Real T>
Executor& first_executor(Context& context, const SparseView<T>& matrix, const AnalysisOptions& options) {
  constexpr double usual_passes = 500;
  return choose(
      context, matrix.memory,
      options.method == Method::ldlt ? Cost{0, 1} : cost_of_passes(matrix.pattern, usual_passes, 4));
}

template <Real T>
Problem<T> survey(Context& context, Executor& executor, const SparseView<T>& matrix) {
  return kernel::dispatch(executor, [&](auto& device) {
    return Problem<T>{&context, &executor, matrix, symmetry_of(device, matrix), diagonal_of(device, matrix)};
  });
}

bool is_worse(const SolveReport& one, const SolveReport& other) {
  return one.converged() != other.converged() ? other.converged() : one.residual > other.residual;
}

}  // namespace

template <Real T>
struct Analysis<T>::State {
  State(Context& owner, const SparseView<T>& given, const AnalysisOptions& options)
      : context(&owner), executor(&first_executor(owner, given, options)), plan{options, executor->device()} {
    const Problem<T> problem = survey(owner, *executor, matrix.emplace(owner, *executor, given).view());
    diagonal = problem.diagonal;
    choose_method(plan.options, given.pattern.rows, problem.symmetry, diagonal);
    check_method(plan.options, problem.symmetry, diagonal);
    scheme = plan.options.method == Method::ldlt ? make_direct_scheme(problem, plan)
                                                 : make_iterative_scheme(problem, plan);
    if (plan.device != executor->device()) {
      executor = &owner.gpu();
      matrix.emplace(owner, *executor, given);
    }
  }

  Context* context;
  Executor* executor;
  Plan plan;
  std::optional<ResidentMatrix<T>> matrix;
  Diagonal diagonal;
  std::unique_ptr<Scheme<T>> scheme;  ///< Null if the pattern makes the matrix singular.
};

template <Real T>
Analysis<T>::Analysis(Context& context, const SparseView<T>& matrix, const AnalysisOptions& options) {
  check_shape(matrix);
  check_square(matrix.pattern, "a linear system");
  check_block(options.block, matrix.pattern);
  if (matrix.pattern.rows == 0) {
    throw InputError("the matrix has no rows");
  }
  state_ = std::make_shared<const State>(context, matrix, options);
}

template <Real T>
const Plan& Analysis<T>::plan() const {
  return state_->plan;
}

template <Real T>
struct Factorization<T>::State {
  void factor(const Diagonal& diagonal) {
    if (analysis->scheme != nullptr) {
      corrector = analysis->scheme->factor(matrix, diagonal);
    }
    report = corrector != nullptr ? corrector->report : FactorReport{};
  }

  Placement placement() const {
    return analysis->scheme != nullptr ? analysis->scheme->placement : Placement{};
  }
  bool is_singular() const {
    return analysis->scheme == nullptr || (report.inertia && report.inertia->zero > 0);
  }

  std::shared_ptr<const typename Analysis<T>::State> analysis;
  SparseView<T> matrix;
  Buffer<T> values{};
  std::unique_ptr<Corrector<T>> corrector{};
  FactorReport report{};
};

template <Real T>
Factorization<T>::Factorization(const Analysis<T>& analysis)
    : state_(std::make_unique<State>(State{analysis.state_, analysis.state_->matrix->view()})) {
  state_->factor(analysis.state_->diagonal);
}

template <Real T>
Factorization<T>::Factorization(const Analysis<T>& analysis, View<const T> values, Memory memory)
    : state_(std::make_unique<State>(State{analysis.state_, analysis.state_->matrix->view()})) {
  const auto& planned = *analysis.state_;
  check_length(values.size(), state_->matrix.values.size(), "the array of values");
  state_->values = copy_to(*planned.context, *planned.executor, values, memory);
  state_->matrix.values = state_->values.view();
  check_finite(*planned.executor, state_->matrix.values, "the matrix");
  const Problem<T> problem = survey(*planned.context, *planned.executor, state_->matrix);
  check_method(planned.plan.options, problem.symmetry, problem.diagonal);
  state_->factor(problem.diagonal);
}

template <Real T>
Factorization<T>::Factorization(Factorization&&) noexcept = default;
template <Real T>
Factorization<T>& Factorization<T>::operator=(Factorization&&) noexcept = default;
template <Real T>
Factorization<T>::~Factorization() = default;

template <Real T>
const FactorReport& Factorization<T>::report() const {
  return state_->report;
}

template <Real T>
SolveReport Factorization<T>::solve(View<const T> b, View<T> x, const StopOptions& options, Memory memory) {
  Context& context = *state_->analysis->context;
  Executor& executor = *state_->analysis->executor;
  const Plan& plan = state_->analysis->plan;
  const std::int64_t rows = state_->matrix.pattern.rows;
  if (b.empty() || b.size() % rows != 0) {
    check_length(b.size(), rows, "the right-hand side");
  }
  check_length(x.size(), b.size(), "the solution");
  check_apart(b, x, "the right-hand side and the solution");
  check_reach(executor, memory);
  Refinement<T> refinement(context, executor, state_->matrix, state_->placement(), state_->corrector.get(),
                           plan.options.method, options);
  const InputArray<T> input(context, executor, b, memory);
  OutputArray<T> output(context, executor, x, memory);
  check_finite(executor, input.view(), "the right-hand side");
  if (options.use_guess) {
    if (output.view().data() != x.data()) {
      upload_bytes(context, executor, bytes_of(output.view()), bytes_of(x));
    }
    check_finite<T>(executor, output.view(), "the first guess");
  }

  SolveReport worst;
  for (std::int64_t first = 0; first < b.size(); first += rows) {
    SolveReport report =
        refinement.run(input.view().subview(first, rows), output.view().subview(first, rows));
    if (first == 0 || is_worse(report, worst)) {
      worst = std::move(report);
    }
  }
  output.deliver();
  worst.outcome = state_->is_singular() ? Outcome::singular : worst.outcome;
  worst.plan = plan;
  worst.factors = state_->report;
  worst.tolerance = refinement.tolerance();
  worst.message = explain(worst, std::is_same_v<T, float>);
  return worst;
}

template <Real T>
void Factorization<T>::apply(View<const T> r, View<T> z, Memory memory) {
  Context& context = *state_->analysis->context;
  Executor& executor = *state_->analysis->executor;
  const std::int64_t rows = state_->matrix.pattern.rows;
  check_length(r.size(), rows, "the vector");
  check_length(z.size(), rows, "the result");
  check_reach(executor, memory);
  if (state_->corrector == nullptr) {
    throw InputError(
        "the matrix is singular or its factorisation broke down, so there are no factors to apply");
  }
  const InputArray<T> input(context, executor, r, memory);
  OutputArray<T> output(context, executor, z, memory);
  Buffer<T> from(executor, rows);
  Buffer<T> to(executor, rows);
  const Placement placement = state_->placement();
  kernel::dispatch(executor, [&](auto& device) {
    permute(device, input.view().data(), {}, from.view(), placement.rows);
    state_->corrector->apply(from.view(), to.view());
    permute<T>(device, to.data(), placement.columns, output.view(), {});
  });
  output.deliver();
}

template class Analysis<float>;
template class Analysis<double>;
template class Factorization<float>;
template class Factorization<double>;

}  // namespace headrace::linalg

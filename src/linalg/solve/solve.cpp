#include "headrace/linalg/solve.hpp"

#include <fmt/core.h>

#include "linalg/sparse/resident.hpp"

namespace headrace::linalg {
namespace {

/// What to try after an automatic choice has failed, within what the caller has left open.
std::optional<AnalysisOptions> sturdier(const SolveOptions& asked, const SolveReport& failed) {
  const bool limited = failed.outcome == Outcome::out_of_iterations &&
                       asked.stop.max_iterations < StopOptions().max_iterations;
  if (asked.analysis.method != Method::automatic || failed.outcome == Outcome::singular || limited) {
    return std::nullopt;
  }
  AnalysisOptions next = asked.analysis;
  const Method tried = failed.plan.options.method;
  if (tried == Method::cg && next.preconditioner == Preconditioner::automatic) {
    next.method = Method::ldlt;
  } else if (tried == Method::bicgstab || failed.outcome == Outcome::indefinite) {
    next.method = Method::gmres;
    // Colours make the weakest factors.
    next.ordering = next.ordering == Ordering::automatic ? Ordering::natural : next.ordering;
  } else {
    return std::nullopt;
  }
  return next;
}

}  // namespace

template <Real T>
SolveReport solve(Context& context, const SparseView<T>& matrix, std::type_identity_t<View<const T>> b,
                  std::type_identity_t<View<T>> x, const SolveOptions& options) {
  // Before the work of a factorisation.
  if (matrix.pattern.rows > 0 && matrix.pattern.rows == matrix.pattern.columns &&
      b.size() % matrix.pattern.rows != 0) {
    check_length(b.size(), matrix.pattern.rows, "the right-hand side");
  }
  const auto attempt = [&](const AnalysisOptions& analysis, const StopOptions& stop) {
    return Factorization<T>(Analysis<T>(context, matrix, analysis)).solve(b, x, stop, matrix.memory);
  };
  SolveReport first = attempt(options.analysis, options.stop);
  const std::optional<AnalysisOptions> next = first.converged() ? std::nullopt : sturdier(options, first);
  if (!next) {
    return first;
  }
  StopOptions stop = options.stop;
  stop.use_guess = first.residual < 1;
  try {
    SolveReport second = attempt(*next, stop);
    second.notes.push_back(fmt::format("{} failed ({}) after {} iterations, so {} took over",
                                       to_string(first.plan.options.method), to_string(first.outcome),
                                       first.iterations, to_string(next->method)));
    return second;
  } catch (const MemoryError& error) {
    first.notes.push_back(fmt::format("{} could not take over: {}", to_string(next->method), error.what()));
    return first;
  }
}

template SolveReport solve(Context&, const SparseView<float>&, View<const float>, View<float>,
                           const SolveOptions&);
template SolveReport solve(Context&, const SparseView<double>&, View<const double>, View<double>,
                           const SolveOptions&);

}  // namespace headrace::linalg

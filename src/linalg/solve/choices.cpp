#include "linalg/solve/choices.hpp"

#include <fmt/core.h>

#include <array>

namespace headrace::linalg {
namespace {

template <class Choice, std::size_t Count>
std::string_view name_in(const std::array<std::string_view, Count>& names, Choice choice) {
  return names.at(static_cast<std::size_t>(choice));
}

bool has_one_sign(const Diagonal& diagonal) {
  return diagonal.zero == 0 && (diagonal.positive == 0 || diagonal.negative == 0);
}

std::string sturdier_choices(const AnalysisOptions& options) {
  if (options.preconditioner == Preconditioner::none || options.preconditioner == Preconditioner::jacobi) {
    return options.method == Method::cg ? "the preconditioner ic0, or the method ldlt"
                                        : "the preconditioner ilu0";
  }
  if (options.method == Method::cg) {
    return "the method ldlt";
  }
  return options.method == Method::gmres ? "a longer restart, or another order"
                                         : "the method gmres, or another order";
}

std::string explain_singular(const SolveReport& report) {
  if (!report.factors.inertia) {
    return "the matrix is singular: every order of its rows leaves a zero on the diagonal; look for an empty "
           "row or "
           "column, or if the system has solutions all the same, try the method gmres with the "
           "preconditioner none";
  }
  const std::int64_t zero = report.factors.inertia->zero;
  const bool consistent = report.residual <= report.tolerance;
  return fmt::format(
      "the matrix is singular to working precision, with {} zero pivot{}, and {}; try fixing {} (is a "
      "boundary condition missing?){}",
      zero, zero == 1 ? "" : "s", consistent ? "x is only one of many solutions" : "no solution was found",
      zero == 1 ? "an unknown" : "as many unknowns",
      consistent ? ", or a Krylov method if any solution will do" : "");
}

}  // namespace

std::string_view to_string(Method method) {
  return name_in(std::to_array<std::string_view>({"auto", "cg", "bicgstab", "gmres", "ldlt"}), method);
}

std::string_view to_string(Preconditioner preconditioner) {
  return name_in(std::to_array<std::string_view>({"auto", "none", "jacobi", "ic0", "ilu0"}), preconditioner);
}

std::string_view to_string(Ordering ordering) {
  return name_in(std::to_array<std::string_view>({"auto", "natural", "amd", "color", "metis"}), ordering);
}

std::string_view to_string(Outcome outcome) {
  return name_in(std::to_array<std::string_view>({"converged", "out of iterations", "stagnated", "breakdown",
                                                  "indefinite", "singular", "not finite"}),
                 outcome);
}

bool prefers_direct(const AnalysisOptions& options, std::int64_t rows) {
  // Up to here even a mesh in three dimensions is factored in about a second.
  constexpr std::int64_t most_direct_rows = 50'000;
  return options.method == Method::ldlt || (options.method == Method::automatic && rows <= most_direct_rows &&
                                            options.preconditioner == Preconditioner::automatic);
}

void choose_method(AnalysisOptions& options, std::int64_t rows, const Symmetry& symmetry,
                   const Diagonal& diagonal) {
  const bool may_be_definite = !symmetry.unlike && has_one_sign(diagonal);
  const bool any_preconditioner = options.preconditioner == Preconditioner::automatic;
  if (options.method == Method::automatic) {
    if (!symmetry.unlike && (prefers_direct(options, rows) || (any_preconditioner && !may_be_definite))) {
      options.method = Method::ldlt;
    } else {
      options.method = may_be_definite ? Method::cg : Method::bicgstab;
    }
  }
  if (any_preconditioner) {
    options.preconditioner = options.method == Method::ldlt ? Preconditioner::none
                             : options.method == Method::cg ? Preconditioner::ic0
                                                            : Preconditioner::ilu0;
  }
}

void check_method(const AnalysisOptions& options, const Symmetry& symmetry, const Diagonal& diagonal) {
  const bool direct = options.method == Method::ldlt;
  if (direct && options.preconditioner != Preconditioner::none) {
    throw InputError(fmt::format(
        "the method ldlt is direct and takes no preconditioner; leave out {}, or try the method cg",
        to_string(options.preconditioner)));
  }
  const bool needs_definite = options.method == Method::cg || options.preconditioner == Preconditioner::ic0;
  const std::string name = direct || options.method == Method::cg
                               ? fmt::format("the method {}", to_string(options.method))
                               : "the preconditioner ic0";
  if (symmetry.unlike && (direct || needs_definite)) {
    throw InputError(fmt::format(
        "{0} needs a symmetric matrix, and the entries ({1}, {2}) and ({2}, {1}) differ, counting "
        "from 1; try the method bicgstab or gmres with the preconditioner ilu0",
        name, symmetry.unlike->row + 1, symmetry.unlike->column + 1));
  }
  if (needs_definite && !has_one_sign(diagonal)) {
    throw InputError(
        fmt::format("{} needs a definite matrix, and this one's diagonal has {} positive, {} negative and {} "
                    "zero entries; try the method ldlt",
                    name, diagonal.positive, diagonal.negative, diagonal.zero));
  }
}

std::string explain(const SolveReport& report, bool single) {
  const AnalysisOptions& options = report.plan.options;
  const std::string_view method = to_string(options.method);
  const std::string state =
      fmt::format("after {} iteration{}, with a residual of {:.3g} and a tolerance of {:.3g}",
                  report.iterations, report.iterations == 1 ? "" : "s", report.residual, report.tolerance);
  const std::string_view precision = single ? ", or double precision" : "";
  switch (report.outcome) {
    case Outcome::converged:
      return {};
    case Outcome::out_of_iterations:
      return fmt::format("{} has not converged {}; try more iterations, or {}", method, state,
                         sturdier_choices(options));
    case Outcome::stagnated:
      return fmt::format(
          "{} has not converged, and makes no more progress {}: the matrix may be singular or nearly so; try "
          "a "
          "larger tolerance{}{}",
          method, state, precision,
          options.method == Method::ldlt ? "" : ", or " + sturdier_choices(options));
    case Outcome::breakdown:
      return fmt::format(
          "{} or its preconditioner broke down or diverged {}: the matrix may be singular; try {}", method,
          state, options.method == Method::bicgstab ? "the method gmres" : sturdier_choices(options));
    case Outcome::indefinite:
      return fmt::format(
          "cg needs a definite matrix, and found this one indefinite or singular {}; try the method ldlt",
          state);
    case Outcome::singular:
      return explain_singular(report);
    case Outcome::not_finite:
      break;
  }
  return fmt::format("{} met a NaN or an overflow {}; try scaling the matrix{}{}", method, state, precision,
                     options.method == Method::ldlt ? "" : ", or " + sturdier_choices(options));
}

}  // namespace headrace::linalg

#include "linalg/solve/refinement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "headrace/core/reduce.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "linalg/solve/vectors.hpp"

namespace headrace::linalg {
namespace {

template <Real T>
double checked_tolerance(const StopOptions& options) {
  const double tolerance = options.tolerance.value_or(std::is_same_v<T, float> ? 1e-5 : 1e-8);
  if (!(tolerance >= 0) || !std::isfinite(tolerance)) {
    throw InputError(fmt::format("the tolerance must be a number from 0 up, not {}", tolerance));
  }
  if (options.max_iterations < 0 || options.restart < 0) {
    throw InputError("the numbers of iterations may not be negative");
  }
  return tolerance;
}

/// A small system can afford a basis that seldom needs a restart.
int usual_restart(std::int64_t rows) {
  return static_cast<int>(std::clamp<std::int64_t>(1'000'000 / rows, 50, 1000));
}

/// Looking at the scalars idles a GPU for some 15 us, and iterations past the end are wasted.
int batch_for(const Executor& executor, std::int64_t entries) {
  return executor.on_gpu()
             ? static_cast<int>(std::clamp<std::int64_t>(60'000'000 / (entries + 1), 2, longest_batch / 2))
             : 1;
}

Outcome outcome_of(Ending ending) {
  return ending == Ending::indefinite                                ? Outcome::indefinite
         : ending == Ending::breakdown || ending == Ending::diverged ? Outcome::breakdown
         : ending == Ending::not_finite                              ? Outcome::not_finite
                                                                     : Outcome::stagnated;
}

}  // namespace

template <Real T>
Refinement<T>::Refinement(Context& context, Executor& executor, const SparseView<T>& matrix,
                          Placement placement, Corrector<T>* corrector, Method method,
                          const StopOptions& options)
    : context_(&context),
      executor_(&executor),
      matrix_(matrix),
      placement_(placement),
      corrector_(corrector),
      method_(method),
      options_(options),
      tolerance_(checked_tolerance<T>(options)),
      space_(executor),
      r_(executor, matrix.pattern.rows),
      d_(executor, matrix.pattern.rows),
      best_(executor, method == Method::cg ? 0 : matrix.pattern.rows) {}

template <Real T>
SolveReport Refinement<T>::run(View<const T> b, View<T> x) {
  const double largest =
      std::max(reduce(*executor_, b, Operation::max), -reduce(*executor_, b, Operation::min));
  if (largest == 0 || !options_.use_guess) {
    executor_->fill(x.data(), 0, bytes_of(x).size());
  }
  if (largest == 0) {
    return {.history = {0}};
  }
  unit_ = std::ldexp(1.0, std::ilogb(largest));
  b_norm_ = 1;
  b_norm_ = residual_of(b.data(), nullptr);
  SolveReport report{.residual = options_.use_guess ? residual_of(b.data(), x.data()) : 1};
  report.history = {report.residual};
  best_residual_ = std::numeric_limits<double>::infinity();
  const Outcome failure = corrector_ == nullptr ? Outcome::breakdown : improve(b.data(), x, report);
  if (std::isfinite(best_residual_) && !(report.residual <= best_residual_)) {
    executor_->copy(x.data(), best_.data(), bytes_of(x).size());
    report.residual = best_residual_;
  }
  report.outcome = report.residual <= tolerance_ ? Outcome::converged : failure;
  return report;
}

template <Real T>
double Refinement<T>::residual_of(const T* b, const T* x) {
  const Residual<T> residual{matrix_, b, x, unit_, placement_.rows, r_.data()};
  return kernel::dispatch(*executor_, [&](auto& device) { return find_residual(device, space_, residual); }) /
         b_norm_;
}

/// Returns why it stopped, which matters only if the residual is still too large.
template <Real T>
Outcome Refinement<T>::improve(const T* b, View<T> x, SolveReport& report) {
  const bool direct = method_ == Method::ldlt;
  // A direct method is expected to give all the digits that it can.
  const double wanted = direct ? std::min(tolerance_, 50.0 * std::numeric_limits<T>::epsilon()) : tolerance_;
  const double first = report.residual;
  Goal goal{.residual = tolerance_ * b_norm_,
            .ceiling = first * b_norm_ * 1e15,
            .restart = options_.restart > 0 ? options_.restart : usual_restart(x.size()),
            .batch = batch_for(*executor_, matrix_.values.size())};
  goal.on_iteration = [&](double norm) {
    ++report.iterations;
    report.history.push_back(norm / b_norm_);
    context_->checkpoint(
        "iterating", std::clamp(std::log(first * b_norm_ / norm) / std::log(first / tolerance_), 0.0, 1.0));
  };
  int setbacks = 0;
  for (int round = 0; report.residual > (round == 0 ? tolerance_ : wanted); ++round) {
    goal.iterations = options_.max_iterations - report.iterations;
    if (goal.iterations <= 0 && !(direct && round == 0)) {
      return Outcome::out_of_iterations;
    }
    // The error of CG falls even where its residual rises, so its last iterate is its best.
    if (method_ != Method::cg && report.residual < best_residual_) {
      executor_->copy(best_.data(), x.data(), bytes_of(x).size());
      best_residual_ = report.residual;
    }
    const Ending ending = corrector_->correct(r_.view(), d_.view(), goal);
    if (!kernel::dispatch(*executor_, [&](auto& device) {
          return add_correction<T>(device, space_, d_.data(), unit_, placement_.columns, x);
        })) {
      return Outcome::not_finite;
    }
    const double before = std::exchange(report.residual, residual_of(b, x.data()));
    if (direct) {
      report.iterations = round;
      report.history.push_back(report.residual);
    }
    // The recurrence's residual has drifted from the true one. Aiming lower spares a string of short
    // restarts.
    goal.residual /= ending == Ending::reached ? 2 : 1;
    setbacks += report.residual < (ending == Ending::open ? 0.9999 : 0.5) * before ? 0 : 1;
    const bool gives_up = ending == Ending::indefinite || ending == Ending::not_finite ||
                          ending == Ending::diverged || setbacks > (direct ? 0 : 2);
    if (gives_up && (ending != Ending::open || report.iterations < options_.max_iterations)) {
      return outcome_of(ending);
    }
  }
  return Outcome::not_finite;
}

template class Refinement<float>;
template class Refinement<double>;

}  // namespace headrace::linalg

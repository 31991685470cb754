#pragma once

#include "linalg/solve/scheme.hpp"

namespace headrace::linalg {

/// Solves for one right-hand side after another, by adding corrections. All arrays are on the executor.
template <Real T>
class Refinement {
 public:
  /// Without a corrector it only gives the residual of the guess.
  Refinement(Context& context, Executor& executor, const SparseView<T>& matrix, Placement placement,
             Corrector<T>* corrector, Method method, const StopOptions& options);

  double tolerance() const { return tolerance_; }

  /// Gives the report its outcome, iterations, residual and history.
  SolveReport run(View<const T> b, View<T> x);

 private:
  double residual_of(const T* b, const T* x);
  Outcome improve(const T* b, View<T> x, SolveReport& report);

  Context* context_;
  Executor* executor_;
  SparseView<T> matrix_;
  Placement placement_;
  Corrector<T>* corrector_;
  Method method_;
  StopOptions options_;
  double tolerance_;
  SumSpace space_;
  Buffer<T> r_;
  Buffer<T> d_;
  Buffer<T> best_;  ///< The x to go back to if the corrections make things worse.
  double best_residual_ = 0;
  double unit_ = 1;
  double b_norm_ = 1;  ///< In units.
};

}  // namespace headrace::linalg

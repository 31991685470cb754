// What a family of methods gives the solver. The solver itself computes true residuals, and adds corrections
// until one is small enough: that is the restarting of a Krylov method, and the refinement of a direct one.
#pragma once

#include <memory>

#include "headrace/linalg/solve.hpp"
#include "linalg/krylov/methods.hpp"
#include "linalg/sparse/pattern.hpp"
#include "linalg/sparse/survey.hpp"

namespace headrace::linalg {

/// The part that depends on the values. Its vectors are in its scheme's order, on the executor.
template <Real T>
class Corrector {
 public:
  Corrector() = default;
  Corrector(const Corrector&) = delete;
  Corrector& operator=(const Corrector&) = delete;
  virtual ~Corrector() = default;

  /// Solves A d = r as well as it can within the goal, and may overwrite r.
  virtual Ending correct(View<T> r, View<T> d, const Goal& goal) = 0;
  /// z = inv(M) r.
  virtual void apply(View<const T> r, View<T> z) = 0;

  FactorReport report;
};

/// The part that depends on the pattern.
template <Real T>
class Scheme {
 public:
  Scheme() = default;
  Scheme(const Scheme&) = delete;
  Scheme& operator=(const Scheme&) = delete;
  virtual ~Scheme() = default;

  /// The matrix is on the executor, and outlives the result as this does. Null if there are no usable
  /// factors.
  virtual std::unique_ptr<Corrector<T>> factor(const SparseView<T>& matrix,
                                               const Diagonal& diagonal) const = 0;

  Placement placement;
};

/// A matrix on an executor, and what is known of it.
template <Real T>
struct Problem {
  Context* context;
  Executor* executor;
  SparseView<T> matrix;
  Symmetry symmetry;
  Diagonal diagonal;
};

/// Each completes the plan, whose method is chosen. This one returns null if the pattern alone makes the
/// matrix singular.
template <Real T>
std::unique_ptr<Scheme<T>> make_iterative_scheme(const Problem<T>& problem, Plan& plan);

/// It chooses the device by the factor's size, and so may not take the problem's.
template <Real T>
std::unique_ptr<Scheme<T>> make_direct_scheme(const Problem<T>& problem, Plan& plan);

}  // namespace headrace::linalg

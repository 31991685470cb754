#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "headrace/linalg/solve.hpp"

namespace headrace::linalg {

/// The matrices A - shift B, which have one pattern and so one analysis. A and B are scaled by powers of two,
/// so that their smaller rows are about 1.
template <Real T>
class Pencil {
 public:
  /// The matrices are on the host, and B is the identity unless it is given. A is multiplied by `sign`.
  Pencil(Context& context, const SparseView<T>& a, const std::optional<SparseView<T>>& b, int sign);

  Device device() const { return analysis_->plan().device; }
  SparseView<T> a() const { return a_.view(); }
  SparseView<T> b() const { return {a_.pattern(), view_of(b_)}; }

  /// What its eigenvalues and its eigenvectors are multiplied by to be those of the given matrices.
  double value_unit() const { return a_unit_ / b_unit_; }
  double vector_unit() const { return 1 / std::sqrt(b_unit_); }

  Factorization<T> factor(double shift) const;
  Factorization<T> factor_b() const { return {*analysis_, view_of(b_)}; }

 private:
  double a_unit_;
  double b_unit_;
  SparseMatrix<T> a_;
  std::vector<T> b_;
  std::optional<Analysis<T>> analysis_;
};

}  // namespace headrace::linalg

#pragma once

#include <optional>
#include <vector>

#include "headrace/linalg/solve.hpp"

namespace headrace::linalg {

/// The matrices A - shift B, which have one pattern and so one analysis.
template <Real T>
class Pencil {
 public:
  /// The matrices are on the host, and B is the identity unless it is given. A is multiplied by `sign`.
  Pencil(Context& context, const SparseView<T>& a, const std::optional<SparseView<T>>& b, int sign);

  Device device() const { return analysis_->plan().device; }
  SparseView<T> a() const { return a_.view(); }

  Factorization<T> factor(double shift) const;
  Factorization<T> factor_b() const { return {*analysis_, view_of(b_)}; }

 private:
  SparseMatrix<T> a_;
  std::vector<T> b_;
  std::optional<Analysis<T>> analysis_;
};

}  // namespace headrace::linalg

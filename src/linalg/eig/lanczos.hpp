// The thick-restart Lanczos method (Wu and Simon, SIAM J. Matrix Anal. Appl. 22, 2000), with full
// reorthogonalisation. The basis stays on the device, and the small problem is the host's.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/linalg/sparse.hpp"
#include "linalg/sparse/sum_space.hpp"

namespace headrace::linalg {

/// y = (an operator) x, in the executor's memory.
template <Real T>
using Operator = std::function<void(View<const T> x, View<T> y)>;

struct RitzValue {
  double value;
  double error;     ///< An eigenvalue lies within this, but for rounding.
  double rounding;  ///< How large that may be.
};

template <Real T>
class Lanczos {
 public:
  /// `weight` is the matrix of the inner product, or empty for the identity.
  Lanczos(Context& context, Executor& executor, std::int64_t rows, Operator<T> weight);

  /// The largest eigenvalues of an operator that is self-adjoint in the inner product, among the vectors that
  /// are orthogonal to the locked ones. It stops when each error is within `tolerance` of its value, or after
  /// so many restarts. It gives fewer if there are no more.
  std::vector<RitzValue> search(const Operator<T>& apply, std::int64_t count, double tolerance, int restarts);

  /// Of such an operator, from as many steps as the basis holds.
  RitzValue estimate_lowest(const Operator<T>& apply);

  /// Keeps the next vector of the last search.
  void lock() { ++locked_; }
  std::int64_t locked() const { return locked_; }
  View<T> vector(std::int64_t number) { return basis_.view().subview(number * rows_, rows_); }

  double inner_product(View<const T> one, View<const T> other);

 private:
  std::vector<RitzValue> search_end(const Operator<T>& apply, double sign, std::int64_t count,
                                    double tolerance, int restarts);
  void reserve(std::int64_t vectors);
  View<const T> weighted(View<const T> x);
  std::vector<double> orthonormalize(std::int64_t number);
  void draw(std::int64_t number);
  void combine(std::int64_t size, const std::vector<double>& columns, std::int64_t count);

  Context* context_;
  Executor* executor_;
  std::int64_t rows_;
  Operator<T> weight_;
  SumSpace space_;
  Buffer<T> basis_;
  Buffer<T> weighted_;
  std::int64_t locked_ = 0;

  std::uint64_t draws_ = 0;
};

}  // namespace headrace::linalg

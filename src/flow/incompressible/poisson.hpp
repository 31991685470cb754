#pragma once

#include <array>
#include <vector>

#include "core/fourier/transform.hpp"
#include "flow/engine/domain.hpp"

namespace headrace::flow {

/// A direct solver for the second differences of a box whose sides are periodic or closed.
template <class T>
class Poisson {
 public:
  Poisson(const Domain& domain, const std::array<double, 3>& spacing, const std::array<bool, 3>& periodic);

  /// In place. The mean of the right side is passed over, and that of the solution is 0.
  void solve(T* field) const;

 private:
  fourier::Lines<T> lines_along(int axis, T* field) const;

  const Domain* domain_;
  fourier::Transform<T> transform_;
  std::vector<Buffer<fourier::Complex<T>>> factors_;
  std::vector<Buffer<T>> eigenvalues_;
  std::vector<fourier::AxisTables<T>> tables_;
  Buffer<T> shifts_;  ///< For each cell of a plane, the sum of the eigenvalues of the axes across the cut.
};

/// The time of a transform grows with it.
int largest_prime_factor(int number);

}  // namespace headrace::flow

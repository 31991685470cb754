#pragma once

#include <vector>

#include "workloads.hpp"

namespace headrace::bench {

/// Eigen on a matrix stored by rows with 32-bit indices, which is its fastest form.
class EigenPeer {
 public:
  explicit EigenPeer(const Matrix& matrix)
      : matrix_(&matrix), offsets_(matrix.offsets.begin(), matrix.offsets.end()) {}

  void multiply(const std::vector<double>& x, std::vector<double>& y) const;
  /// By conjugate gradients with its incomplete Cholesky factor. Returns the iterations.
  int solve(const std::vector<double>& b, std::vector<double>& x, bool amd) const;

 private:
  const Matrix* matrix_;
  std::vector<int> offsets_;
};

}  // namespace headrace::bench

#include "eigen_peer.hpp"

#include <Eigen/IterativeLinearSolvers>

namespace headrace::bench {
namespace {

using ByRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

Eigen::Map<const ByRows> map_of(const Matrix& matrix, const std::vector<int>& offsets) {
  return {matrix.rows,    matrix.columns,        offsets.back(),
          offsets.data(), matrix.indices.data(), matrix.values.data()};
}

template <class Ordering>
int solve_in_order(const Eigen::Map<const ByRows>& matrix, const std::vector<double>& b,
                   std::vector<double>& x) {
  Eigen::ConjugateGradient<ByRows, Eigen::Lower | Eigen::Upper,
                           Eigen::IncompleteCholesky<double, Eigen::Lower, Ordering>>
      solver;
  solver.setTolerance(tolerance);
  solver.compute(matrix);
  Eigen::VectorXd::Map(x.data(), matrix.rows()) = solver.solve(Eigen::VectorXd::Map(b.data(), matrix.rows()));
  return static_cast<int>(solver.iterations());
}

}  // namespace

void EigenPeer::multiply(const std::vector<double>& x, std::vector<double>& y) const {
  Eigen::VectorXd::Map(y.data(), matrix_->rows).noalias() =
      map_of(*matrix_, offsets_) * Eigen::VectorXd::Map(x.data(), matrix_->columns);
}

int EigenPeer::solve(const std::vector<double>& b, std::vector<double>& x, bool amd) const {
  return amd ? solve_in_order<Eigen::AMDOrdering<int>>(map_of(*matrix_, offsets_), b, x)
             : solve_in_order<Eigen::NaturalOrdering<int>>(map_of(*matrix_, offsets_), b, x);
}

}  // namespace headrace::bench

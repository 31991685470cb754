// A cantilever's deflection and its lowest natural frequency, and the deflection again with a stiffer
// material.
#include <cmath>
#include <cstdio>
#include <headrace/linalg/eig.hpp>
#include <headrace/linalg/files.hpp>
#include <headrace/linalg/solve.hpp>
#include <numbers>
#include <vector>

int main() {
  namespace linalg = headrace::linalg;
  using headrace::view_of;
  using headrace::io::Input;
  headrace::Context context;
  auto stiffness = linalg::read_matrix(context.cpu(), Input("examples/linalg/stiffness.mtx")).matrix;
  const auto mass = linalg::read_matrix(context.cpu(), Input("examples/linalg/mass.mtx")).matrix;
  const std::vector<double> load =
      linalg::read_dense(context.cpu(), Input("examples/linalg/load.txt")).values;

  const auto modes = linalg::eig<double>(context, stiffness.view(), mass.view(), {.lowest = 1});
  std::printf("first mode at %.1f Hz\n", std::sqrt(modes.values[0]) / (2 * std::numbers::pi));

  const linalg::Analysis<double> analysis(context, stiffness.view(), {.method = linalg::Method::ldlt});
  std::vector<double> x(load.size());
  for (int round = 0; round < 2; ++round) {
    linalg::Factorization<double> factors(analysis, view_of(stiffness.values));
    const linalg::SolveReport report = factors.solve(view_of(load), view_of(x));
    std::printf("tip moves %.4f mm%s\n", 1e3 * x.back(), report.converged() ? "" : ", but the solve failed");
    for (double& value : stiffness.values) {
      value *= 2;
    }
  }
}

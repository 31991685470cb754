#include "headrace/linalg/eig.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "linalg/fixture.hpp"

namespace headrace::linalg {
namespace {

constexpr EigAlgorithm lanczos = EigAlgorithm::lanczos;

class EigTest : public LinalgTest {
 protected:
  /// Checks the vectors too: A x = lambda B x, and X' B X = I.
  Eigenpairs<double> run(const SparseMatrix<double>& a, const SparseMatrix<double>* b, EigOptions options) {
    options.vectors = true;
    Eigenpairs<double> pairs =
        eig(context(), a.view(), b != nullptr ? std::optional(b->view()) : std::nullopt, options);
    EXPECT_TRUE(pairs.converged);
    for (std::size_t number = 0; number < pairs.values.size(); number += 1 + pairs.values.size() / 16) {
      const std::vector<double> x(pairs.vectors.begin() + number * a.rows,
                                  pairs.vectors.begin() + (number + 1) * a.rows);
      const std::vector<double> weighted = b != nullptr ? times(*b, x) : x;
      std::vector<double> residual = times(a, x);
      std::ranges::transform(residual, weighted, residual.begin(),
                             [&](double one, double other) { return one - pairs.values[number] * other; });
      EXPECT_LE(norm(residual), 1e-9 * norm(a.values) * norm(x));
      for (std::size_t other = 0; other <= number; ++other) {
        EXPECT_NEAR(
            std::inner_product(weighted.begin(), weighted.end(), pairs.vectors.begin() + other * a.rows, 0.0),
            other == number ? 1 : 0, 1e-9);
      }
    }
    return pairs;
  }

  /// The emulator is too slow for hundreds of solves with a larger grid.
  int side = emulated() ? 3 : 9;
};
HEADRACE_TEST_ON_ALL_BACKENDS(EigTest);

std::vector<double> laplacian_values(int side) {
  const auto part = [&](int wave) {
    return 2 - 2 * std::cos(std::numbers::pi * (wave % side + 1) / (side + 1));
  };
  std::vector<double> values(std::size_t{1} * side * side * side);
  for (int wave = 0; wave < std::ssize(values); ++wave) {
    values[wave] = part(wave) + part(wave / side) + part(wave / side / side);
  }
  std::ranges::sort(values);
  return values;
}

TEST_P(EigTest, FindsEveryCopyOfAMultipleEigenvalue) {
  const std::vector<double> all = laplacian_values(side);
  const int count = emulated() ? 5 : 18;
  EXPECT_LT(distance(run(poisson(side), nullptr, {.algorithm = EigAlgorithm::dense}).values, all), 1e-14);
  EXPECT_LT(distance(run(poisson(side), nullptr, {.lowest = count, .algorithm = lanczos}).values,
                     {all.begin(), all.begin() + count}),
            1e-13);
  EXPECT_LT(distance(run(poisson(side), nullptr, {.largest = count, .algorithm = lanczos}).values,
                     {all.end() - count, all.end()}),
            1e-13);
  const std::vector<float> single =
      eig<float>(context(), converted<float>(poisson(side)).view(), {}, {.lowest = 4, .algorithm = lanczos})
          .values;
  EXPECT_LT(distance(converted<double>(single), {all.begin(), all.begin() + 4}), 1e-5);
}

TEST_P(EigTest, FindsAShiftForAnySpectrum) {
  const std::vector<double> all = laplacian_values(side);
  // Indefinite, singular, and far from zero.
  for (const double added : {-3.0, -all[0], 1e4}) {
    SparseMatrix<double> matrix = poisson(side);
    std::ranges::replace(matrix.values, 6.0, 6 + added);
    const std::vector<double> values = run(matrix, nullptr, {.lowest = 3, .algorithm = lanczos}).values;
    for (int number = 0; number < 3; ++number) {
      EXPECT_NEAR(values[number], all[number] + added, 1e-10) << added;
    }
  }
  EXPECT_LT(
      distance(run(from_rows({{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}), nullptr, {.lowest = 3, .algorithm = lanczos})
                   .values,
               {2, 2, 2}),
      1e-14);
  EXPECT_EQ(run(from_rows({{0, 0}, {0, 0}}), nullptr, {.largest = 1, .algorithm = lanczos}).values,
            std::vector<double>{0});
}

TEST_P(EigTest, IsNotMisledByPenaltiesOrUnits) {
  // A penalty on one face of the grid leaves the eigenvalues of the rest.
  const auto part = [](int wave, int points) {
    return 2 - 2 * std::cos(std::numbers::pi * wave / (points + 1));
  };
  const double lowest = part(1, side - 1) + 2 * part(1, side);
  const double second = lowest - part(1, side) + part(2, side);
  for (const auto& [penalty, added, unit] :
       {std::tuple(1e30, 0.0, 1.0), {1e20, -lowest, 1e-200}, {1e16, -2.0, 1.0}, {-1e16, 0.0, 1.0}}) {
    SparseMatrix<double> matrix = poisson(side);
    for (Index row = 0; row < matrix.rows; ++row) {
      *std::find(matrix.values.begin() + matrix.offsets[row], matrix.values.end(), 6.0) +=
          row < side * side ? penalty : added;
    }
    std::ranges::transform(matrix.values, matrix.values.begin(),
                           [scale = unit](double value) { return scale * value; });
    const int outliers = penalty < 0 ? side * side : 0;
    const Eigenpairs<double> pairs = eig<double>(context(), matrix.view(), {}, {.lowest = outliers + 3});
    EXPECT_TRUE(pairs.converged);
    for (int number = 0; number < 3; ++number) {
      EXPECT_NEAR(pairs.values[outliers + number] / unit, (number == 0 ? lowest : second) + added, 1e-9)
          << penalty;
    }
  }
}

TEST_P(EigTest, ReducesAPairOfSeveralPanels) {
  const SparseMatrix<double> a = poisson(emulated() ? 6 : 7, 27);
  const SparseMatrix<double> b = poisson(emulated() ? 6 : 7);
  const Eigenpairs<double> pairs = run(a, &b, {});
  EXPECT_NEAR(std::accumulate(pairs.values.begin(), pairs.values.end(), 0.0) / *pairs.trace, 1, 1e-12);
  if (!emulated()) {
    EXPECT_LT(distance(run(a, &b, {.lowest = 6, .algorithm = lanczos}).values,
                       {pairs.values.begin(), pairs.values.begin() + 6}),
              1e-11);
  }
  std::vector<float> dense{2, 1, 1, 2};
  std::vector<float> weights{4, 0, 0, 4};
  const Eigenpairs<float> small = eig<float>(context(), SquareMatrices<float>{view_of(dense), 2},
                                             SquareMatrices<float>{view_of(weights), 2});
  EXPECT_LT(distance(converted<double>(small.values), {0.25, 0.75}), 1e-6);
}

TEST_P(EigTest, GivesTheReferencePairs) {
  HEADRACE_NEED_DATA(folder());
  for (const auto& [a_file, b_file, lowest, highest, trace, frobenius] :
       {std::tuple("lund_a.rsa", "lund_b.mtx", std::vector{2.082366495e+02, 5.742561377e+02, 1.399127922e+03},
                   2.204623635109e+06, 1.613997760889e+07, 3.050851717174e+06),
        {"ELSES_MATRIX_BNZ30_A.mtx",
         "ELSES_MATRIX_BNZ30_B.mtx",
         {-1.121921212198, -1.017418201033, -1.017418196643},
         2.514356895666,
         2.123156618180,
         5.349584416311}}) {
    const SparseMatrix<double> a = read(a_file);
    const SparseMatrix<double> b = read(b_file);
    const Eigenpairs<double> dense = run(a, &b, {.lowest = 3});
    EXPECT_LT(distance(dense.values, lowest), 1e-9);
    EXPECT_NEAR(*dense.trace / trace, 1, 1e-11);
    EXPECT_NEAR(*dense.frobenius_norm / frobenius, 1, 1e-11);
    EXPECT_NEAR(run(a, &b, {.largest = 1}).values[0] / highest, 1, 1e-11);
    if (!emulated()) {
      EXPECT_LT(distance(run(a, &b, {.lowest = 3, .algorithm = lanczos}).values, lowest), 1e-9);
      EXPECT_NEAR(run(a, &b, {.largest = 1, .algorithm = lanczos}).values[0] / highest, 1, 1e-11);
    }
  }
}

TEST_P(EigTest, GivesTheReferenceExtremes) {
  HEADRACE_NEED_DATA(folder());
  for (const auto& [file, lowest, largest] :
       {std::tuple("bcsstk13.mtx.gz", 2.84333e+02, 3.1148119692e+12),
        {"1138_bus.mtx.gz", 3.5168600e-03, 3.0148794422e+04},
        {"lund_a.rsa", 8.0035109e+01, 2.2385406439e+08},
        {"lund_b.mtx", 2.474423978e-01, 7.4322985569e+03},
        {"bcsstk02_array.mtx.gz", 4.2140737326e+00, 1.8225748624e+04},
        {"ELSES_MATRIX_BNZ30_A.mtx", -2.6776335853e+00, 4.7912953252e-01},
        {"hangGlider_2.mtx.gz", -2.8907464795e+03, 5.0428490782e+03},
        {"Erdos971.mtx", -6.7663159400e+00, 1.6710022438e+01}}) {
    const SparseMatrix<double> matrix = read(file);
    if (!emulated() || matrix.rows < 500) {
      EXPECT_NEAR(run(matrix, nullptr, {.lowest = 1}).values[0] / lowest, 1,
                  matrix.rows == 2003 ? 1e-5 : 1e-7)
          << file;
      EXPECT_NEAR(run(matrix, nullptr, {.largest = 1}).values[0] / largest, 1, 1e-10) << file;
    }
  }
}

TEST_P(EigTest, RefusesWhatItCannotDo) {
  const SparseMatrix<double> good = from_rows({{2, 1}, {1, 2}});
  const SparseMatrix<double> indefinite = from_rows({{1, 2}, {2, 1}});
  EXPECT_THAT(refusal([&] { run(from_rows({{2, 1}, {0, 2}}), nullptr, {}); }),
              HasSubstr("must be symmetric"));
  EXPECT_THAT(refusal([&] { run(good, &indefinite, {}); }), HasSubstr("B is not positive definite: pivot 2"));
  EXPECT_THAT(refusal([&] { run(good, &indefinite, {.lowest = 1, .algorithm = lanczos}); }),
              HasSubstr("B is not positive definite"));
  EXPECT_THAT(refusal([&] { run(poisson(2), &good, {}); }), HasSubstr("A has 8 rows and B has 2"));
  EXPECT_THAT(refusal([&] { run(good, nullptr, {.lowest = 3}); }), HasSubstr("3 eigenvalues are asked for"));
  EXPECT_THAT(refusal([&] { run(poisson(20), nullptr, {}); }), HasSubstr("would need it dense"));
}

}  // namespace
}  // namespace headrace::linalg

#include <algorithm>
#include <cmath>
#include <numbers>

#include "headrace/linalg/eig.hpp"
#include "headrace/linalg/solve.hpp"
#include "linalg/fixture.hpp"

namespace headrace::linalg {
namespace {

class LdltTest : public LinalgTest {
 protected:
  /// The factors alone, without refinement, must give a small residual.
  template <Real T = double>
  SolveReport run(const SparseMatrix<double>& matrix, Ordering ordering = Ordering::automatic) {
    const std::vector<double> b = times(matrix, random_vector(matrix.rows, 4));
    const std::vector<T> given = converted<T>(b);
    std::vector<T> x(matrix.rows);
    Factorization<T> factors(
        Analysis<T>(context(), converted<T>(matrix).view(), {.method = Method::ldlt, .ordering = ordering}));
    factors.apply(view_of(given), view_of(x));
    EXPECT_LT(distance(times(matrix, converted<double>(x)), b), sizeof(T) == 4 ? 2e-3 : 1e-10);
    SolveReport report = factors.solve(view_of(given), view_of(x));
    EXPECT_LT(distance(times(matrix, converted<double>(x)), b), sizeof(T) == 4 ? 1e-5 : 1e-13);
    return report;
  }

  /// Against LAPACK's eigenvalues.
  void check_inertia(const SparseMatrix<double>& matrix, Ordering ordering) {
    Context cpu({.device = Device::cpu()});
    Inertia expected;
    double log_abs_det = 0;
    for (const double value :
         eig<double>(cpu, matrix.view(), {}, {.algorithm = EigAlgorithm::dense}).values) {
      ++(std::abs(value) < 1e-11 ? expected.zero : value > 0 ? expected.positive : expected.negative);
      log_abs_det += std::log(std::abs(value));
    }
    const SolveReport report = run(matrix, ordering);
    EXPECT_EQ(*report.factors.inertia, expected);
    EXPECT_EQ(report.outcome, expected.zero > 0 ? Outcome::singular : Outcome::converged);
    if (expected.zero == 0) {
      EXPECT_NEAR(report.factors.log_abs_det, log_abs_det, 1e-7);
    }
  }

  /// With every `zeros_every`-th element of the diagonal missing.
  SparseMatrix<double> random_symmetric(Index size, int a_row, int zeros_every) {
    std::vector<Triplet> entries;
    for (Index row = 0; row < size; ++row) {
      entries.push_back({row, row, row % zeros_every == 0 ? 0 : uniform(row) - 0.5});
      for (int entry = 0; entry < a_row; ++entry) {
        const auto column = static_cast<Index>(uniform(entries.size() + size) * size);
        const double value = column == row ? 0 : 0.3 + uniform(3 * entries.size());
        entries.insert(entries.end(), {{row, column, value}, {column, row, value}});
      }
    }
    return from_triplets(context().cpu(), size, size, view_of(entries));
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(LdltTest);

TEST_P(LdltTest, GivesTheLaplaciansDeterminant) {
  const int side = emulated() ? 7 : 20;
  const auto part = [&](int wave) {
    return 2 - 2 * std::cos(std::numbers::pi * (wave % side + 1) / (side + 1));
  };
  double expected = 0;
  for (int wave = 0; wave < side * side * side; ++wave) {
    expected += std::log(part(wave) + part(wave / side) + part(wave / side / side));
  }
  for (const Ordering ordering : {Ordering::amd, Ordering::metis}) {
    const SolveReport report = run(poisson(side), ordering);
    EXPECT_NEAR(report.factors.log_abs_det / expected, 1, 1e-12);
    EXPECT_EQ(*report.factors.inertia, (Inertia{side * side * side, 0, 0}));
  }
  EXPECT_NEAR(run<float>(poisson(side)).factors.log_abs_det / expected, 1, 1e-5);
}

TEST_P(LdltTest, PivotsInRandomIndefiniteMatrices) {
  for (const Index size : {1, 2, 5, 33, emulated() ? 90 : 500}) {
    for (const int zeros_every : {1, 2, 1000}) {
      SCOPED_TRACE(testing::Message() << size << " rows, a zero in every " << zeros_every);
      check_inertia(random_symmetric(size, 3, zeros_every),
                    size % 2 == 0 ? Ordering::amd : Ordering::natural);
    }
  }
}

TEST_P(LdltTest, SolvesASaddlePoint) {
  const int side = emulated() ? 5 : 16;
  const SparseMatrix<double> matrix = saddle_point(context().cpu(), side);
  const Inertia expected{side * side * side, side * side * side / 3, 0};
  for (const Ordering ordering : {Ordering::amd, Ordering::metis}) {
    EXPECT_EQ(*run(matrix, ordering).factors.inertia, expected);
  }
  EXPECT_EQ(*run<float>(matrix).factors.inertia, expected);
}

TEST_P(LdltTest, FindsWhatAPositiveDiagonalHides) {
  SparseMatrix<double> shifted = poisson(5);
  std::ranges::replace(shifted.values, 6.0, 2.5);
  check_inertia(shifted, Ordering::color);

  // Without a boundary, a Laplacian has a zero for each piece of its graph.
  SparseMatrix<double> floating = poisson(emulated() ? 5 : 9);
  const std::vector<double> sums = times(floating, ones(floating.rows));
  for (Index row = 0; row < floating.rows; ++row) {
    *std::find(floating.values.begin() + floating.offsets[row], floating.values.end(), 6.0) -= sums[row];
  }
  check_inertia(floating, Ordering::amd);
  EXPECT_THAT(run(floating).message, HasSubstr("1 zero pivot"));
  EXPECT_EQ(run<float>(floating).factors.inertia->zero, 1);
}

TEST_P(LdltTest, FindsTheRankThatRoundingHides) {
  // G D G' for an integer G of fewer columns than rows, and signs D, is exact.
  const int size = 40;
  for (int seed = 0; seed < (emulated() ? 2 : 30); ++seed) {
    const int rank = size - 1 - seed % 3 * 4;
    const auto element = [&](int row, int column) {
      return std::floor(19 * uniform((seed * size + row) * size + column)) - 9;
    };
    std::vector<std::vector<double>> rows(size, std::vector<double>(size));
    for (int place = 0; place < size * size * rank; ++place) {
      const auto [row, column, inner] = std::array{place % size, place / size % size, place / size / size};
      rows[row][column] += (inner < 17 ? -1 : 1) * element(row, inner) * element(column, inner);
    }
    EXPECT_EQ(*run(from_rows(rows)).factors.inertia, (Inertia{rank - 17, 17, size - rank})) << seed;
  }
}

TEST_P(LdltTest, IsIndifferentToUnits) {
  const Index size = 125;
  for (const double unit : {1e-15, 1e15}) {
    SparseMatrix<double> matrix = saddle_point(context().cpu(), 5);
    for (Offset entry = 0; entry < matrix.offsets[size]; ++entry) {
      matrix.values[entry] *= matrix.indices[entry] < size ? unit : 1;
    }
    const Factorization<double> factors(Analysis<double>(context(), matrix.view()));
    EXPECT_EQ(*factors.report().inertia, (Inertia{size, size / 3, 0})) << unit;
  }
}

TEST_P(LdltTest, TakesForestsStarsAndChains) {
  const Index size = emulated() ? 200 : 5000;
  for (const int shape : {0, 1, 2}) {
    std::vector<Triplet> entries;
    for (Index row = 0; row < size; ++row) {
      const Index other = shape == 1 ? size - 1 : std::min(row + 1, size - 1);
      const double link = shape == 0 || other == row ? 0 : 0.01;
      entries.push_back({row, row, 2});
      if (link != 0) {
        entries.insert(entries.end(), {{row, other, link}, {other, row, link}});
      }
    }
    const SolveReport report = run(from_triplets(context().cpu(), size, size, view_of(entries)));
    EXPECT_EQ(report.plan.factor_entries, shape == 0 ? size : 2 * size - 1);
  }
}

TEST_P(LdltTest, GivesTheReferenceInertiasAndDeterminants) {
  HEADRACE_NEED_DATA(folder());
  struct Row {
    const char* file;
    double log_abs_det;
    Inertia inertia;
    std::int64_t natural_entries = 0;
    std::int64_t amd_entries = 0;
  };
  for (const Row& row : {Row{"bcsstk13.mtx.gz", 3.833004461650e+04, {2003}, 434214, 265942},
                         {"1138_bus.mtx.gz", 4.240821184502e+03, {1138}, 38312, 3265},
                         {"lund_a.rsa", 2.397220804129e+03, {147}, 3017, 2339},
                         {"lund_b.mtx", 8.269695742390e+02, {147}, 3017, 2340},
                         {"bcsstk02_array.mtx.gz", 4.994682357892e+02, {66}, 2211, 2211},
                         {"ELSES_MATRIX_BNZ30_A.mtx", -2.226842894690e+01, {12, 18}},
                         {"hangGlider_2.mtx.gz", 1.105481211829e+03, {914, 733}},
                         {"Erdos971.mtx", 0, {197, 216, 59}}}) {
    const SparseMatrix<double> matrix = read(row.file);
    for (const Ordering ordering : {Ordering::amd, Ordering::natural, Ordering::metis}) {
      if (emulated() && matrix.rows > (ordering == Ordering::amd ? 1000 : 200)) {
        continue;
      }
      SCOPED_TRACE(std::string(row.file) + " in the order " + std::string(to_string(ordering)));
      const SolveReport report = run(matrix, ordering);
      EXPECT_EQ(*report.factors.inertia, row.inertia);
      if (row.inertia.zero == 0) {
        EXPECT_NEAR(report.factors.log_abs_det / row.log_abs_det, 1, 1e-10);
      }
      if (row.amd_entries > 0 && ordering != Ordering::metis) {
        EXPECT_EQ(report.plan.factor_entries,
                  ordering == Ordering::amd ? row.amd_entries : row.natural_entries);
      }
    }
  }
}

}  // namespace
}  // namespace headrace::linalg

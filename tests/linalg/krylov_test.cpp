#include <algorithm>
#include <cmath>

#include "headrace/linalg/solve.hpp"
#include "linalg/fixture.hpp"

namespace headrace::linalg {
namespace {

using Method::bicgstab;
using Method::cg;
using Method::gmres;
using Method::ldlt;
using enum Preconditioner;
constexpr Ordering natural = Ordering::natural;

/// Block ILU(0) by the textbook, on a dense copy: inv(L U) r. The diagonal blocks need no pivoting.
std::vector<double> reference_ilu(const SparseMatrix<double>& matrix, int block, std::vector<double> r) {
  const auto size = static_cast<int>(matrix.rows);
  std::vector<std::vector<double>> dense(size, std::vector<double>(size));
  std::vector<std::vector<bool>> kept(size, std::vector<bool>(size));
  for (int row = 0; row < size; ++row) {
    for (Offset entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      dense[row][matrix.indices[entry]] = matrix.values[entry];
      kept[row / block][matrix.indices[entry] / block] = true;
    }
  }
  for (int row = 0; row < size; ++row) {
    for (int step = 0; step < row; ++step) {
      const double factor = dense[row][step] / dense[step][step];
      for (int column = step + 1; column < size && factor != 0; ++column) {
        dense[row][column] -= kept[row / block][column / block] ? factor * dense[step][column] : 0;
      }
      r[row] -= factor * r[step];
    }
  }
  for (int row = size - 1; row >= 0; --row) {
    for (int column = row + 1; column < size; ++column) {
      r[row] -= dense[row][column] * r[column];
    }
    r[row] /= dense[row][row];
  }
  return r;
}

class KrylovTest : public LinalgTest {
 protected:
  /// With b = A 1, and a check of the residual that it reports.
  SolveReport run(const SparseMatrix<double>& matrix, const AnalysisOptions& analysis,
                  const StopOptions& stop = {}) {
    const std::vector<double> b = times(matrix, ones(matrix.columns));
    x.assign(matrix.rows, 7);
    SolveReport report = solve(context(), matrix.view(), view_of(b), view_of(x), {analysis, stop});
    EXPECT_NEAR(report.residual, distance(times(matrix, x), b), 1e-12 + 1e-3 * report.residual);
    return report;
  }

  std::vector<double> applied(const SparseMatrix<double>& matrix, const AnalysisOptions& options,
                              const std::vector<double>& r) {
    std::vector<double> z(matrix.rows);
    Factorization<double>(Analysis<double>(context(), matrix.view(), options)).apply(view_of(r), view_of(z));
    return z;
  }

  /// The emulator takes minutes for thousands of iterations, and the narrow vector targets add nothing to
  /// them.
  static bool is_quick() { return GetParam().name == "cpu_threads" || GetParam().name == "gpu"; }

  std::vector<double> x;
};
HEADRACE_TEST_ON_ALL_BACKENDS(KrylovTest);

TEST_P(KrylovTest, FactorsAsTheTextbookDoes) {
  SparseMatrix<double> uneven = random_matrix(150, 150, [](Index row) { return row == 70 ? 300 : row % 5; });
  std::vector<Triplet> entries;
  for (Index row = 0; row < 150; ++row) {
    entries.insert(entries.end(), {{row, row, 9}, {row, 3, 0.01}});
    for (Offset entry = uneven.offsets[row]; entry < uneven.offsets[row + 1]; ++entry) {
      entries.push_back({row, uneven.indices[entry], uneven.values[entry]});
    }
  }
  uneven = from_triplets(context().cpu(), 150, 150, view_of(entries));
  for (const auto& [matrix, block] : {std::pair(uneven, 1),
                                      {uneven, 2},
                                      {uneven, 10},
                                      {reservoir(4), 1},
                                      {reservoir(4), 3},
                                      {elasticity(3), 3}}) {
    const std::vector<double> r = random_vector(matrix.rows, 2);
    EXPECT_LT(distance(applied(matrix, {gmres, ilu0, natural, Storage::automatic, block}, r),
                       reference_ilu(matrix, block, r)),
              1e-9)
        << matrix.rows << " rows in blocks of " << block;
  }
}

TEST_P(KrylovTest, SolvesWithLevelsOfEveryWidth) {
  // A wide level, then a chain of thin ones, then a wide one again. Without upper entries the factors are
  // exact.
  const Index wide = emulated() ? 33'000 : on_gpu() ? 1'200'000 : 3000;
  const Index size = 2 * wide + 60;
  std::vector<Triplet> entries;
  for (Index row = 0; row < size; ++row) {
    entries.push_back({row, row, 2});
    if (row >= wide) {
      entries.insert(entries.end(), {{row, std::min(row, wide + 60) - 1, -1}, {row, row % 997, 0.5}});
    }
  }
  const SparseMatrix<double> lower = from_triplets(context().cpu(), size, size, view_of(entries));
  Factorization<double> factors(Analysis<double>(context(), lower.view(), {gmres, ilu0, natural}));
  x.resize(size);
  for (const int seed : {1, 2}) {
    const std::vector<double> expected = random_vector(size, seed);
    const std::vector<double> r = times(lower, expected);
    factors.apply(view_of(r), view_of(x));
    EXPECT_LT(distance(x, expected), 1e-15);
  }
}

TEST_P(KrylovTest, EveryCombinationConverges) {
  const SparseMatrix<double> matrix = poisson(emulated() ? 4 : 9);
  for (const Method method : {cg, bicgstab, gmres}) {
    for (const Preconditioner preconditioner : {none, jacobi, ic0, ilu0}) {
      const SolveReport report = run(matrix, {method, preconditioner}, {.restart = 7});
      EXPECT_TRUE(report.converged()) << report.message;
      EXPECT_LT(distance(x, ones(matrix.rows)), 1e-6);
      EXPECT_EQ(std::ssize(report.history), report.iterations + 1);
    }
  }
  for (const Ordering ordering : {natural, Ordering::amd, Ordering::color, Ordering::metis}) {
    EXPECT_TRUE(run(matrix, {cg, ic0, ordering}).converged());
  }
  for (const Storage storage : {Storage::csr, Storage::sell, Storage::hmec, Storage::bhyb}) {
    EXPECT_EQ(run(matrix, {cg, ic0, natural, storage}).plan.options.storage, storage);
    EXPECT_LT(distance(x, ones(matrix.rows)), 1e-6);
  }
}

TEST_P(KrylovTest, SolvesBlocksInBothPrecisions) {
  for (const auto& [matrix, method] :
       {std::pair(elasticity(emulated() ? 3 : 8), cg), {reservoir(emulated() ? 4 : 17), bicgstab}}) {
    const SolveReport report = run(matrix, {method});
    EXPECT_TRUE(report.converged()) << report.message;
    EXPECT_EQ(report.plan.options.block, 3);
    const std::vector<double> b = times(matrix, random_vector(matrix.rows, 5));
    const std::vector<float> single_b = converted<float>(b);
    std::vector<float> single_x(matrix.rows);
    EXPECT_TRUE(
        solve(context(), converted<float>(matrix).view(), view_of(single_b), view_of(single_x), {{method}})
            .converged());
    EXPECT_LT(distance(times(matrix, converted<double>(single_x)), b), 2e-5);
  }
}

TEST_P(KrylovTest, CountsLevelsAndColours) {
  EXPECT_EQ(Analysis<double>(context(), poisson(7).view(), {cg, ic0, natural}).plan().levels, 19);
  EXPECT_EQ(Analysis<double>(context(), poisson(7, 27).view(), {cg, ic0, Ordering::color}).plan().levels, 8);
  // More colours than a word has bits.
  std::vector<std::vector<double>> rows(140, std::vector<double>(140, 1));
  EXPECT_EQ(Analysis<double>(context(), from_rows(rows).view(), {cg, ic0, Ordering::color}).plan().levels,
            140);
}

TEST_P(KrylovTest, TakesAsManyIterationsAsOctave) {
  HEADRACE_NEED_DATA(folder());
  struct Count {
    double shift;
    int iterations;
    int levels;
  };
  struct Row {
    std::string file;
    int with_jacobi;
    std::array<Count, 3> counts;
  };
  const std::vector<Row> rows{
      {"lund_a.rsa", 90, {{{0, 15, 55}, {0, 29, 47}, {0, 45, 12}}}},
      {"lund_b.mtx", 60, {{{0, 16, 55}, {0, 26, 53}, {0, 30, 12}}}},
      {"bcsstk02_array.mtx.gz", 40, {{{0, 1, 66}, {0, 1, 66}, {0, 1, 66}}}},
      {"bcsstk13.mtx.gz", 1364, {{{0.256, 392, 577}, {0.256, 463, 247}, {0.128, 462, 41}}}},
      {"1138_bus.mtx.gz", 935, {{{0, 126, 21}, {0, 68, 12}, {0, 137, 5}}}},
      {"", 101, {{{0, 44, 118}, {0, 67, 6}, {0, 51, 2}}}}};
  for (const Row& row : std::span(rows).first(is_quick() ? rows.size() : 1)) {
    const SparseMatrix<double> matrix = row.file.empty() ? poisson(40) : read(row.file);
    EXPECT_NEAR(run(matrix, {cg, jacobi}).iterations, row.with_jacobi, 0.1 * row.with_jacobi) << row.file;
    for (int which = 0; which < 3; ++which) {
      const SolveReport report =
          run(matrix, {cg, ic0, std::array{natural, Ordering::amd, Ordering::color}[which]});
      SCOPED_TRACE(row.file + " in the order " + std::string(to_string(report.plan.options.ordering)));
      EXPECT_TRUE(report.converged());
      EXPECT_DOUBLE_EQ(report.factors.shift, row.counts[which].shift);
      EXPECT_NEAR(report.iterations, row.counts[which].iterations, 0.1 * row.counts[which].iterations);
      EXPECT_EQ(report.plan.levels, row.counts[which].levels);
    }
  }
}

TEST_P(KrylovTest, HasOctavesIncompleteLu) {
  HEADRACE_NEED_DATA(folder());
  for (const auto& [file, iterations, levels, expected] :
       {std::tuple("pores_1.mtx", 7.5, 13, 1.293316872661e-01),
        {"sherman5.mtx.gz", 23.5, 39, 4.264715808617e+01},
        {"utm300.rua.gz", 165.5, 67, 1.786261940260e+05}}) {
    const SparseMatrix<double> matrix = read(file);
    EXPECT_NEAR(norm(applied(matrix, {bicgstab, ilu0, natural}, ones(matrix.rows))) / expected, 1, 1e-9)
        << file;
    if (!emulated() || matrix.rows < 100) {
      const SolveReport report = run(matrix, {bicgstab, ilu0, natural});
      EXPECT_TRUE(report.converged()) << file;
      EXPECT_LE(report.iterations, 1.5 * iterations) << file;
      EXPECT_EQ(report.plan.levels, levels) << file;
    }
  }
}

TEST_P(KrylovTest, SolvesTheReferenceTriangles) {
  HEADRACE_NEED_DATA(folder());
  for (const auto& [file, expected] : {std::pair("bcsstk13.mtx.gz", 7.548849538222e-05),
                                       {"1138_bus.mtx.gz", 5.563563736775e+00},
                                       {"lund_a.rsa", 2.899032250817e-05},
                                       {"lund_b.mtx", 7.152506404425e-01},
                                       {"bcsstk02_array.mtx.gz", 4.262963148472e-03}}) {
    SparseMatrix<double> lower = read(file);
    if (emulated() && lower.rows > 2000) {
      continue;
    }
    for (Index row = 0; row < lower.rows; ++row) {
      for (Offset entry = lower.offsets[row]; entry < lower.offsets[row + 1]; ++entry) {
        lower.values[entry] *= lower.indices[entry] <= row ? 1 : 0;
      }
    }
    EXPECT_NEAR(norm(applied(lower, {gmres, ilu0, natural}, ones(lower.rows))) / expected, 1, 1e-11) << file;
  }
}

TEST_P(KrylovTest, PermutesZerosOffTheDiagonal) {
  const SolveReport small = run(from_rows({{0, 2, 1}, {1, 0, 5}, {4, 1, 0}}), {});
  EXPECT_TRUE(small.converged() && small.plan.matched);
  HEADRACE_NEED_DATA(folder());
  for (const Method method : {Method::automatic, bicgstab, gmres}) {
    if (is_quick()) {
      const SolveReport report = run(read("west0479.rua.gz"), {method});
      EXPECT_TRUE(report.converged() && report.plan.matched) << report.message;
    }
  }
}

TEST_P(KrylovTest, SolvesTheReservoirBlocksOfOpm) {
  HEADRACE_NEED_DATA(folder());
  const std::vector<double> b = read_dense(context().cpu(), io::Input(folder() / "rhs3.txt")).values;
  const std::vector<double> expected{-1.62492560e+00, -1.76434758e-06, 1.86990613e-10,
                                     -4.58542273e+02, 2.28308315e-06,  -2.45341065e-07,
                                     -1.48005079e+00, -5.02264218e-07, -1.04899834e-05};
  x.resize(9);
  EXPECT_TRUE(
      solve(context(), read("matr33.txt").view(), view_of(b), view_of(x), {{.block = 3}}).converged());
  for (int row = 0; row < 9; ++row) {
    EXPECT_NEAR(x[row] / expected[row], 1, 1e-6);
  }
}

TEST_P(KrylovTest, ReusesAnAnalysisAndItsFactors) {
  SparseMatrix<double> matrix = poisson(4);
  for (const Method method : {cg, ldlt}) {
    const Analysis<double> analysis(context(), poisson(4).view(), {method});
    std::ranges::transform(matrix.values, matrix.values.begin(),
                           [](double value) { return value > 0 ? value + 3 : value; });
    Factorization<double> factors(analysis, view_of(matrix.values));
    std::vector<double> b = times(matrix, ones(64));
    b.resize(128, 0);
    x.assign(128, 5);
    EXPECT_TRUE(factors.solve(view_of(b), view_of(x)).converged());
    EXPECT_NEAR(x[63], 1, 1e-7);
    EXPECT_EQ(x[64], 0);

    b.resize(64);
    x = ones(64);
    EXPECT_EQ(factors.solve(view_of(b), view_of(x), {.use_guess = true}).iterations, 0);
    EXPECT_EQ(x, ones(64));
  }
}

TEST_P(KrylovTest, IsIndifferentToScaleAndSign) {
  for (const double scale : {1e-120, -1.0, 1e120}) {
    SparseMatrix<double> matrix = poisson(4);
    std::ranges::transform(matrix.values, matrix.values.begin(),
                           [scale](double value) { return scale * value; });
    for (const Method method : {cg, bicgstab, gmres, ldlt}) {
      EXPECT_TRUE(run(matrix, {method}).converged()) << scale << to_string(method);
    }
  }
}

TEST_P(KrylovTest, SaysWhatToTry) {
  const SparseMatrix<double> unsymmetric = from_rows({{2, 1}, {0, 2}});
  EXPECT_THAT(refusal([&] { run(unsymmetric, {cg}); }), HasSubstr("(1, 2) and (2, 1) differ"));
  EXPECT_THAT(refusal([&] { run(unsymmetric, {ldlt}); }), HasSubstr("try the method bicgstab"));
  EXPECT_THAT(refusal([&] { run(from_rows({{2, 1}, {1, 0}}), {cg}); }), HasSubstr("try the method ldlt"));
  EXPECT_THAT(refusal([&] { run(from_rows({{2, 1}}), {}); }), HasSubstr("square"));

  const SolveReport cut_short = run(poisson(5), {cg, none}, {.max_iterations = 3});
  EXPECT_EQ(cut_short.outcome, Outcome::out_of_iterations);
  EXPECT_EQ(cut_short.iterations, 3);
  EXPECT_THAT(cut_short.message, HasSubstr("try more iterations"));
  EXPECT_EQ(run(from_rows({{1, 3, 0}, {3, 1, -9}, {0, -9, 1}}), {cg, none}).outcome, Outcome::indefinite);
  EXPECT_EQ(run(from_rows({{1, 1, 0}, {1, 2, 0}, {1, 3, 0}}), {}).outcome, Outcome::singular);
  EXPECT_EQ(run(from_rows({{0, 1}, {-1, 0}}), {bicgstab, none}).outcome, Outcome::breakdown);
  EXPECT_EQ(run(elasticity(2), {cg}, {.tolerance = 1e-25}).outcome, Outcome::stagnated);

  const SolveReport rescued = run(from_rows({{0, 1}, {-1, 0}}), {.preconditioner = none});
  EXPECT_TRUE(rescued.converged());
  EXPECT_THAT(rescued.notes, testing::ElementsAre(HasSubstr("gmres took over")));
}

TEST_P(KrylovTest, LeavesNoWorseThanItsStart) {
  const SparseMatrix<double> singular = from_rows({{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}});
  const std::vector<double> b{1, 0.3, 0.1};
  x.resize(3);
  for (const Method method : {bicgstab, gmres}) {
    const SolveReport report = solve(context(), singular.view(), view_of(b), view_of(x),
                                     {{method, jacobi}, {.max_iterations = 200}});
    EXPECT_FALSE(report.converged());
    EXPECT_LE(distance(times(singular, x), b), 1);
  }
}

TEST(KrylovThreads, GiveTheSameBytes) {
  const SparseMatrix<double> matrix = poisson(30);
  const std::vector<double> b = random_vector(matrix.rows, 1);
  for (const AnalysisOptions& options :
       {AnalysisOptions{cg, ic0, Ordering::color}, {bicgstab, jacobi, natural, Storage::csr}, {ldlt}}) {
    std::array<std::vector<double>, 2> solutions{b, b};
    for (const int which : {0, 1}) {
      Context context({.device = Device::cpu(), .threads = 1 + 4 * which});
      EXPECT_TRUE(
          solve(context, matrix.view(), view_of(b), view_of(solutions[which]), {options}).converged());
    }
    EXPECT_EQ(solutions[0], solutions[1]);
  }
}

}  // namespace
}  // namespace headrace::linalg

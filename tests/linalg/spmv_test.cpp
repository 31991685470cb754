#include "headrace/linalg/spmv.hpp"

#include <cmath>
#include <limits>

#include "headrace/linalg/info.hpp"
#include "linalg/fixture.hpp"

namespace headrace::linalg {
namespace {

class SpmvTest : public LinalgTest {
 protected:
  template <Real T = double>
  std::vector<double> product(const SparseMatrix<double>& matrix, const std::vector<double>& x,
                              ProductOptions options) {
    const std::vector<T> input = converted<T>(x);
    std::vector<T> y(matrix.rows, std::numeric_limits<T>::quiet_NaN());
    Product<T>(context(), converted<T>(matrix).view(), options).multiply(view_of(input), view_of(y));
    return converted<double>(y);
  }

  void check_every_storage(const SparseMatrix<double>& matrix) {
    const std::vector<double> x = random_vector(matrix.columns, 3);
    const std::vector<double> expected = times(matrix, x);
    for (const ProductOptions options : {ProductOptions{Storage::csr},
                                         {Storage::sell},
                                         {Storage::hmec},
                                         {Storage::bhyb, 2},
                                         {Storage::bhyb, 3},
                                         {Storage::bhyb, 11}}) {
      SCOPED_TRACE(testing::Message()
                   << matrix.rows << " rows in " << to_string(options.storage) << options.block);
      if (options.block <= std::max(matrix.rows, matrix.columns)) {
        EXPECT_LT(distance(product(matrix, x, options), expected), 1e-14);
        EXPECT_LT(distance(product<float>(matrix, x, options), expected), 1e-5);
      }
    }
  }

  Storage chosen(const SparseMatrix<double>& matrix) {
    return Product<double>(context(), matrix.view()).storage();
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(SpmvTest);

TEST_P(SpmvTest, MultipliesShapesAroundASlice) {
  for (const Index rows : {0, 1, 31, 32, 33, 100}) {
    check_every_storage(random_matrix(rows, 1 + rows * 3 / 2, [](Index row) { return row % 7; }));
  }
  check_every_storage(random_matrix(40, 0, [](Index) { return 0; }));
}

TEST_P(SpmvTest, MultipliesGridsWhoseSlotsAreDiagonals) {
  check_every_storage(poisson(emulated() ? 6 : 19));
  check_every_storage(elasticity(emulated() ? 4 : 9));
  check_every_storage(reservoir(emulated() ? 4 : 26));
}

TEST_P(SpmvTest, MultipliesRowsOfEveryLength) {
  // Columns so far apart need wide indices, and the longest rows cross many tiles.
  check_every_storage(random_matrix(emulated() ? 70 : 600, 200'000, [&](Index row) {
    return row == 20 ? (emulated() ? 3000 : 50'000) : row % 3 == 0 ? 0 : 1 << row % 11;
  }));
}

using PanelTest = SpmvTest;
HEADRACE_TEST_ON_GPU_BACKENDS(PanelTest);

TEST_P(PanelTest, ReadsTheMostUsedColumnsFromSharedMemory) {
  SparseMatrix<double> graph =
      emulated()
          ? random_matrix(3000, 60'000, [](Index row) { return row % 100 == 0 ? 20'000 : row % 7 * 80; })
          : rmat(context().cpu(), 19);
  graph.values = random_vector(std::ssize(graph.values), 9);
  const std::vector<double> x = random_vector(graph.columns, 3);
  EXPECT_LT(distance(product(graph, x, {Storage::hmec}), times(graph, x)), 1e-14);
  // Those of the panels are the only indices of such a matrix that fit 16 bits.
  EXPECT_LT(Product<double>(context(), graph.view(), {Storage::hmec}).bytes(), 12 * std::ssize(graph.values));
}

TEST_P(SpmvTest, PaddingTakesNoNanFromTheVector) {
  const SparseMatrix<double> matrix = poisson(6);
  for (const int place : {0, 101}) {
    std::vector<double> x = ones(matrix.rows);
    x[place] = std::numeric_limits<double>::infinity();
    for (const ProductOptions options :
         {ProductOptions{Storage::sell}, {Storage::hmec}, {Storage::bhyb, 3}}) {
      EXPECT_EQ(product(matrix, x, options), times(matrix, x));
    }
  }
}

TEST_P(SpmvTest, ChoosesByStructure) {
  EXPECT_EQ(chosen(poisson(10)), Storage::sell);
  EXPECT_EQ(chosen(elasticity(4)), Storage::bhyb);
  EXPECT_EQ(chosen(rmat(context().cpu(), 8)), Storage::hmec);
  const SparseMatrix<double> grid = poisson(emulated() ? 20 : 64);
  EXPECT_LT(Product<double>(context(), grid.view()).bytes(), 10 * std::ssize(grid.values));
}

TEST_P(SpmvTest, GivesTheReferenceNorms) {
  HEADRACE_NEED_DATA(folder());
  const SparseMatrix<double> matrix = read("sherman5.mtx.gz");
  for (const ProductOptions options : {ProductOptions{}, {Storage::csr}, {Storage::bhyb, 3}}) {
    EXPECT_NEAR(norm(product(matrix, ones(matrix.rows), options)), 4.382910387362e+03, 1e-8);
  }
  const MatrixInfo found = info(context(), matrix.view(), 3);
  EXPECT_EQ(found.blocks, 3786);
  EXPECT_NEAR(found.block_fill, 0.610, 5e-4);
  EXPECT_EQ(info(context(), read("west0479.rua.gz").view()).zero_diagonal, 471);
  EXPECT_EQ(info(context(), read("west0479.rua.gz").view()).stored_zeros, 22);
  EXPECT_EQ(info(context(), read("plskz362.rb").view()).symmetry, SymmetryKind::skew);
  EXPECT_EQ(info(context(), read("Erdos971.mtx").view()).empty_rows, 39);
}

TEST_P(SpmvTest, RefusesMalformedArrays) {
  const auto refusal_of = [&](const SparseMatrix<double>& matrix) {
    return refusal([&] { Product<double>(context(), matrix.view()); });
  };
  EXPECT_THAT(refusal_of({2, 2, {0, 2, 1}, {0}, {1}}), HasSubstr("offsets must rise"));
  EXPECT_THAT(refusal_of({2, 2, {0, 1, 2}, {0, 2}, {1, 1}}), HasSubstr("outside the matrix"));
  EXPECT_THAT(refusal_of({1, 2, {0, 2}, {1, 1}, {1, 1}}), HasSubstr("do not rise strictly"));
  EXPECT_THAT(refusal_of({1, 2, {0, 2}, {0, 1}, {1, std::nan("")}}), HasSubstr("NaN"));
  EXPECT_THAT(refusal_of({3, 2, {0, 2}, {0, 1}, {1, 1}}), HasSubstr("offsets has 2 elements"));
  EXPECT_THAT(refusal([&] { product(poisson(2), ones(7), {}); }), HasSubstr("the vector has 7 elements"));
}

}  // namespace
}  // namespace headrace::linalg

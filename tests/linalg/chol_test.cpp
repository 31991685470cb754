#include "headrace/linalg/chol.hpp"

#include <cmath>

#include "headrace/core/buffer.hpp"
#include "linalg/fixture.hpp"

namespace headrace::linalg {
namespace {

/// By the textbook, with zeros above the diagonals.
std::vector<double> reference_factors(std::vector<double> values, int size) {
  for (std::size_t first = 0; first < values.size(); first += std::size_t{1} * size * size) {
    const auto at = [&](int row, int column) -> double& {
      return values[first + std::size_t{1} * column * size + row];
    };
    for (int column = 0; column < size; ++column) {
      for (int before = 0; before < column; ++before) {
        at(before, column) = 0;
        for (int row = column; row < size; ++row) {
          at(row, column) -= at(row, before) * at(column, before);
        }
      }
      const double root = std::sqrt(at(column, column));
      for (int row = column; row < size; ++row) {
        at(row, column) /= root;
      }
    }
  }
  return values;
}

class CholTest : public LinalgTest {
 protected:
  template <Real T = double>
  CholReport check(Context& chosen, int size, int count, CholAlgorithm algorithm = CholAlgorithm::automatic) {
    SCOPED_TRACE(testing::Message() << count << " of " << size << " rows by " << to_string(algorithm));
    const double allowed = sizeof(T) == 4 ? 1e-5 : 1e-14;
    const std::vector<double> matrices = definite_matrices(size, count);
    std::vector<T> factors = converted<T>(matrices);
    const CholReport report = chol<T>(chosen, {view_of(factors), size, count}, {algorithm});
    EXPECT_LT(distance(converted<double>(factors), reference_factors(matrices, size)), allowed);

    // Each matrix's first and last columns, whose solutions are those of the identity.
    std::vector<T> b;
    std::vector<double> expected(std::size_t{2} * size * count, 0);
    for (std::int64_t number = 0; number < 2 * count; ++number) {
      const int column = number % 2 == 0 ? 0 : size - 1;
      const auto first = matrices.begin() + (number / 2 * size + column) * size;
      b.insert(b.end(), first, first + size);
      expected[number * size + column] = 1;
    }
    chol_solve<T>(chosen, {view_of(factors), size, count}, view_of(b));
    EXPECT_LT(distance(converted<double>(b), expected), allowed);
    return report;
  }

  std::vector<CholAlgorithm> algorithms() {
    return on_gpu() ? std::vector{CholAlgorithm::tiles, CholAlgorithm::cusolver, CholAlgorithm::hybrid}
                    : std::vector{CholAlgorithm::tiles};
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(CholTest);

TEST_P(CholTest, FactorsSizesAroundEachTile) {
  for (const int size : {1, 2, 7, 8, 9, 16, 17, 31, 32, 33, 64, 75}) {
    check(context(), size, 1);
    check(context(), size, emulated() ? 3 : 37);
    check<float>(context(), size, 2);
  }
}

TEST_P(CholTest, EveryAlgorithmFactorsALargeMatrix) {
  for (const CholAlgorithm algorithm : algorithms()) {
    EXPECT_EQ(check(context(), emulated() ? 200 : 731, 1, algorithm).algorithm, algorithm);
    check<float>(context(), emulated() ? 70 : 481, 2, algorithm);
  }
}

TEST_P(CholTest, StreamsWhatTheGpuCannotHold) {
  ContextOptions options = context_options();
  const int size = emulated() ? 300 : 1100;
  options.max_memory = on_gpu() ? std::int64_t{5} * size * size : 0;
  Context small(options);
  EXPECT_EQ(check(small, size, 1).algorithm, on_gpu() ? CholAlgorithm::hybrid : CholAlgorithm::tiles);
  EXPECT_EQ(check(small, 20, size * size / 300).algorithm, CholAlgorithm::tiles);
}

TEST_P(CholTest, LeavesTheUpperTriangleIfAsked) {
  const int size = 70;
  for (const CholAlgorithm algorithm : algorithms()) {
    std::vector<double> values = definite_matrices(size, 1);
    const std::vector<double> expected = reference_factors(values, size);
    values[size] = values[std::size_t{size} * size - 2] = std::nan("");
    Buffer<double> resident(executor(), view_of(values));
    chol<double>(context(), {resident.view(), size, 1, on_gpu() ? Memory::gpu : Memory::host},
                 {algorithm, true});
    values = resident.download();
    EXPECT_TRUE(std::isnan(values[size]));
    EXPECT_NEAR(values.back(), expected.back(), 1e-13);
  }
}

TEST_P(CholTest, NamesTheFirstPivotThatFails) {
  for (const CholAlgorithm algorithm : algorithms()) {
    for (const auto& [size, pivot] :
         {std::pair(5, 0), {20, 19}, {100, 64}, {emulated() ? 70 : 600, emulated() ? 33 : 555}}) {
      std::vector<double> values = definite_matrices(size, 3);
      for (const int matrix : {1, 2}) {
        values[(std::size_t{1} * matrix * size + pivot) * size + pivot] = pivot == 0 ? 0 : 1e-3;
      }
      try {
        chol<double>(context(), {view_of(values), size, 3}, {algorithm});
        ADD_FAILURE() << "nothing was refused";
      } catch (const NotDefinite& error) {
        EXPECT_EQ(std::pair(error.matrix(), error.pivot()), std::pair(std::int64_t{1}, std::int64_t{pivot}));
        EXPECT_THAT(error.what(),
                    HasSubstr("matrix 2 of 3 is not positive definite: pivot " + std::to_string(pivot + 1)));
      }
    }
  }
}

TEST_P(CholTest, RefusesWhatIsNotASymmetricMatrix) {
  const auto refusal_of = [&](std::vector<double> values) {
    return refusal([&] { chol<double>(context(), {view_of(values), 2}); });
  };
  EXPECT_THAT(refusal_of({2, 1, 0, 2}), HasSubstr("(2, 1) and (1, 2)"));
  EXPECT_THAT(refusal_of({2, 1, 1, std::nan("")}), HasSubstr("not finite at (2, 2)"));
  EXPECT_THAT(refusal_of({2, 1, 1}), HasSubstr("3 elements"));
  EXPECT_THAT(refusal_of({1, 1, 1, 1 + 3e-16}), HasSubstr("pivot 2"));
}

}  // namespace
}  // namespace headrace::linalg

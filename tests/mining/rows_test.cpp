// Neighbours, k-means and top-k against their references.
#include <numeric>
#include <set>

#include "headrace/core/buffer.hpp"
#include "headrace/mining/topk.hpp"
#include "mining/reference.hpp"

namespace headrace::mining {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class RowsTest : public test::BackendTest {
 protected:
  Ranking expect_neighbours(const Table& base, const Table& queries, const KnnOptions& options) {
    Ranking found = knn(context(), base.matrix(), queries.matrix(), options);
    const Ranking expected = reference_knn(base.matrix(), queries.matrix(), options);
    EXPECT_EQ(found.rows, expected.rows)
        << base.rows << " x " << base.columns << ", metric " << static_cast<int>(options.metric);
    const double last = expected.values.back();
    EXPECT_NEAR(found.values.back(),
                options.metric == Metric::l2       ? std::sqrt(last)
                : options.metric == Metric::cosine ? last
                                                   : -last,
                1e-12 * (1 + std::abs(last)));
    return found;
  }

  static Context small_context() {
    ContextOptions options = context_options();
    options.max_memory = 600'000;
    return Context(options);
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(RowsTest);

TEST_P(RowsTest, FindsTheNeighboursAtEveryShape) {
  for (const auto& [rows, columns, count] :
       {std::array{1, 1, 1}, {31, 3, 31}, {33, 33, 5}, {257, 16, 10}, {emulated() ? 300 : 5000, 130, 70}}) {
    const Table queries = random_table(emulated() ? 5 : 140, columns, 0, 2);
    for (const Metric metric : {Metric::l2, Metric::cosine, Metric::inner_product}) {
      expect_neighbours(random_table(rows, columns, 0), queries, {count, metric});
    }
  }
}

TEST_P(RowsTest, TakesMoreQueriesThanTheCacheHolds) {
  if (on_gpu() && !emulated()) {
    expect_neighbours(random_table(150, 2000, 0), random_table(3400, 2000, 0, 2), {2});
  } else {
    expect_neighbours(random_table(20, 2000, 0), random_table(3, 2000, 0, 2), {2});
  }
}

TEST_P(RowsTest, GivesATieToTheLowerRow) {
  const Table base = random_table(emulated() ? 70 : 900, 4, 2);
  expect_neighbours(base, base, {20, Metric::l2, true});
  expect_neighbours(base, base, {20, Metric::inner_product});
  const Table zeros = random_table(40, 4, 1);
  EXPECT_EQ(expect_neighbours(base, zeros, {3, Metric::cosine}).values[0], 1);
}

TEST_P(RowsTest, ScreensOutMostRowsAtAnyShiftAndScale) {
  for (const auto& [shift, scale] : {std::pair(0.0, 1.0), {1e9, 1.0}, {0.0, 1e-40}, {0.0, 1e40}}) {
    Table base = random_table(emulated() ? 1000 : 8000, 24, 0);
    Table queries = random_table(8, 24, 0, 2);
    for (Table* const table : {&base, &queries}) {
      std::ranges::for_each(values_of(*table),
                            [by = shift, times = scale](double& value) { value = value * times + by; });
    }
    values_of(base)[100] *= 1e12;
    EXPECT_LT(expect_neighbours(base, queries, {3}).checked, base.rows * queries.rows / 8);
    values_of(queries)[0] *= 1e3;
    expect_neighbours(base, queries, {3});
  }
}

TEST_P(RowsTest, TellsApartRowsThatSixteenBitsCannot) {
  Table base = random_table(emulated() ? 200 : 3000, 8, 0);
  for (std::int64_t place = 0; place < base.rows * 8; ++place) {
    values_of(base)[place] = 1e-5 * values_of(base)[place] + (place / 8 % 3 == 0   ? 1000
                                                              : place / 8 % 3 == 1 ? -700
                                                                                   : 0);
  }
  const Table queries{6, 8, std::vector(values_of(base).begin(), values_of(base).begin() + 48)};
  expect_neighbours(base, queries, {4});
}

TEST_P(RowsTest, StreamsWhatDoesNotFit) {
  const Table base = random_table(emulated() ? 2500 : 20000, 20, 0);
  const Table queries = random_table(emulated() ? 3 : 50, 20, 0, 2);
  Context small = small_context();
  EXPECT_EQ(knn(small, base.matrix(), queries.matrix()).rows,
            reference_knn(base.matrix(), queries.matrix(), {}).rows);
  const KmeansOptions options{.clusters = 9, .start = Start::first_rows, .max_iterations = 3};
  EXPECT_EQ(kmeans(small, base.matrix(), options).centres, kmeans(context(), base.matrix(), options).centres);
}

TEST_P(RowsTest, TakesRowsThatAreOnTheDevice) {
  Table table = random_table(200, 5, 0);
  const Buffer<double> values(executor(), view_of(std::as_const(values_of(table))));
  const Matrix there(values.data(), 200, 5, on_gpu() ? Memory::gpu : Memory::host);
  EXPECT_EQ(knn(context(), there, there.part(7, 2), {1}).rows, (std::vector<std::int64_t>{7, 8}));
  EXPECT_EQ(kmeans(context(), there, {.clusters = 3}).labels,
            kmeans(context(), table.matrix(), {.clusters = 3}).labels);
}

TEST_P(RowsTest, RefusesWhatHasNoAnswer) {
  Table table = random_table(5, 2, 0);
  EXPECT_THAT([&] { knn(context(), table.matrix(), table.matrix(), {5, Metric::l2, true}); },
              throws_with<InputError>("K is 5"));
  EXPECT_THAT([&] { kmeans(context(), table.matrix(), {.clusters = 6}); }, throws_with<InputError>("K is 6"));
  values_of(table)[7] = NAN;
  EXPECT_THAT([&] { knn(context(), table.matrix(), table.matrix(), {1}); }, throws_with<InputError>("row 3"));
  EXPECT_THAT([&] { kmeans(context(), table.matrix(), {.clusters = 2}); }, throws_with<InputError>("row 3"));
  EXPECT_THAT([&] { topk(context(), table.matrix(), table.matrix().part(0, 1), {1}); },
              throws_with<InputError>("row 3"));
}

TEST_P(RowsTest, ClustersAsLloydDoes) {
  for (const auto& [rows, columns, clusters] :
       {std::array{2, 1, 1}, {100, 2, 3}, {emulated() ? 90 : 3000, 37, emulated() ? 7 : 270}}) {
    const Table table = random_table(rows, columns, 0);
    const KmeansResult found =
        kmeans(context(), table.matrix(), {.clusters = clusters, .start = Start::first_rows});
    const KmeansResult expected = reference_kmeans(table.matrix(), clusters);
    EXPECT_EQ(found.labels, expected.labels);
    EXPECT_EQ(found.sizes, expected.sizes);
    EXPECT_EQ(found.iterations, expected.iterations);
    EXPECT_NEAR(found.inertia, expected.inertia, 1e-12 * expected.inertia);
    EXPECT_THAT(found.centres, Pointwise(DoubleNear(1e-12), expected.centres));
  }
}

TEST_P(RowsTest, ClustersToTheSameBitsAsOneThread) {
  const Table table = random_table(emulated() ? 150 : 9000, 11, 0);
  Context plain({.device = Device::cpu(), .threads = 1});
  const KmeansOptions options{.clusters = 12, .restarts = 2, .max_iterations = 5, .seed = 4};
  const KmeansResult found = kmeans(context(), table.matrix(), options);
  const KmeansResult expected = kmeans(plain, table.matrix(), options);
  EXPECT_EQ(found.centres, expected.centres);
  EXPECT_EQ(found.inertia, expected.inertia);
}

TEST_P(RowsTest, StartsFromDifferentRandomRowsByTheirWeights) {
  const std::vector<double> line{0, 1, 2, 3, 4};
  KmeansOptions options{
      .clusters = 3, .start = Start::random_rows, .weights = {1e9, 0, 1, 1, 1}, .max_iterations = 0};
  std::set<double> drawn;
  for (; options.seed < 8; ++options.seed) {
    const std::vector<double> centres = kmeans(context(), {line.data(), 5, 1}, options).centres;
    EXPECT_EQ(centres[0], 0);
    EXPECT_EQ(std::set(centres.begin(), centres.end()).size(), 3);
    drawn.insert(centres.begin(), centres.end());
  }
  EXPECT_EQ(drawn, (std::set<double>{0, 2, 3, 4}));
}

TEST_P(RowsTest, WeighsRowsAndRefillsEmptyClusters) {
  const std::vector<double> line{0, 1, 10, 30};
  const Matrix rows(line.data(), 4, 1);
  const KmeansResult weighed = kmeans(
      context(), rows, {.clusters = 2, .start = Start::given, .centres = {0, 30}, .weights = {3, 1, 0, 2}});
  EXPECT_EQ(weighed.centres, (std::vector{0.25, 30.0}));
  EXPECT_EQ(weighed.inertia, 0.75);
  EXPECT_EQ(kmeans(context(), rows, {.clusters = 3, .start = Start::given, .centres = {0, 100, 200}}).inertia,
            0.5);
  const Table same = random_table(9, 2, 1);
  const KmeansResult one = kmeans(context(), same.matrix(), {.clusters = 3});
  EXPECT_EQ(one.sizes, (std::vector<std::int64_t>{9, 0, 0}));
  EXPECT_TRUE(one.converged);
}

TEST_P(RowsTest, RanksByEachScoreAndAlgorithm) {
  const Table table = random_table(emulated() ? 300 : 20000, 3, 40);
  const std::vector<double> all{1, 2, 4, -1, 0, 3, 0, 0, -2, 0.5, 0.25, 1};
  const Matrix weights(all.data(), 4, 3);
  TopkIndex index(context(), table.matrix());
  for (const Score score : {Score::sum, Score::least, Score::greatest}) {
    const Ranking expected = reference_ranking(4, table.rows, 17, [&](std::int64_t query, std::int64_t row) {
      double total = score == Score::sum ? 0 : NAN;
      for (int column = 0; column < 3; ++column) {
        const double term = weights.at(query, column) * table.matrix().at(row, column);
        total = weights.at(query, column) == 0 ? total
                : score == Score::sum          ? total + term
                : score == Score::least        ? std::fmin(total, term)
                                               : std::fmax(total, term);
      }
      return -total;
    });
    for (const TopkAlgorithm algorithm :
         {TopkAlgorithm::automatic, TopkAlgorithm::threshold, TopkAlgorithm::scan}) {
      const TopkResult found = index.query(weights, {17, score, algorithm});
      EXPECT_EQ(found.rows, expected.rows) << static_cast<int>(score) << static_cast<int>(algorithm);
      EXPECT_EQ(found.values[0], -expected.values[0]);
    }
  }
}

TEST_P(RowsTest, ReadsLittleOfListsThatAgree) {
  Table table = random_table(emulated() ? 4000 : 50000, 2, 100);
  for (std::int64_t place = 0; place < 2 * table.rows; ++place) {
    values_of(table)[place] += static_cast<double>(place - place % 2);
  }
  const std::array<double, 2> weights{1, 2};
  EXPECT_LT(topk(context(), table.matrix(), {weights.data(), 1, 2}, {.algorithm = TopkAlgorithm::threshold})
                .depths[0],
            table.rows / 4);
}

TEST(Vote, GivesATieToTheLowerClass) {
  EXPECT_EQ(vote({.count = 4, .rows = {0, 1, 2, 3, 0, 2, 4, 1}}, std::array{5, 2, 5, 2, 5}),
            (std::vector{2, 5}));
}

}  // namespace
}  // namespace headrace::mining

#include "headrace/mining/canopy.hpp"
#include "mining/reference.hpp"
#include "support/ranks.hpp"

namespace headrace::mining {
namespace {

using CorrTest = test::BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(CorrTest);

std::vector<Pair> pairs_of(Context& context, const Table& table, const CorrOptions& options) {
  std::vector<Pair> pairs;
  corr(context, table.matrix(), options,
       [&](std::span<const Pair> some) { pairs.insert(pairs.end(), some.begin(), some.end()); });
  return pairs;
}

void expect_pairs(Context& context, const Table& table, const CorrOptions& options) {
  const auto weakness = [&](const Pair& pair) { return options.absolute ? -std::abs(pair.r) : -pair.r; };
  std::vector<Pair> expected;
  for (int one = 0; one < table.rows; ++one) {
    for (int other = one + 1; other < table.rows; ++other) {
      const Pair pair{one, other, reference_r(table.matrix(), one, other)};
      expected.insert(expected.end(), -weakness(pair) >= options.min_r ? 1 : 0, pair);
    }
  }
  if (options.top > 0) {
    std::ranges::stable_sort(expected, {}, weakness);
    expected.resize(options.top);
  }
  const std::vector<Pair> found = pairs_of(context, table, options);
  ASSERT_EQ(found.size(), expected.size());
  EXPECT_TRUE(std::ranges::equal(found, expected, [](const Pair& one, const Pair& other) {
    return one.first == other.first && one.second == other.second && std::abs(one.r - other.r) < 1e-9;
  }));
}

TEST_P(CorrTest, FindsThePairsBeyondAThreshold) {
  Table table = random_table(emulated() ? 60 : 700, 35, 0);
  for (int column = 0; column < 35; ++column) {
    values_of(table)[column] *= -1e-30;
    values_of(table)[35 + column] = 4;
    values_of(table)[70 + column] += 1e6;
  }
  for (const CorrOptions& options : {CorrOptions{},
                                     {.min_r = 0.8},
                                     {.min_r = 0.8, .absolute = true},
                                     {.min_r = -0.1},
                                     {.absolute = true, .top = 40}}) {
    expect_pairs(context(), table, options);
  }
  EXPECT_EQ(corr(context(), table.matrix(), {.min_r = 1}, [](auto /*pairs*/) {}).constant_rows,
            std::vector{1});
}

TEST_P(CorrTest, LeavesOutMissingValuesPairByPair) {
  Table table = random_table(40, 20, 0);
  for (std::size_t place = 3; place < 500; place += 47) {
    values_of(table)[place] = NAN;
  }
  expect_pairs(context(), table, {.min_r = 0.3, .pairwise = true});
  EXPECT_THAT([&] { pairs_of(context(), table, {}); }, throws_with<InputError>("row 0"));
}

TEST_P(CorrTest, CountsEqualRowsAsOne) {
  const Table table{3, 4, std::vector<double>{0.1, 0.7, 0.3, 0.3, 0.1, 0.7, 0.3, 0.3, 1, 90, 2, 2}};
  EXPECT_EQ(pairs_of(context(), table, {.min_r = 1}).size(), 1);
  EXPECT_EQ(pairs_of(context(), table, {Method::spearman, 1}).size(), 3);
  EXPECT_EQ(
      pairs_of(context(), {2, 5, std::vector<double>{0, 0, 1, 1, 0, 1, 1, 2, 2, 1}}, {.min_r = 1}).size(), 1);
}

TEST_P(CorrTest, KeepsWithinItsMemory) {
  ContextOptions options = context_options();
  options.max_memory = 700'000 * GetParam().threads;
  Context small(options);
  expect_pairs(small, random_table(emulated() ? 520 : 1500, 90, 0), {.min_r = 0.88});
}

TEST_P(CorrTest, FindsPlantedCanopies) {
  const CanopyResult result =
      canopy(context(), read_table(test::source_path("examples/mining/genes.tsv")).matrix());
  ASSERT_EQ(result.canopies.size(), 3);
  EXPECT_EQ(result.canopies[1].genes, (std::vector{9, 10, 11, 12, 13, 14}));
}

TEST(Corr, SharesItsTilesAmongRanks) {
  test::ThreadRanks ranks(std::vector<ContextOptions>(3, {.device = Device::cpu(), .threads = 1}), assist);
  expect_pairs(ranks.context(), random_table(1500, 12, 0), {.min_r = 0.95});
}

TEST(Corr, GivesScipysSignificance) {
  EXPECT_NEAR(p_value(0.5, 10), 0.14111328125, 1e-13);
  EXPECT_EQ(p_value(-1, 10), 0);
  EXPECT_THAT(false_discovery_rates(std::array{0.04, 0.01, 0.03, 0.5}, 4),
              testing::Pointwise(testing::DoubleEq(), {0.16 / 3, 0.04, 0.16 / 3, 0.5}));
}

}  // namespace
}  // namespace headrace::mining

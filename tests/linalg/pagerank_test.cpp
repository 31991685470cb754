#include "headrace/linalg/pagerank.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "linalg/fixture.hpp"

namespace headrace::linalg {
namespace {

/// By the definition. The shares sum to 1.
std::vector<double> reference_ranks(const SparseMatrix<double>& graph, double damping,
                                    const std::vector<double>& shares) {
  const std::vector<double> weights = times(graph, ones(graph.rows));
  std::vector<double> ranks = shares;
  for (int iteration = 0; iteration < 250; ++iteration) {
    std::vector<double> next(graph.rows, 0);
    double jumping = 1 - damping;
    for (Index from = 0; from < graph.rows; ++from) {
      jumping += weights[from] == 0 ? damping * ranks[from] : 0;
      for (Offset edge = graph.offsets[from]; edge < graph.offsets[from + 1] && weights[from] > 0; ++edge) {
        next[graph.indices[edge]] += damping * ranks[from] * graph.values[edge] / weights[from];
      }
    }
    std::ranges::transform(next, shares, ranks.begin(),
                           [&](double rank, double share) { return rank + jumping * share; });
  }
  return ranks;
}

class PagerankTest : public LinalgTest {
 protected:
  template <Real T = double>
  std::vector<double> run(const SparseMatrix<double>& graph, const PagerankOptions& options = {}) {
    std::vector<T> ranks(graph.rows);
    report = pagerank(context(), converted<T>(graph).view(), view_of(ranks), options);
    return converted<double>(ranks);
  }

  double eigenvalue_of(const SparseMatrix<double>& matrix) {
    const std::vector<double> x = run(matrix, {.eigenvector = true});
    std::vector<double> scaled = x;
    std::ranges::transform(x, scaled.begin(), [&](double element) { return *report.eigenvalue * element; });
    EXPECT_TRUE(report.converged);
    EXPECT_NEAR(norm(x), 1, 1e-12);
    EXPECT_LT(distance(times(matrix, x), scaled), 1e-10);
    return *report.eigenvalue;
  }

  PagerankReport report;
};
HEADRACE_TEST_ON_ALL_BACKENDS(PagerankTest);

TEST_P(PagerankTest, RanksAsTheDefinitionDoes) {
  SparseMatrix<double> graph = rmat(context().cpu(), emulated() ? 7 : 14);
  std::vector<double> shares(graph.rows, 1 / static_cast<double>(graph.rows));
  EXPECT_LT(distance(run(graph), reference_ranks(graph, 0.85, shares)), 1e-10);
  EXPECT_LT(distance(run<float>(graph), reference_ranks(graph, 0.85, shares)), 1e-5);
  EXPECT_TRUE(report.converged);

  // Some vertices dangle only because their weights are zero.
  std::ranges::generate(graph.values, [key = 0]() mutable { return std::floor(3 * uniform(key++)); });
  std::vector<double> weights(graph.rows, 0);
  weights[3] = 1;
  weights[50] = 3;
  std::ranges::transform(weights, shares.begin(), [](double weight) { return weight / 4; });
  EXPECT_LT(distance(run(graph, {0.6, view_of(weights)}), reference_ranks(graph, 0.6, shares)), 1e-10);
}

using LargeGraphTest = PagerankTest;
HEADRACE_TEST_ON_GPU_BACKENDS(LargeGraphTest);

TEST_P(LargeGraphTest, HasTheCpusRanksThroughPanels) {
  const SparseMatrix<double> graph = rmat(context().cpu(), emulated() ? 15 : 19);
  Context cpu({.device = Device::cpu()});
  std::vector<double> expected(graph.rows);
  pagerank(cpu, graph.view(), view_of(expected), {.max_iterations = 2});
  EXPECT_LT(distance(run(graph, {.max_iterations = 2}), expected), 1e-13);
}

TEST_P(PagerankTest, TakesAVertexThatAllPointTo) {
  const Index size = 3000;
  std::vector<Triplet> edges(size);
  std::ranges::generate(edges, [from = 0]() mutable { return Triplet{from++, 5, 1}; });
  const std::vector<double> ranks = run(from_triplets(context().cpu(), size, size, view_of(edges)));
  EXPECT_NEAR(ranks[5], 0.85 + 0.15 / size, 1e-12);
  EXPECT_EQ(run(from_rows({{0, 0}, {0, 0}})), (std::vector{0.5, 0.5}));
}

TEST_P(PagerankTest, FindsThePrincipalEigenvalueWherePlainPowersFail) {
  EXPECT_NEAR(eigenvalue_of(from_rows({{0, 1, 1}, {1, 0, 0}, {1, 0, 0}})), std::sqrt(2), 1e-11);
  EXPECT_NEAR(eigenvalue_of(from_rows({{0, 1, 0}, {0, 0, 2}, {4, 0, 0}})), 2, 1e-11);
  EXPECT_NEAR(eigenvalue_of(from_rows({{0, 1, 0}, {0, 0, 1}, {0, 0, 0}})), 0, 1e-11);
  EXPECT_NEAR(eigenvalue_of(from_rows({{-1, 1}, {1, -1}})), -2, 1e-11);
  EXPECT_NEAR(eigenvalue_of(from_rows({{3, 3}, {3, 3}})), 6, 1e-11);
}

TEST_P(PagerankTest, GivesNetworkxsRanks) {
  HEADRACE_NEED_DATA(folder());
  using Top = std::vector<std::pair<std::string, double>>;
  for (const auto& [file, top, two_norm, radius] : {std::tuple("Ragusa16.mtx",
                                                               Top{{"22", 1.62916299e-01},
                                                                   {"5", 1.34621101e-01},
                                                                   {"11", 1.07930384e-01},
                                                                   {"12", 7.38380860e-02},
                                                                   {"14", 4.96479301e-02}},
                                                               2.79280318e-01, 9.719289370186e+00),
                                                    {"Erdos971.mtx",
                                                     {{"175", 1.24016843e-02},
                                                      {"153", 1.07662703e-02},
                                                      {"330", 9.52623228e-03},
                                                      {"351", 9.39908916e-03},
                                                      {"441", 9.37017911e-03}},
                                                     6.08241240e-02,
                                                     1.671002243760e+01},
                                                    {"email-Eu-core.csv.gz",
                                                     {{"1", 9.98113711e-03},
                                                      {"130", 7.29743826e-03},
                                                      {"160", 6.73799714e-03},
                                                      {"62", 5.30520029e-03},
                                                      {"86", 5.11422728e-03}},
                                                     4.23240204e-02,
                                                     6.257854335537e+01}}) {
    const GraphFile graph = read_graph(context().cpu(), io::Input(folder() / file));
    if (emulated() && graph.matrix.rows > 100) {
      continue;
    }
    std::vector<double> ranks = run(graph.matrix);
    EXPECT_NEAR(norm(ranks) / two_norm, 1, 1e-8) << file;
    for (const auto& [name, rank] : top) {
      const auto best = std::ranges::max_element(ranks);
      EXPECT_EQ(graph.name_of(best - ranks.begin()), name);
      EXPECT_NEAR(std::exchange(*best, 0) / rank, 1, 1e-8);
    }
    EXPECT_NEAR(eigenvalue_of(graph.matrix) / radius, 1, 1e-11) << file;
  }
}

TEST_P(PagerankTest, RefusesAndReports) {
  const SparseMatrix<double> graph = from_rows({{0, 1, 1}, {1, 0, 0}, {0, 1, 0}});
  const std::vector<double> zeros(3, 0);
  EXPECT_THAT(refusal([&] { run(from_rows({{0, -1}, {1, 0}})); }), HasSubstr("not negative"));
  EXPECT_THAT(refusal([&] { run(graph, {.damping = 1.5}); }), HasSubstr("damping"));
  EXPECT_THAT(refusal([&] { run(graph, {.personalization = view_of(zeros)}); }),
              HasSubstr("one must be above 0"));
  run(graph, {.max_iterations = 2});
  EXPECT_FALSE(report.converged);
  EXPECT_EQ(report.iterations, 2);
}

}  // namespace
}  // namespace headrace::linalg

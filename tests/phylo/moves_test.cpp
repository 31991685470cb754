// Without data, a move must leave the prior as it is. The seeds are fixed, and each bound is one that a right
// sampler passes with all but about one seed in ten thousand.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <string>

#include "phylo/mcmc/team.hpp"
#include "phylo/scripts.hpp"

namespace headrace::test {
namespace {

using phylo::MoveKind;
using phylo::State;
using States = std::vector<State>;
using enum MoveKind;

struct Draw {
  int taxa = 6;
  std::string commands{};
  std::vector<MoveKind> moves{};  ///< All, if it is empty.
  int samples = 3000;
  int every = 30;
  int chains = 1;
  std::string matrix{};
};

States prior_samples(const Draw& draw) {
  const phylo::Analysis analysis =
      analysis_of(draw.matrix.empty() ? dna_matrix(draw.taxa, 30) : draw.matrix,
                  fmt::format("{} mcmc data=no nruns=1 nchains={} temp=0.5 samplefreq={};", draw.commands,
                              draw.chains, draw.every));
  std::vector<phylo::Move> moves = phylo::moves_for(analysis);
  std::erase_if(moves, [&](const phylo::Move& move) {
    return !draw.moves.empty() && std::ranges::count(draw.moves, move.kind) == 0;
  });
  const phylo::Sampler sampler(analysis, {11, 12}, moves);
  std::vector<phylo::ChainRecord> records(draw.chains);
  for (int chain = 0; chain < draw.chains; ++chain) {
    records[chain] = sampler.first_record(chain);
  }
  Context context({.device = Device::cpu(), .threads = 1});
  phylo::Team team(sampler, context, context.cpu(), 0, records);
  const std::int64_t burn_in = 100 * draw.every;
  team.advance(0, burn_in);
  States states;
  for (phylo::Sample& sample : team.advance(burn_in, burn_in + draw.samples * draw.every).samples) {
    states.push_back(std::move(sample.state));
  }
  return states;
}

/// Kolmogorov's test. `chance_below` gives the prior's distribution function at a state.
void expect_distribution(const States& states, const std::function<double(const State&)>& chance_below) {
  std::vector<double> chances(states.size());
  std::ranges::transform(states, chances.begin(), chance_below);
  std::ranges::sort(chances);
  const auto count = static_cast<double>(chances.size());
  double largest = 0;
  for (double index = 0.5; const double chance : chances) {
    largest = std::max(largest, std::abs(chance - index++ / count));
  }
  EXPECT_LT(largest * std::sqrt(count), 2.3);
}

/// Pearson's test, by the cube root of Wilson and Hilferty.
template <class KeyOf>
void expect_uniform(const States& states, std::size_t cells, const KeyOf& key_of) {
  std::map<decltype(key_of(states[0])), double> counts;
  for (const State& state : states) {
    ++counts[key_of(state)];
  }
  ASSERT_EQ(counts.size(), cells);
  const double expected = static_cast<double>(states.size()) / static_cast<double>(cells);
  double squares = 0;
  for (const auto& [key, count] : counts) {
    squares += (count - expected) * (count - expected) / expected;
  }
  const auto freedom = static_cast<double>(cells - 1);
  EXPECT_LT((std::cbrt(squares / freedom) - 1 + 2 / (9 * freedom)) / std::sqrt(2 / (9 * freedom)), 3.8);
}

std::vector<phylo::Split> topology_of(const State& state) {
  std::vector<phylo::Split> splits = state.trees[0].splits();
  std::ranges::sort(splits);
  return splits;
}

/// Of a Beta distribution with whole parameters, as a binomial sum.
double beta_below(double value, int first, int second) {
  const int trials = first + second - 1;
  double chance = 0;
  for (int hits = first; hits <= trials; ++hits) {
    chance += std::tgamma(trials + 1) / std::tgamma(hits + 1) / std::tgamma(trials - hits + 1) *
              std::pow(value, hits) * std::pow(1 - value, trials - hits);
  }
  return chance;
}

/// Of a gamma distribution with a whole shape, as a Poisson sum.
double gamma_below(double value, int shape) {
  double chance = 1;
  for (int events = 0; events < shape; ++events) {
    chance -= std::exp(-value) * std::pow(value, events) / std::tgamma(events + 1);
  }
  return chance;
}

using TopologyMove = testing::TestWithParam<MoveKind>;
INSTANTIATE_TEST_SUITE_P(, TopologyMove,
                         testing::Values(nni, extending_spr, extending_tbr, parsimony_spr, parsimony_tbr));

TEST_P(TopologyMove, VisitsAllTreesOfFiveAndSixTaxaAlike) {
  expect_uniform(prior_samples({.taxa = 5, .moves = {GetParam()}}), 15, topology_of);
  expect_uniform(prior_samples({.taxa = 6, .moves = {GetParam()}, .samples = 8000}), 105, topology_of);
}

TEST_P(TopologyMove, GivesEachShapeItsShare) {
  // Of the 10,395 trees of eight taxa, 5,040 have two cherries, 5,040 three and 315 four.
  const States states = prior_samples({.taxa = 8, .moves = {GetParam()}, .samples = 8000});
  std::array<double, 5> trees{};
  for (const State& state : states) {
    const auto ends = std::ranges::count_if(state.trees[0].splits(),
                                            [](const phylo::Split& split) { return split.size() % 4 == 2; });
    ++trees.at(ends / 2);
  }
  EXPECT_NEAR(trees[2] / 8000, 5040.0 / 10395, 0.022);
  EXPECT_NEAR(trees[4] / 8000, 315.0 / 10395, 0.008);
}

TEST(ParsimonyTbr, GivesALargeTreeItsCherries) {
  // Among so many places it takes a sample. A tree of n taxa has n (n - 1) / (4n - 10) cherries on average.
  const States states = prior_samples({.taxa = 80, .moves = {parsimony_tbr}, .samples = 400, .every = 100});
  double cherries = 0;
  for (const State& state : states) {
    for (const phylo::Split& split : state.trees[0].splits()) {
      cherries += split.size() == 2 || split.size() == 78 ? 0.5 / 400 : 0;
    }
  }
  EXPECT_NEAR(cherries, 80.0 * 79 / 310, 0.8);
}

TEST_P(TopologyMove, KeepsToConstraints) {
  expect_uniform(prior_samples({.taxa = 7,
                                .commands = "constraint c = 2-4; prset topologypr=constraints(c);",
                                .moves = {GetParam()},
                                .every = 100}),
                 3 * 15, topology_of);
}

TEST_P(TopologyMove, KeepsTheLengthsOfInnerAndOuterBranchesApart) {
  const States states = prior_samples({.commands = "prset brlenspr=unconstrained:twoexp(20,5);",
                                       .moves = {GetParam(), branch_multiplier},
                                       .every = 150});
  expect_distribution(states,
                      [](const State& state) { return gamma_below(5 * state.trees[0].length(2), 1); });
  expect_distribution(states, [](const State& state) {
    const phylo::Tree& tree = state.trees[0];
    return gamma_below(
        20 * (tree.total_length() - std::reduce(tree.lengths().begin(), tree.lengths().begin() + 6)), 3);
  });
}

TEST(LengthMoves, ReturnTheCompoundDirichletPrior) {
  for (const std::vector<MoveKind>& moves :
       {std::vector{branch_multiplier}, std::vector{node_slider, tree_multiplier}}) {
    const States states = prior_samples({.taxa = 4,
                                         .commands = "prset brlenspr=unconstrained:gammadir(3,2,2,0.5);",
                                         .moves = moves,
                                         .every = 200});
    expect_distribution(states,
                        [](const State& state) { return gamma_below(2 * state.trees[0].total_length(), 3); });
    expect_distribution(states, [](const State& state) {
      return beta_below(state.trees[0].length(1) / state.trees[0].total_length(), 2, 7);
    });
  }
}

TEST(LengthMoves, ReturnTheOtherPriors) {
  const auto with = [](std::string_view prior) {
    return prior_samples(
        {.taxa = 4, .commands = fmt::format("prset brlenspr=unconstrained:{};", prior), .every = 150});
  };
  expect_distribution(with("exp(10)"),
                      [](const State& state) { return gamma_below(10 * state.trees[0].total_length(), 5); });
  expect_distribution(with("uniform(0,2)"), [](const State& state) { return state.trees[0].length(0) / 2; });
  expect_distribution(with("invgamdir(3,2,1,1)"),
                      [](const State& state) { return gamma_below(2 / state.trees[0].total_length(), 3); });
}

TEST(ParameterMoves, ReturnDirichletPriors) {
  for (const MoveKind move : {dirichlet, share_slider}) {
    const States states = prior_samples(
        {.commands =
             "partition p = 3: 1-5, 6-12, 13-30; set partition=p; lset nst=6;"
             "prset revmatpr=dirichlet(1,3,1,1,2,1) statefreqpr=dirichlet(4,1,2,1) ratepr=dirichlet(1,2,3);",
         .moves = {move},
         .samples = 2000,
         .every = 150});
    expect_distribution(states, [](const State& state) { return beta_below(state.values[0][1], 3, 6); });
    expect_distribution(states, [](const State& state) { return beta_below(state.values[1][3], 1, 7); });
    expect_distribution(states, [](const State& state) { return beta_below(state.values[2][1], 2, 4); });
  }
}

TEST(ParameterMoves, ReturnThePriorsOfSingleNumbers) {
  const States states = prior_samples(
      {.commands =
           "lset nst=2 rates=invgamma; prset tratiopr=beta(3,2) shapepr=exp(2) pinvarpr=uniform(0.2,0.6);",
       .moves = {share_slider, multiplier, slider},
       .every = 80});
  expect_distribution(states, [](const State& state) { return beta_below(state.values[0][0], 3, 2); });
  expect_distribution(states, [](const State& state) { return gamma_below(2 * state.values[2][0], 1); });
  expect_distribution(states, [](const State& state) { return (state.values[3][0] - 0.2) / 0.4; });
}

TEST(ParameterMoves, VisitAllGroupingsOfRatesAlike) {
  for (const MoveKind move : {wide_split_merge, narrow_split_merge}) {
    const States states = prior_samples({.commands = "lset nst=mixed; prset statefreqpr=fixed(equal);",
                                         .moves = {move, dirichlet},
                                         .every = 150});
    expect_uniform(states, 203, [](const State& state) {
      return std::vector(state.values[0].begin() + 6, state.values[0].end());
    });
    States with_two_rates;
    std::ranges::copy_if(states, std::back_inserter(with_two_rates), [](const State& state) {
      return std::count(state.values[0].begin() + 6, state.values[0].end(), 0) == 2;
    });
    expect_distribution(with_two_rates,
                        [](const State& state) { return beta_below(2 * state.values[0][0], 2, 4); });
  }
}

TEST(ParameterMoves, VisitAllProteinMatricesAlike) {
  expect_uniform(prior_samples({.commands = "prset aamodelpr=mixed;",
                                .moves = {matrix_jump},
                                .every = 3,
                                .matrix = matrix_of("protein", related_rows(4, 9, residues))}),
                 10, [](const State& state) { return state.values[0][0]; });
}

TEST(Swaps, LeaveTheColdChainWithItsOwnTarget) {
  const States states = prior_samples(
      {.taxa = 4, .commands = "prset brlenspr=unconstrained:exp(10);", .every = 100, .chains = 3});
  expect_distribution(states,
                      [](const State& state) { return gamma_below(10 * state.trees[0].total_length(), 5); });
}

}  // namespace
}  // namespace headrace::test

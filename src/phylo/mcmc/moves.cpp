// Which moves an analysis has, and those of its parameters.
#include "phylo/mcmc/moves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "phylo/model/priors.hpp"

namespace headrace::phylo {
namespace {

using enum MoveKind;

/// About the width of a posterior that so many divisions inform, from which the tuning starts.
double spread_for(const Analysis& analysis, const std::vector<int>& divisions) {
  double characters = 1;
  for (const int division : divisions) {
    characters +=
        analysis.sampling.with_data ? static_cast<double>(analysis.divisions[division].characters) : 0;
  }
  return 1 / std::sqrt(characters);
}

void add_parameter_moves(const Analysis& analysis, int index, std::vector<Move>& moves) {
  const Parameter& parameter = analysis.parameters[index];
  const double spread = spread_for(analysis, parameter.divisions);
  const auto add = [&](MoveKind kind, std::string_view name, double weight, std::string_view step_name = "",
                       double step = 0, double largest = 0) {
    moves.push_back({kind, index, weight,
                     fmt::format("{}({}{})", name, name_of(parameter.kind), parameter.label), step_name,
                     std::min(step * spread, largest), largest});
  };
  switch (parameter.kind) {
    case Kind::tratio:
      add(share_slider, "Multiplier", 1, "lambda", 7, 5);
      break;
    case Kind::mixed_revmat:
      add(dirichlet, "Dirichlet", 1, "delta", 1.5, 1);
      add(wide_split_merge, "Splitmerge1", 1);
      add(narrow_split_merge, "Splitmerge2", 1);
      break;
    case Kind::shape:
      add(multiplier, "Multiplier", 1, "lambda", 6, 5);
      break;
    case Kind::pinvar:
      add(slider, "Slider", 1, "delta", 2, 0.5);
      break;
    case Kind::protein_matrix:
      add(matrix_jump, "Uniform", 1);
      break;
    default:
      const double weight = parameter.kind == Kind::rate_shares ? 0.75 : 0.5;
      add(dirichlet, "Dirichlet", weight, "delta", 1.2, 1);
      add(share_slider, "Slider", weight, "delta", 3 * std::sqrt(parameter.prior.arguments.size()), 5);
  }
}

void add_topology_moves(const Analysis& analysis, int index, std::vector<Move>& moves) {
  const Topology& topology = analysis.topologies[index];
  for (const auto& [kind, name, weight] : {std::tuple(extending_spr, "ExtSPR", 5.0),
                                           {extending_tbr, "ExtTBR", 2.5},
                                           {nni, "NNI", 5},
                                           {parsimony_spr, "ParsSPR", 3.5},
                                           {parsimony_tbr, "ParsTBR", 4}}) {
    moves.push_back({kind, index, weight, fmt::format("{}(Tau{})", name, topology.label)});
  }
}

void add_length_moves(const Analysis& analysis, int index, std::vector<Move>& moves) {
  const TreeModel& tree = analysis.trees[index];
  const double spread = spread_for(analysis, tree.divisions);
  const double for_branch = std::min(25 * spread, 1.5);
  moves.push_back(
      {branch_multiplier, index, 20, fmt::format("Multiplier(V{})", tree.label), "lambda", for_branch, 5});
  moves.push_back(
      {node_slider, index, 7, fmt::format("Nodeslider(V{})", tree.label), "lambda", for_branch, 5});
  moves.push_back({tree_multiplier, index, 3, fmt::format("TLMultiplier(V{})", tree.label), "lambda",
                   std::min(4 * spread, 1.0), 5});
}

/// Draws all shares around their old values.
double redraw(std::span<double> shares, double step, Random& random) {
  const auto counts_around = [&](std::span<const double> centre) {
    std::vector<double> counts(centre.size());
    std::ranges::transform(centre, counts.begin(), [&](double share) { return 1 + share / (step * step); });
    return counts;
  };
  const std::vector<double> old(shares.begin(), shares.end());
  const std::vector<double> forward = counts_around(old);
  std::ranges::transform(forward, shares.begin(), [&](double count) { return random.gamma(count); });
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  std::ranges::transform(shares, shares.begin(), [&](double share) { return share / sum; });
  const double there = log_dirichlet(shares, forward);
  return std::isfinite(there) ? log_dirichlet(old, counts_around(shares)) - there : -HUGE_VAL;
}

/// Multiplies one share's odds against the rest.
double slide_share(std::vector<double>& shares, double step, Random& random) {
  const double log_factor = step * random.step();
  shares[random.below(static_cast<int>(shares.size()))] *= std::exp(log_factor);
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  std::ranges::transform(shares, shares.begin(), [&](double share) { return share / sum; });
  return log_factor - static_cast<double>(shares.size()) * std::log(sum);
}

/// A value of `mixed_revmat`, as its groups and their sums.
struct Groups {
  std::array<int, 6> of_rate{};
  std::vector<double> sums;

  explicit Groups(const std::vector<double>& value) : sums(rate_groups(value)) {
    for (int rate = 0; rate < 6; ++rate) {
      of_rate[rate] = static_cast<int>(value[6 + rate]);
      sums[of_rate[rate]] += value[rate];
    }
  }

  double size(int group) const { return static_cast<double>(std::ranges::count(of_rate, group)); }

  void store(std::vector<double>& value) const {
    std::vector<int> seen;
    for (int rate = 0; rate < 6; ++rate) {
      const int group = of_rate[rate];
      if (std::ranges::count(seen, group) == 0) {
        seen.push_back(group);
      }
      value[rate] = sums[group] / size(group);
      value[6 + rate] = static_cast<double>(std::ranges::find(seen, group) - seen.begin());
    }
  }
};

/// Picks two rates. If they are in one group it splits that between them, and otherwise it merges theirs.
double split_or_merge(std::vector<double>& value, double tightness, Random& random) {
  Groups groups(value);
  const int one = random.below(6);
  const int other = (one + 1 + random.below(5)) % 6;
  const int first = groups.of_rate[one];
  const bool splits = first == groups.of_rate[other];
  const int second = splits ? static_cast<int>(groups.sums.size()) : groups.of_rate[other];
  if (splits) {
    for (int rate = 0; rate < 6; ++rate) {
      if (groups.of_rate[rate] == first && rate != one && (rate == other || random.coin())) {
        groups.of_rate[rate] = second;
      }
    }
    const double kept = random.gamma(tightness * groups.size(first));
    const double given = random.gamma(tightness * groups.size(second));
    groups.sums.push_back(groups.sums[first] * given / (kept + given));
    groups.sums[first] *= kept / (kept + given);
  }
  const double sum = groups.sums[first] + groups.sums[second];
  const double log_ratio_of_split =
      std::log(sum) + (groups.size(first) + groups.size(second) - 2) * std::numbers::ln2 -
      log_dirichlet(std::array{groups.sums[first] / sum, groups.sums[second] / sum},
                    std::array{tightness * groups.size(first), tightness * groups.size(second)});
  if (!splits) {
    std::ranges::replace(groups.of_rate, second, first);
    groups.sums[first] = sum;
  }
  groups.store(value);
  return !std::isfinite(log_ratio_of_split) ? -HUGE_VAL : (splits ? log_ratio_of_split : -log_ratio_of_split);
}

}  // namespace

std::vector<Move> moves_for(const Analysis& analysis) {
  std::vector<Move> moves;
  for (int index = 0; index < std::ssize(analysis.parameters); ++index) {
    if (!analysis.parameters[index].prior.is_fixed()) {
      add_parameter_moves(analysis, index, moves);
    }
  }
  for (int index = 0; index < std::ssize(analysis.topologies); ++index) {
    if (!analysis.topologies[index].fixed) {
      add_topology_moves(analysis, index, moves);
    }
  }
  for (int index = 0; index < std::ssize(analysis.trees); ++index) {
    if (!analysis.trees[index].prior.is_fixed()) {
      add_length_moves(analysis, index, moves);
    }
  }
  return moves;
}

double propose_value(MoveKind kind, double step, const Parameter& parameter, std::vector<double>& value,
                     Random& random) {
  switch (kind) {
    case dirichlet: {
      if (parameter.kind != Kind::mixed_revmat) {
        return redraw(value, step, random);
      }
      Groups groups(value);
      const double log_ratio = groups.sums.size() == 1 ? -HUGE_VAL : redraw(groups.sums, step, random);
      groups.store(value);
      return log_ratio;
    }
    case share_slider:
      return slide_share(value, step, random);
    case multiplier: {
      const double log_factor = step * random.step();
      value[0] *= std::exp(log_factor);
      return log_factor;
    }
    case slider: {
      // It is reflected at the prior's bounds, however often.
      const double least = parameter.prior.arguments[0];
      const double range = parameter.prior.arguments[1] - least;
      value[0] = least + std::abs(std::remainder(value[0] - least + step * random.step(), 2 * range));
      return 0;
    }
    case matrix_jump: {
      const auto matrices = static_cast<int>(parameter.prior.arguments.size());
      value[0] = (static_cast<int>(value[0]) + 1 + random.below(matrices - 1)) % matrices;
      return 0;
    }
    default:
      return split_or_merge(value, kind == wide_split_merge ? 2 : 20, random);
  }
}

}  // namespace headrace::phylo

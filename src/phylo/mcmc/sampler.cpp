#include "phylo/mcmc/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace headrace::phylo {
namespace {

/// Moves subtrees to their most parsimonious places, as far as the constraints allow.
void climb(Tree& tree, const ParsimonyData& guide, const Topology& topology, Random& random) {
  Reconnections ways;
  for (int attempt = 0; attempt < 4 * tree.ports(); ++attempt) {
    ways.find(guide, tree, tree.taxa() + random.below(tree.ports() - tree.taxa()), false, random);
    Tree moved = tree;
    ways.apply(std::ranges::min_element(ways.changes()) - ways.changes().begin(), moved);
    if (moved.has(topology.constraints)) {
      tree = std::move(moved);
    }
  }
}

void set_first_trees(const Sampler& sampler, int index, const std::vector<const Start*>& starts,
                     double shortest, ChainRecord& record) {
  const Analysis& analysis = *sampler.analysis;
  const Topology& topology = analysis.topologies[index];
  const int taxa = analysis.taxon_count();
  Tree shape(nest(topology.constraints, taxa), taxa, default_length, default_length, record.random);
  if (analysis.sampling.parsimony_start) {
    climb(shape, sampler.guides[index], topology, record.random);
  }
  for (const Start* start : starts) {
    shape = start->tree >= 0 && analysis.trees[start->tree].topology == index ? start->shape : shape;
  }
  for (const int which : topology.trees) {
    Tree& tree = record.state.trees[which] = shape;
    const Prior& prior = analysis.trees[which].prior;
    const bool is_bounded = prior.family == Prior::Family::uniform;
    for (int port = 0; port < tree.ports(); ++port) {
      tree.set_length(port, is_bounded ? std::clamp(default_length, prior.arguments[0], prior.arguments[1])
                                       : default_length);
    }
    for (const Start* start : starts) {
      if (start->tree == which && start->with_lengths && start->shape.is_like(tree)) {
        tree.copy_lengths(start->shape);
      }
    }
    for (int port = 0; port < tree.ports() && !prior.is_fixed(); ++port) {
      tree.set_length(port, std::max(tree.length(port), shortest));
    }
  }
  TopologyMover mover;
  for (int left = topology.fixed ? 0 : analysis.sampling.perturbations; left > 0; --left) {
    State moved = record.state;
    if (std::isfinite(
            mover.propose(MoveKind::nni, topology, sampler.guides[index], 0, moved, record.random))) {
      record.state = std::move(moved);
    }
  }
}

bool is_value_of(const Parameter& parameter, const std::vector<double>& value) {
  const auto is_index = [](double number, double count) {
    return number >= 0 && number < count && number == std::floor(number);
  };
  if (value.size() != default_value(parameter).size() ||
      (parameter.prior.is_fixed() && value != parameter.prior.arguments)) {
    return false;
  }
  if (parameter.kind == Kind::mixed_revmat) {
    return std::all_of(value.begin() + 6, value.end(), [&](double group) { return is_index(group, 6); });
  }
  return parameter.kind != Kind::protein_matrix || parameter.prior.is_fixed() || is_index(value[0], 10);
}

}  // namespace

Sampler::Sampler(const Analysis& sampled, Seeds given, std::vector<Move> all_moves)
    : analysis(&sampled), seeds(given), moves(std::move(all_moves)) {
  for (const Move& move : moves) {
    weights_so_far.push_back((weights_so_far.empty() ? 0 : weights_so_far.back()) + move.weight);
  }
  for (int topology = 0; topology < std::ssize(sampled.topologies); ++topology) {
    guides.emplace_back(sampled, topology);
    log_topology_prior += log_prior(sampled.topologies[topology], sampled.taxon_count());
  }
  for (const TreeModel& tree : sampled.trees) {
    branch_priors.emplace_back(tree.prior, sampled.taxon_count());
  }
}

int Sampler::draw_move(Random& random) const {
  return static_cast<int>(std::ranges::lower_bound(weights_so_far, random.uniform() * weights_so_far.back()) -
                          weights_so_far.begin());
}

ChainRecord Sampler::first_record(int chain, double shortest) const {
  const int chains = analysis->sampling.chains;
  ChainRecord record{.random = Random(seeds.chains, chain),
                     .seat = {.level = chain % chains,
                              .swaps_tried = std::vector<std::int64_t>(chains),
                              .swaps_accepted = std::vector<std::int64_t>(chains)}};
  for (const Move& move : moves) {
    record.seat.tunings.push_back({.step = move.first_step});
  }
  for (const Parameter& parameter : analysis->parameters) {
    record.state.values.push_back(default_value(parameter));
  }
  std::vector<const Start*> starts;
  for (const Start& start : analysis->starts) {
    if ((start.run < 0 || start.run == chain / chains) &&
        (start.chain < 0 || start.chain == chain % chains)) {
      starts.push_back(&start);
      if (start.parameter >= 0) {
        record.state.values[start.parameter] = start.values;
      }
    }
  }
  record.state.trees.resize(analysis->trees.size());
  for (int topology = 0; topology < std::ssize(analysis->topologies); ++topology) {
    set_first_trees(*this, topology, starts, shortest, record);
  }
  return record;
}

bool Sampler::fits(const ChainRecord& record) const {
  const int taxa = analysis->taxon_count();
  const int chains = analysis->sampling.chains;
  const Seat& seat = record.seat;
  return seat.level >= 0 && seat.level < chains && seat.tunings.size() == moves.size() &&
         std::ssize(seat.swaps_tried) == chains && std::ssize(seat.swaps_accepted) == chains &&
         record.state.trees.size() == analysis->trees.size() &&
         (record.roots.empty() || record.roots.size() == analysis->trees.size()) &&
         std::ranges::all_of(
             record.roots, [&](int root) { return root >= taxa && root < 2 * taxa - 2; }) &&
         std::ranges::all_of(
             record.state.trees, [&](const Tree& tree) { return tree.taxa() == taxa && tree.is_sound(); }) &&
         std::ranges::equal(analysis->parameters, record.state.values, is_value_of);
}

}  // namespace headrace::phylo

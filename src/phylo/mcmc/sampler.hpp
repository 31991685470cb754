// What all chains of an analysis share, and what each of them is at one moment.
#pragma once

#include <cstdint>
#include <vector>

#include "phylo/mcmc/moves.hpp"
#include "phylo/model/priors.hpp"

namespace headrace::phylo {

struct Tuning {
  double step = 0;
  std::int32_t tried = 0;  ///< These two count within a batch.
  std::int32_t accepted = 0;
  std::int32_t batches = 0;
  double last_rate = -1;  ///< Of acceptance, in the last whole batch.

  HEADRACE_FIELDS(step, tried, accepted, batches, last_rate)
};

/// All that belongs to a temperature. In a swap two chains keep their states, and exchange their seats.
struct Seat {
  std::int32_t level = 0;  ///< 0 is cold.
  std::vector<Tuning> tunings{};
  /// With each hotter level.
  std::vector<std::int64_t> swaps_tried{};
  std::vector<std::int64_t> swaps_accepted{};

  HEADRACE_FIELDS(level, tunings, swaps_tried, swaps_accepted)
};

struct ChainRecord {
  State state{};
  std::vector<int> roots{};  ///< Empty before the first likelihood.
  Random random{};
  Seat seat{};
  double lnl = 0;
  double lnpr = 0;

  HEADRACE_FIELDS(state, roots, random, seat, lnl, lnpr)
};

struct Seeds {
  std::uint64_t chains = 0;
  std::uint64_t swaps = 0;

  HEADRACE_FIELDS(chains, swaps)
};

/// The analysis must outlive it. Chains are numbered through the runs.
struct Sampler {
  const Analysis* analysis;
  Seeds seeds;
  std::vector<Move> moves;
  std::vector<double> weights_so_far;
  std::vector<ParsimonyData> guides;  ///< For each topology.
  std::vector<BranchPrior> branch_priors;
  double log_topology_prior = 0;

  Sampler(const Analysis& sampled, Seeds given, std::vector<Move> all_moves);

  double heat(int level) const { return 1 / (1 + analysis->sampling.temperature * level); }
  int draw_move(Random& random) const;

  /// Branches of a given tree are at least `shortest` long. No multiplier would ever lengthen one of 0.
  ChainRecord first_record(int chain, double shortest = 1e-6) const;
  /// Whether a record from a file has the shape of this analysis.
  bool fits(const ChainRecord& record) const;
};

}  // namespace headrace::phylo

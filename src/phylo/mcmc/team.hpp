#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "headrace/core/context.hpp"
#include "phylo/mcmc/chain.hpp"

namespace headrace::phylo {

/// A cold chain at one generation.
struct Sample {
  std::int64_t generation = 0;
  int run = 0;
  double lnl = 0;
  double lnpr = 0;
  State state{};

  HEADRACE_FIELDS(generation, run, lnl, lnpr, state)
};

/// Where some chains have got to, and what they have sampled on the way.
struct Stretch {
  std::vector<ChainRecord> chains{};
  std::vector<Sample> samples{};

  void add(Stretch more);
  HEADRACE_FIELDS(chains, samples)
};

/// The first of a rank's chains, which are a run of neighbours. For the number of ranks it is their end.
inline int first_chain_of(int rank, int ranks, int chains) {
  return (rank * chains + ranks - 1) / ranks;
}

inline constexpr int order_channel = 0;
inline constexpr int swap_channel = 1;

/// Neighbouring chains that take each generation together, in one batch. A chain's course depends on nothing
/// but its own random numbers and its swaps, so it is the same in any team.
class Team {
 public:
  /// Evaluates the chains' starts. A swap with a chain outside the team goes through the context's ranks.
  Team(const Sampler& sampler, Context& context, Executor& executor, int first_chain,
       std::span<const ChainRecord> records);

  /// Takes the generations after `from`, up to `to`.
  Stretch advance(std::int64_t from, std::int64_t to);

  const Chain& chain(int index) const { return chains_[index]; }

 private:
  void evaluate();
  void swap_in(int run, std::int64_t generation, double power);
  Chain* own(int chain);

  const Sampler* sampler_;
  Context* context_;
  int first_chain_;
  std::unique_ptr<Engine> engine_;
  std::vector<Chain> chains_;
  Batch batch_;
  std::vector<double> results_;
};

}  // namespace headrace::phylo

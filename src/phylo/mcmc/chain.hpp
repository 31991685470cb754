#pragma once

#include <span>
#include <vector>

#include "phylo/likelihood/likelihood.hpp"
#include "phylo/mcmc/sampler.hpp"

namespace headrace::phylo {

/// One Markov chain. Each thing that it does has two halves, between which an engine evaluates the batch.
class Chain {
 public:
  /// `place` is its number in that engine.
  Chain(const Sampler& sampler, ChainRecord record, int place);

  void ask_for_start(Batch& batch);
  void start(std::span<const double> results);

  /// `power` is that of the likelihood, which only stepping stones lower.
  void propose(double power, Batch& batch);
  void decide(double power, std::span<const double> results);

  const ChainRecord& record();
  Seat& seat() { return record_.seat; }
  double lnl() const { return record_.lnl; }
  double lnpr() const { return record_.lnpr; }
  const Likelihood& likelihood() const { return likelihood_; }

 private:
  /// The priors of the trees, and then those of the parameters.
  double prior_of(int component, const State& state) const;
  double sum_of_priors(const std::vector<double>& priors) const;
  /// Calls `step` with each component that a move changes.
  template <class Step>
  void for_components(const Move& move, const Step& step) const;
  void count(bool accepted);

  const Sampler* sampler_;
  ChainRecord record_;
  Likelihood likelihood_;
  TopologyMover mover_;
  std::vector<double> priors_;
  /// Between proposals these two equal the accepted ones.
  State proposal_;
  std::vector<double> proposed_priors_;
  int move_ = 0;
  double log_ratio_ = 0;  ///< Of all but the likelihood.
};

}  // namespace headrace::phylo

#include "phylo/mcmc/chain.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace headrace::phylo {
namespace {

/// What suits a Bactrian step, and a step in several dimensions nearly as well.
constexpr double wanted_rate = 0.28;

/// Each change that a place saves adds about 3 to the log likelihood. The guide counts it for much less, so
/// that it leaves a choice, and draws how much, as data differ in what suits them.
constexpr double least_warp = 0.4;
constexpr double most_warp = 1;
constexpr double worth_of_change = 3;

}  // namespace

Chain::Chain(const Sampler& sampler, ChainRecord record, int place)
    : sampler_(&sampler),
      record_(std::move(record)),
      likelihood_(*sampler.analysis, place),
      proposal_(record_.state) {
  for (int component = 0; component < std::ssize(proposal_.trees) + std::ssize(proposal_.values);
       ++component) {
    priors_.push_back(prior_of(component, proposal_));
  }
  proposed_priors_ = priors_;
  record_.lnpr = sum_of_priors(priors_);
}

double Chain::prior_of(int component, const State& state) const {
  const int parameter = component - static_cast<int>(state.trees.size());
  return parameter < 0 ? sampler_->branch_priors[component](state.trees[component])
                       : log_prior(sampler_->analysis->parameters[parameter], state.values[parameter]);
}

double Chain::sum_of_priors(const std::vector<double>& priors) const {
  return std::accumulate(priors.begin(), priors.end(), sampler_->log_topology_prior);
}

template <class Step>
void Chain::for_components(const Move& move, const Step& step) const {
  if (move.changes_topology()) {
    std::ranges::for_each(sampler_->analysis->topologies[move.target].trees, step);
  } else {
    step(move.target + (move.changes_parameter() ? static_cast<int>(proposal_.trees.size()) : 0));
  }
}

void Chain::ask_for_start(Batch& batch) {
  if (sampler_->analysis->sampling.with_data) {
    likelihood_.begin(record_.state, record_.roots, batch);
  }
}

void Chain::start(std::span<const double> results) {
  record_.lnl = likelihood_.finish(results);
  likelihood_.accept();
}

void Chain::propose(double power, Batch& batch) {
  const Analysis& analysis = *sampler_->analysis;
  Random& random = record_.random;
  move_ = sampler_->draw_move(random);
  const Move& move = sampler_->moves[move_];
  const double step = record_.seat.tunings[move_].step;
  const double heat = sampler_->heat(record_.seat.level);
  if (move.changes_parameter()) {
    log_ratio_ = propose_value(move.kind, step, analysis.parameters[move.target],
                               proposal_.values[move.target], random);
  } else if (move.changes_topology()) {
    const double warp = std::lerp(least_warp, most_warp, random.uniform());
    log_ratio_ = mover_.propose(move.kind, analysis.topologies[move.target], sampler_->guides[move.target],
                                std::min(warp, worth_of_change * heat * power), proposal_, random);
  } else {
    log_ratio_ = propose_lengths(move.kind, step, proposal_.trees[move.target], random);
  }
  for_components(move, [&](int component) {
    if (std::isfinite(log_ratio_)) {
      proposed_priors_[component] = prior_of(component, proposal_);
      log_ratio_ += heat * (proposed_priors_[component] - priors_[component]);
    }
  });
  if (!std::isfinite(log_ratio_) || !analysis.sampling.with_data) {
    return;
  }
  if (move.changes_parameter()) {
    likelihood_.propose_parameter(proposal_, move.target, batch);
  } else {
    for_components(move, [&](int tree) {
      likelihood_.propose_tree(proposal_, tree, move.kind == MoveKind::tree_multiplier, batch);
    });
  }
}

void Chain::decide(double power, std::span<const double> results) {
  const double lnl = likelihood_.finish(results);
  const double log_ratio = log_ratio_ + sampler_->heat(record_.seat.level) * power * (lnl - record_.lnl);
  const double draw = record_.random.uniform();
  const bool accepted = std::isfinite(log_ratio) && (log_ratio >= 0 || draw < std::exp(log_ratio));
  State& from = accepted ? proposal_ : record_.state;
  State& to = accepted ? record_.state : proposal_;
  for_components(sampler_->moves[move_], [&](int component) {
    if (const int parameter = component - static_cast<int>(from.trees.size()); parameter < 0) {
      to.trees[component] = from.trees[component];
    } else {
      to.values[parameter] = from.values[parameter];
    }
    priors_[component] = proposed_priors_[component] =
        accepted ? proposed_priors_[component] : priors_[component];
  });
  if (accepted) {
    likelihood_.accept();
    record_.lnl = lnl;
    record_.lnpr = sum_of_priors(priors_);
  } else {
    likelihood_.reject();
  }
  count(accepted);
}

/// The corrections shrink, so the chain keeps its target (Roberts and Rosenthal 2009).
void Chain::count(bool accepted) {
  const Sampling& sampling = sampler_->analysis->sampling;
  Tuning& tuning = record_.seat.tunings[move_];
  tuning.accepted += accepted ? 1 : 0;
  if (++tuning.tried < sampling.tune_every) {
    return;
  }
  tuning.last_rate = static_cast<double>(tuning.accepted) / tuning.tried;
  tuning.tried = tuning.accepted = 0;
  tuning.batches += tuning.batches < INT32_MAX ? 1 : 0;
  if (const Move& move = sampler_->moves[move_]; sampling.tune && !move.step_name.empty()) {
    const double gain = std::min(0.2 * std::sqrt(sampling.tune_every), 2.0) / std::sqrt(tuning.batches);
    tuning.step =
        std::clamp(tuning.step * std::exp(gain * (tuning.last_rate - wanted_rate)), 1e-5, move.largest_step);
  }
}

const ChainRecord& Chain::record() {
  record_.roots = likelihood_.roots();
  return record_;
}

}  // namespace headrace::phylo

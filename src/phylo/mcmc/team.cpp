#include "phylo/mcmc/team.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "headrace/core/communicator.hpp"

namespace headrace::phylo {
namespace {

/// One side of a swap.
struct Side {
  Seat* seat;
  double log_posterior;
};

void try_swap(const Sampler& sampler, Side first, Side second, double draw) {
  const double log_ratio = (sampler.heat(first.seat->level) - sampler.heat(second.seat->level)) *
                           (second.log_posterior - first.log_posterior);
  const bool accepted = log_ratio >= 0 || draw < std::exp(log_ratio);
  Seat& colder = first.seat->level < second.seat->level ? *first.seat : *second.seat;
  const int hotter = std::max(first.seat->level, second.seat->level);
  ++colder.swaps_tried[hotter];
  if (accepted) {
    ++colder.swaps_accepted[hotter];
    std::swap(*first.seat, *second.seat);
  }
}

}  // namespace

void Stretch::add(Stretch more) {
  std::ranges::move(more.chains, std::back_inserter(chains));
  std::ranges::move(more.samples, std::back_inserter(samples));
}

Team::Team(const Sampler& sampler, Context& context, Executor& executor, int first_chain,
           std::span<const ChainRecord> records)
    : sampler_(&sampler), context_(&context), first_chain_(first_chain) {
  if (sampler.analysis->sampling.with_data) {
    engine_ = make_engine_on(executor, *sampler.analysis, static_cast<int>(records.size()));
  }
  chains_.reserve(records.size());
  for (const ChainRecord& record : records) {
    chains_.emplace_back(sampler, record, static_cast<int>(chains_.size())).ask_for_start(batch_);
  }
  evaluate();
  for (Chain& chain : chains_) {
    chain.start(results_);
  }
}

void Team::evaluate() {
  results_.resize(batch_.tasks.size());
  if (!batch_.tasks.empty()) {
    engine_->evaluate(batch_, results_);
  }
  batch_.clear();
}

Chain* Team::own(int chain) {
  return chain >= first_chain_ && chain < first_chain_ + std::ssize(chains_) ? &chains_[chain - first_chain_]
                                                                             : nullptr;
}

/// Every rank draws the same pairs, so only the two that have them need wait for each other (Altekar and
/// others 2004).
void Team::swap_in(int run, std::int64_t generation, double power) {
  const Analysis& analysis = *sampler_->analysis;
  const int chains = analysis.sampling.chains;
  Random random(sampler_->seeds.swaps, generation * analysis.sampling.runs + run);
  for (int swap = 0; swap < analysis.sampling.swaps; ++swap) {
    const int one = run * chains + random.below(chains);
    const int other = run * chains + (one + 1 + random.below(chains - 1)) % chains;
    const double draw = random.uniform();
    const auto side_of = [&](Chain& chain) {
      return Side{&chain.seat(), power * chain.lnl() + chain.lnpr()};
    };
    if (own(one) != nullptr && own(other) != nullptr) {
      try_swap(*sampler_, side_of(*own(one)), side_of(*own(other)), draw);
    } else if (own(one) != nullptr || own(other) != nullptr) {
      Communicator& ranks = *context_->options().ranks;
      const Side here = side_of(*own(own(one) != nullptr ? one : other));
      const int partner = (own(one) != nullptr ? other : one) * ranks.place().size / analysis.chain_count();
      ranks.send(partner, swap_channel, kernel::to_bytes(*here.seat, here.log_posterior));
      Seat seat;
      Side there{&seat, 0};
      kernel::from_bytes(ranks.receive(partner, swap_channel, {}), seat, there.log_posterior);
      try_swap(*sampler_, here, there, draw);
    }
  }
}

Stretch Team::advance(std::int64_t from, std::int64_t to) {
  const Sampling& sampling = sampler_->analysis->sampling;
  const Stones& stones = sampler_->analysis->stones;
  const int last_chain = first_chain_ + static_cast<int>(chains_.size()) - 1;
  Stretch stretch;
  int step = stones.step_of(from);
  double power = stones.power(step);
  for (std::int64_t generation = from + 1; generation <= to; ++generation) {
    if (stones.step_of(generation) != step) {
      power = stones.power(++step);
      // The target has changed, so the tuning must be free to follow.
      for (Chain& chain : chains_) {
        for (Tuning& tuning : chain.seat().tunings) {
          tuning.batches = std::min(tuning.batches, 16);
        }
      }
    }
    if (!sampler_->moves.empty()) {
      std::ranges::for_each(chains_, [&](Chain& chain) { chain.propose(power, batch_); });
      evaluate();
      std::ranges::for_each(chains_, [&](Chain& chain) { chain.decide(power, results_); });
    }
    if (sampling.chains > 1 && generation % sampling.swap_every == 0) {
      for (int run = first_chain_ / sampling.chains; run <= last_chain / sampling.chains; ++run) {
        swap_in(run, generation, power);
      }
    }
    for (int index = first_chain_; generation % sampling.sample_every == 0 && index <= last_chain; ++index) {
      if (Chain& chain = *own(index); chain.seat().level == 0) {
        stretch.samples.push_back(
            {generation, index / sampling.chains, chain.lnl(), chain.lnpr(), chain.record().state});
      }
    }
  }
  for (Chain& chain : chains_) {
    stretch.chains.push_back(chain.record());
  }
  return stretch;
}

}  // namespace headrace::phylo

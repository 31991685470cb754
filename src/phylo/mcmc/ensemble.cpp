#include "phylo/mcmc/ensemble.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "headrace/core/bytes.hpp"
#include "headrace/phylo/run.hpp"

namespace headrace::phylo {
namespace {

/// Where each team's chains begin, and where the last end. Runs never meet, so each team of whole runs has a
/// thread, and on a GPU a stream: one's proposals are made while another's kernels run.
std::vector<int> team_borders(const Sampling& sampling, int first, int end, int most_teams) {
  if (first % sampling.chains != 0 || end % sampling.chains != 0) {
    return {first, end};
  }
  const int runs = (end - first) / sampling.chains;
  const int teams = std::min(runs, most_teams);
  std::vector<int> borders{first};
  for (int team = 1; team <= teams; ++team) {
    borders.push_back(first + team * runs / teams * sampling.chains);
  }
  return borders;
}

}  // namespace

Cost generation_cost(const Analysis& analysis) {
  const double taxa = analysis.taxon_count();
  const double chains = analysis.chain_count();
  double seconds_for_all_parts = 0;
  int states = 0;
  for (const Part& part : analysis.parts) {
    seconds_for_all_parts += analysis.sampling.with_data ? seconds_for_step(analysis, part) : 0;
    states = std::max(states, part.states);
  }
  // A path to the middle of the tree, or now and then all of it, and the same again for what is accepted.
  const double steps = 1.25 * (1.1 * std::sqrt(taxa) + 0.12 * taxa);
  const double on_host = 0.7e-6 + 4e-8 * taxa;
  // In most generations some chain walks the whole tree, a step at a time, however few the patterns are.
  const double longest_walk = taxa * 0.14e-6 * std::max(states, 4);
  return {.cpu_thread_seconds = chains * (on_host + steps * seconds_for_all_parts),
          .gpu_seconds = 35e-6 + longest_walk + chains * steps * seconds_for_all_parts / 400};
}

int useful_threads(const Analysis& analysis, int threads) {
  const double for_run = generation_cost(analysis).cpu_thread_seconds / analysis.sampling.runs;
  return static_cast<int>(
      std::min<double>(threads, analysis.sampling.runs * std::max(std::sqrt(for_run / 100e-6), 1.0)));
}

Ensemble::Ensemble(const Sampler& sampler, Context& context, const Cost& cost,
                   const std::vector<ChainRecord>& records)
    : context_(&context), ranks_(context.options().ranks), leads_(ranks_ != nullptr && ranks_->leads()) {
  const Analysis& analysis = *sampler.analysis;
  if (leads_) {
    job_.emplace(*ranks_, kernel::to_bytes(analysis, sampler.seeds, cost.cpu_thread_seconds, cost.gpu_seconds,
                                           records));
  }
  const RankPlace place = ranks_ == nullptr ? RankPlace() : ranks_->place();
  const int first = first_chain_of(place.rank, place.size, analysis.chain_count());
  const int end = first_chain_of(place.rank + 1, place.size, analysis.chain_count());
  if (first == end) {
    return;
  }
  Executor& executor = context.choose(cost);
  device_ = executor.device();
  const std::int64_t bytes = analysis.sampling.with_data ? (end - first) * bytes_for_chain(analysis) : 0;
  if (bytes > executor.available_memory()) {
    context.release_spare_memory();
  }
  if (bytes > executor.available_memory()) {
    throw MemoryError(fmt::format(
        "{} chains need {} on {}, where {} can be had; use fewer chains, or share them among ranks",
        end - first, format_bytes(bytes), to_string(device_), format_bytes(executor.available_memory())));
  }
  // On the CPU even one thread does better with a run at a time, whose messages stay in its cache.
  constexpr int most_streams = 4;
  const std::vector<int> borders =
      team_borders(analysis.sampling, first, end,
                   executor.on_gpu() ? std::min(most_streams, context.cpu().threads()) : end);
  const int teams = static_cast<int>(borders.size()) - 1;
  const std::span<Context> streams =
      executor.on_gpu() && teams > 1 ? context.workers(device_, teams) : std::span<Context>();
  teams_.resize(teams);
  context.cpu().parallel_for(teams, 1, [&](std::int64_t begin, std::int64_t stop) {
    for (std::int64_t team = begin; team < stop; ++team) {
      teams_[team] = std::make_unique<Team>(
          sampler, context, streams.empty() ? executor : streams[team].gpu(), borders[team],
          std::span(records).subspan(borders[team], borders[team + 1] - borders[team]));
    }
  });
}

Stretch Ensemble::advance(std::int64_t from, std::int64_t to) {
  const int others = leads_ ? ranks_->place().size - 1 : 0;
  for (int rank = 1; rank <= others; ++rank) {
    ranks_->send(rank, order_channel, kernel::to_bytes(from, to));
  }
  std::vector<Stretch> stretches(teams_.size());
  context_->cpu().parallel_for(std::ssize(teams_), 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t team = begin; team < end; ++team) {
      stretches[team] = teams_[team]->advance(from, to);
    }
  });
  for (int rank = 1; rank <= others; ++rank) {
    kernel::from_bytes(ranks_->receive(rank, order_channel, {}), stretches.emplace_back());
  }
  Stretch all;
  for (Stretch& stretch : stretches) {
    all.add(std::move(stretch));
  }
  std::ranges::sort(all.samples, {},
                    [](const Sample& sample) { return std::pair(sample.generation, sample.run); });
  return all;
}

void assist(Context& context) {
  Communicator* const ranks = context.options().ranks;
  if (ranks == nullptr || ranks->leads()) {
    throw InputError("only a rank other than 0 can assist");
  }
  const auto work = [&](const Message& brief) {
    Analysis analysis;
    Seeds seeds;
    Cost cost;
    std::vector<ChainRecord> records;
    kernel::from_bytes(brief, analysis, seeds, cost.cpu_thread_seconds, cost.gpu_seconds, records);
    const Sampler sampler(analysis, seeds, moves_for(analysis));
    Ensemble ensemble(sampler, context, cost, records);
    // The end of the job ends the wait. A request to stop is left to rank 0, which needs one more stretch for
    // its checkpoint.
    while (true) {
      std::int64_t from = 0;
      std::int64_t to = 0;
      kernel::from_bytes(ranks->receive(0, order_channel, {}), from, to);
      ranks->send(0, order_channel, kernel::to_bytes(ensemble.advance(from, to)));
    }
  };
  ranks->assist(work, context.options().cancellation);
}

}  // namespace headrace::phylo

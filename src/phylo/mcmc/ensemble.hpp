#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "headrace/core/communicator.hpp"
#include "headrace/core/context.hpp"
#include "phylo/mcmc/team.hpp"

namespace headrace::phylo {

/// Rough times for one generation of all chains.
Cost generation_cost(const Analysis& analysis);

/// How many of the context's threads an analysis can keep busy.
int useful_threads(const Analysis& analysis, int threads);

/// All chains of an analysis, in teams on this rank and the others.
class Ensemble {
 public:
  /// `cost` is that of the whole analysis, from which each rank chooses its device.
  Ensemble(const Sampler& sampler, Context& context, const Cost& cost,
           const std::vector<ChainRecord>& records);

  /// The samples are in the order of their generations, and then of their runs.
  Stretch advance(std::int64_t from, std::int64_t to);

  Device device() const { return device_; }

 private:
  Context* context_;
  Communicator* ranks_;
  bool leads_;
  std::optional<JointJob> job_;
  Device device_;
  std::vector<std::unique_ptr<Team>> teams_;
};

}  // namespace headrace::phylo

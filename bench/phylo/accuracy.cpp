// How far mixed precision is from double in what decides a proposal: its change in the log likelihood.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "phylo/benchmarks.hpp"
#include "phylo/mcmc/chain.hpp"
#include "phylo/script/plan.hpp"
#include "phylo/workload.hpp"

namespace headrace::bench {
namespace {

/// A chain in one precision.
class Twin {
 public:
  Twin(Executor& executor, const phylo::Analysis& analysis, const phylo::ChainRecord& record)
      : sampler_(analysis, {}, phylo::moves_for(analysis)),
        engine_(phylo::make_engine_on(executor, analysis, 1)),
        chain_(sampler_, record, 0) {
    chain_.ask_for_start(batch_);
    chain_.start(evaluate());
  }

  /// Takes a generation, and returns the change that it proposed.
  double advance() {
    chain_.propose(1, batch_);
    const std::vector<double> results = evaluate();
    const double change = phylo::Likelihood(chain_.likelihood()).finish(results) - chain_.lnl();
    chain_.decide(1, results);
    return change;
  }

  const phylo::ChainRecord& record() { return chain_.record(); }

 private:
  std::vector<double> evaluate() {
    std::vector<double> results(batch_.tasks.size());
    if (!results.empty()) {
      engine_->evaluate(batch_, results);
    }
    batch_.clear();
    return results;
  }

  phylo::Sampler sampler_;
  std::unique_ptr<phylo::Engine> engine_;
  phylo::Batch batch_;
  phylo::Chain chain_;
};

double largest_error(Executor& executor, const phylo::Analysis& mixed, phylo::ChainRecord record,
                     int proposals) {
  phylo::Analysis full = mixed;
  full.sampling.precision = Precision::full;
  double largest = 0;
  // The twins have the same random numbers, and begin again from one state whenever they decide differently.
  while (proposals > 0) {
    Twin rough(executor, mixed, record);
    Twin exact(executor, full, record);
    do {
      const double error = std::abs(rough.advance() - exact.advance());
      check_answer("a change in lnL", error <= 0.02);
      largest = std::max(largest, error);
    } while (--proposals > 0 &&
             kernel::to_bytes(rough.record().state) == kernel::to_bytes(exact.record().state));
    record = exact.record();
  }
  return largest;
}

void compare_precisions(Trial& trial) {
  Context gpu = trial.gpu();
  Context cpu = trial.cpu();
  for (const auto& [matrix, model, generations] :
       {std::tuple("mammals128", gtr_gamma, 60'000), {"cynipoid32k", lg_gamma, 15'000}}) {
    const PhyloWorkload workload(
        matrix, fmt::format("{} mcmc nruns=1 nchains=1 starttree=parsimony ngen={};", model, generations));
    trial.report({fmt::format("{}: lnL after the burn-in", matrix), workload.run(gpu).lnl.front(), ""});
    const phylo::Analysis analysis = workload.script().plan().analyses().front()->analysis;
    const phylo::ChainRecord record = workload.chains().front();
    trial.report({fmt::format("{}: largest error in 3,000 proposals on the GPU", matrix),
                  largest_error(gpu.gpu(), analysis, record, 3000), "", true});
    trial.report({fmt::format("{}: in 1,000 on the CPU", matrix),
                  largest_error(cpu.cpu(), analysis, record, 1000), "", true});
  }
}

}  // namespace

std::vector<Benchmark> precision_benchmarks() {
  return {{"phylo/precision", "Proposals' changes in lnL near convergence, in mixed beside double precision",
           compare_precisions}};
}

}  // namespace headrace::bench

#include "headrace/phylo/lnl.hpp"

#include <algorithm>

#include "phylo/mcmc/team.hpp"
#include "phylo/script/plan.hpp"

namespace headrace::phylo {

LogLikelihood lnl(Context& context, const Script& script) {
  const std::vector<const SampleStep*> analyses = script.plan().analyses();
  if (analyses.empty()) {
    throw InputError("a likelihood needs an alignment and a model, and the file asks only for summaries");
  }
  Analysis analysis = analyses.front()->analysis;
  analysis.sampling.perturbations = 0;
  analysis.sampling.with_data = true;
  const auto is_given = [&](const auto& is_for_it) {
    return std::ranges::any_of(analysis.starts, [&](const Start& start) {
      return start.run <= 0 && start.chain <= 0 && is_for_it(start);
    });
  };
  double seconds = 0;
  for (const Part& part : analysis.parts) {
    seconds += analysis.taxon_count() * seconds_for_step(analysis, part);
    const int tree = analysis.divisions[part.division].tree;
    if (!is_given([&](const Start& start) { return start.tree == tree && start.with_lengths; })) {
      throw InputError(
          "a likelihood needs a tree with a length on every branch: give one (--tree), or `startvals "
          "V=NAME`");
    }
  }
  const Sampler sampler(analysis, {}, {});
  const std::vector records{sampler.first_record(0, 0)};
  Executor& executor = context.choose({.cpu_thread_seconds = seconds, .gpu_seconds = seconds / 20});
  const Team team(sampler, context, executor, 0, records);
  const Chain& chain = team.chain(0);
  LogLikelihood found{.lnl = chain.lnl(), .lnpr = chain.lnpr(), .device = executor.device()};
  for (int division = 0; division < std::ssize(analysis.divisions); ++division) {
    found.divisions.push_back(chain.likelihood().of_division(division));
  }
  for (int index = 0; index < std::ssize(analysis.parameters); ++index) {
    const Parameter& parameter = analysis.parameters[index];
    if (!parameter.prior.is_fixed() &&
        !is_given([&](const Start& start) { return start.parameter == index; })) {
      found.unset.push_back(std::string(name_of(parameter.kind)) + parameter.label);
    }
  }
  return found;
}

}  // namespace headrace::phylo

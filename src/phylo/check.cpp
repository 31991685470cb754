#include "headrace/phylo/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "headrace/core/bytes.hpp"
#include "phylo/mcmc/ensemble.hpp"
#include "phylo/script/naming.hpp"
#include "phylo/summary/wording.hpp"

namespace headrace::phylo {

Check check(Context& context, const Script& script) {
  check_samples_to_read(script.plan());
  const std::vector<const SampleStep*> analyses = script.plan().analyses();
  Check found{.analyses = static_cast<int>(analyses.size())};
  if (analyses.empty()) {
    found.description = "It only summarises earlier samples.\n";
    return found;
  }
  const Analysis& first = analyses.front()->analysis;
  found.taxa = first.taxon_count();
  found.divisions = static_cast<int>(first.divisions.size());
  found.characters = analyses.front()->characters;
  for (const Part& part : first.parts) {
    found.patterns += part.unobservable ? 0 : part.patterns();
  }
  const int threads = context.cpu().threads();
  for (const SampleStep* step : analyses) {
    const Analysis& analysis = step->analysis;
    const Cost cost = generation_cost(analysis);
    const auto generations = static_cast<double>(step->course.generations);
    found.memory = std::max(
        found.memory, analysis.sampling.with_data ? analysis.chain_count() * bytes_for_chain(analysis) : 0);
    found.cpu_seconds += generations * cost.cpu_thread_seconds / useful_threads(analysis, threads);
    found.gpu_seconds += generations * cost.gpu_seconds;
    found.description += describe(*step, true);
  }
  found.description +=
      fmt::format("Memory: {}\nTime, roughly: {} on {} thread{} of the CPU, or {} on an H100\n",
                  format_bytes(found.memory), duration_text(found.cpu_seconds), threads,
                  threads == 1 ? "" : "s", duration_text(found.gpu_seconds));
  return found;
}

}  // namespace headrace::phylo

#include "phylo/likelihood/engine.hpp"

#include <algorithm>

#include "headrace/core/integers.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "phylo/model/substitution.hpp"

namespace headrace::phylo {

std::unique_ptr<Engine> make_engine_on(Executor& executor, const Analysis& analysis, int chains) {
  return kernel::dispatch(executor, [&](auto& device) { return make_engine(device, analysis, chains); });
}

std::int64_t bytes_for_chain(const Analysis& analysis) {
  const std::int64_t taxa = analysis.taxon_count();
  std::int64_t numbers = 0;
  for (const Part& part : analysis.parts) {
    const std::int64_t width = width_for(part.states);
    const std::int64_t messages =
        (taxa - 2 + stack_slots(analysis.taxon_count())) * round_up(part.patterns(), 64) * (width + 1);
    const std::int64_t tables =
        4 * taxa * width * round_up(std::max<std::int64_t>(width, std::ssize(part.code_sets)), 16);
    numbers += (messages + tables) * analysis.categories_of(part);
  }
  return numbers * (analysis.sampling.precision == Precision::mixed ? 4 : 8);
}

double seconds_for_step(const Analysis& analysis, const Part& part) {
  const int width = width_for(part.states);
  const double nanoseconds =
      (0.7 + 0.036 * width * width) * (analysis.sampling.precision == Precision::mixed ? 1 : 2);
  return 1e-9 * analysis.categories_of(part) * nanoseconds * (part.patterns() + 32);
}

}  // namespace headrace::phylo

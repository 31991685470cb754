#include "headrace/linalg/pagerank.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "headrace/core/reduce.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "linalg/pagerank/power.hpp"
#include "linalg/sparse/costs.hpp"
#include "linalg/sparse/resident.hpp"
#include "linalg/sparse/survey.hpp"

namespace headrace::linalg {
namespace {

template <Real T>
PagerankOptions checked(PagerankOptions options) {
  options.tolerance = options.tolerance.value_or(std::is_same_v<T, float> ? 1e-6 : 1e-12);
  if (!(options.damping >= 0 && options.damping <= 1)) {
    throw InputError(fmt::format("the damping must be from 0 to 1, not {}", options.damping));
  }
  if (!(*options.tolerance >= 0) || options.max_iterations < 1) {
    throw InputError("the tolerance may not be negative, and there must be at least one iteration");
  }
  if (options.eigenvector && !options.personalization.empty()) {
    throw InputError("a personalisation is for PageRank, and not for the eigenvector");
  }
  return options;
}

std::vector<double> shares_of(View<const double> weights, std::int64_t vertices) {
  std::vector<double> shares(weights.begin(), weights.end());
  if (shares.empty()) {
    return shares;
  }
  check_length(weights.size(), vertices, "the personalisation");
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (std::ranges::min(shares) < 0 || !(total > 0) || !std::isfinite(total)) {
    throw InputError(
        "the personalisation's weights must be finite and not negative, and one must be above 0");
  }
  std::ranges::transform(shares, shares.begin(), [total](double weight) { return weight / total; });
  return shares;
}

}  // namespace

template <Real T>
PagerankReport pagerank(Context& context, const SparseView<T>& graph, std::type_identity_t<View<T>> ranks,
                        const PagerankOptions& options) {
  const Pattern& given = graph.pattern;
  check_shape<T>({given, graph.values.empty() ? View<const T>(nullptr, given.entries()) : graph.values});
  check_square(given, "a graph");
  check_length(ranks.size(), given.rows, "the array of ranks");
  PowerJob<T> job{.context = &context, .options = checked<T>(options)};
  const std::vector<double> shares = shares_of(options.personalization, given.rows);
  constexpr double usual_passes = 150;
  Executor& executor = choose(context, graph.memory, cost_of_passes(given, usual_passes, 8));
  if (given.rows == 0) {
    return {.converged = true, .device = executor.device()};
  }

  const InputArray<Offset> offsets(context, executor, given.offsets, graph.memory);
  const InputArray<Index> indices(context, executor, given.indices, graph.memory);
  job.graph.pattern = {given.rows, given.rows, offsets.view(), indices.view()};
  kernel::dispatch(executor, [&](auto& device) { check_pattern(device, job.graph.pattern); });
  // Weights that are all alike need not go to the GPU.
  bool all_alike = true;
  if (!graph.values.empty()) {
    Executor& owner = graph.memory == Memory::gpu ? executor : context.cpu();
    check_finite(owner, graph.values, "the graph");
    const double least = reduce(owner, graph.values, Operation::min);
    if (least < 0 && !options.eigenvector) {
      throw InputError(
          fmt::format("PageRank needs weights that are not negative, and the graph has one of {}", least));
    }
    job.has_negative_weights = least < 0;
    all_alike = (options.eigenvector ? least == 1 : least > 0) &&
                reduce(owner, graph.values, Operation::max) == least;
  }
  const InputArray<T> weights(context, executor, all_alike ? View<const T>() : graph.values, graph.memory);
  const InputArray<double> resident_shares(context, executor, view_of(shares), Memory::host);
  OutputArray<T> output(context, executor, ranks, graph.memory);
  job.graph.values = weights.view();
  job.shares = resident_shares.view();
  job.ranks = output.view();
  const PagerankReport report =
      kernel::dispatch(executor, [&](auto& device) { return iterate_power(device, job); });
  output.deliver();
  return report;
}

template PagerankReport pagerank(Context&, const SparseView<float>&, View<float>, const PagerankOptions&);
template PagerankReport pagerank(Context&, const SparseView<double>&, View<double>, const PagerankOptions&);

}  // namespace headrace::linalg

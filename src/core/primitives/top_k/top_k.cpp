// Selection by sampling, after Floyd and Rivest (1975). A sample gives a bar that somewhat more than k values
// reach, one pass lists those, and only they are put in order. Values are ranked with their indices, so no
// two are equal, and the chance of a bad sample is the same for every input.
#include "headrace/core/top_k.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/primitives/checks.hpp"
#include "core/primitives/top_k/kernels.hpp"
#include "core/primitives/top_k/sampling.hpp"
#include "headrace/core/sort.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace {
namespace primitives {
namespace {

/// Puts the best of a source in order by looking at all of it.
template <Number T>
void order_best(Executor& executor, Source<T> source, Order order, Entries<T> best) {
  if (best.size() <= most_picked) {
    kernel::dispatch(executor, [&](auto& device) { pick_best(device, source, order, best); });
    return;
  }
  Buffer<std::int64_t> sorted(executor, source.values.size());
  argsort(executor, source.values, sorted.view(), {.order = order});
  kernel::dispatch(executor, [&](auto& device) { gather(device, source, sorted.view(), best); });
}

/// Returns false if the sample misled.
template <Number T>
bool try_sampling(Executor& executor, View<const T> values, Order order, const SamplingPlan& plan,
                  std::uint64_t seed, Entries<T> best) {
  EntryBuffer<T> sample(executor, plan.sample_size);
  EntryBuffer<T> bar(executor, plan.rank);
  EntryBuffer<T> passed(executor, plan.room);
  const std::int64_t count = kernel::dispatch(executor, [&](auto& device) {
    draw_sample(device, values, seed, sample.entries());
    pick_best(device, sample.source(), order, bar.entries());
    return keep_passing(device, values, order, bar.entries(), passed.entries());
  });
  if (count < best.size() || count > plan.room) {
    return false;
  }
  order_best(executor, passed.source(count), order, best);
  return true;
}

bool sampling_pays(const Executor& executor, std::int64_t size, const SamplingPlan& plan) {
  // A GPU orders a small array in less time than it takes to wait for a count.
  const std::int64_t least_size = executor.on_gpu() ? 1 << 18 : 1 << 11;
  return size >= least_size && plan.rank <= std::min(plan.sample_size, most_picked) && plan.room < size;
}

}  // namespace

SamplingPlan plan_sampling(std::int64_t size, std::int64_t k, int attempt) {
  // A larger sample lets fewer values pass. For a small k the two balance near the square root.
  constexpr double most_sampled = 1 << 17;
  constexpr double most_expected = 0.7 * most_picked;
  const auto all = static_cast<double>(size);
  const double share = static_cast<double>(k) / all;
  const double balanced = 4 * std::sqrt(all) + std::min(static_cast<double>(k), all / 64);
  const double sampled = std::floor(std::min({balanced, all, most_sampled, most_expected / share}));

  // How many of the sample are among any given values varies no more than a Poisson number does.
  const double deviations = 4.5 * (1 + attempt);
  const double expected = sampled * share;
  const double rank = std::ceil(expected + deviations * std::sqrt(expected) + 3 * (1 + attempt));
  const double room = (rank + deviations * (std::sqrt(rank) + 2)) * all / sampled;
  return {.sample_size = static_cast<std::int64_t>(sampled),
          .rank = static_cast<std::int64_t>(rank),
          .room = static_cast<std::int64_t>(room) + tie_stretch};
}

template <Number T>
int top_k_with_seed(Executor& executor, View<const T> values, View<T> best, View<std::int64_t> indices,
                    Order order, std::uint64_t seed) {
  for (int attempt = 0;; ++attempt) {
    const SamplingPlan plan = plan_sampling(values.size(), best.size(), attempt);
    if (!sampling_pays(executor, values.size(), plan)) {
      order_best<T>(executor, {.values = values}, order, {best, indices});
      return attempt + 1;
    }
    if (try_sampling<T>(executor, values, order, plan, seed + attempt, {best, indices})) {
      return attempt + 1;
    }
  }
}

}  // namespace primitives

template <Number T>
void top_k(Executor& executor, InputView<T> values, View<T> best, View<std::int64_t> indices, Order order) {
  using namespace primitives;
  require_whole_elements("top_k", {"values", values});
  require_same_size("top_k", {"best", best}, {"indices", indices});
  require_apart("top_k", {"values", values}, {"best", best});
  require_apart("top_k", {"values", values}, {"indices", indices});
  require_apart("top_k", {"best", best}, {"indices", indices});
  if (best.size() > values.size()) {
    throw InputError(fmt::format("top_k: k is {}, but there are only {} values", best.size(), values.size()));
  }
  if (!best.empty()) {
    // With a fixed seed, some input would be slow every time.
    const auto seed = static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
    top_k_with_seed(executor, values, best, indices, order, seed);
  }
}

#define HEADRACE_INSTANTIATE(T)                                                                          \
  template void top_k<T>(Executor&, InputView<T>, View<T>, View<std::int64_t>, Order);                   \
  template int primitives::top_k_with_seed(Executor&, View<const T>, View<T>, View<std::int64_t>, Order, \
                                           std::uint64_t);
HEADRACE_FOR_EACH_NUMBER(HEADRACE_INSTANTIATE)

}  // namespace headrace

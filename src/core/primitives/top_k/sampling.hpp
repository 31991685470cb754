// How top_k samples its input. The sample decides only how long it takes.
#pragma once

#include <cstdint>

#include "headrace/core/executor.hpp"
#include "headrace/core/numbers.hpp"

namespace headrace::primitives {

/// Where the value from stretch `number` of `stretches` is taken.
HEADRACE_HOST_DEVICE inline std::int64_t sampled_index(std::int64_t size, std::int64_t stretches,
                                                       std::int64_t number, std::uint64_t seed) {
  // SplitMix64 (Steele, Lea and Flood, 2014).
  std::uint64_t random = seed + (number + 1) * 0x9e3779b97f4a7c15ULL;
  random = (random ^ (random >> 30)) * 0xbf58476d1ce4e5b9ULL;
  random = (random ^ (random >> 27)) * 0x94d049bb133111ebULL;
  random ^= random >> 31;
  const std::int64_t begin = size * number / stretches;
  const std::int64_t end = size * (number + 1) / stretches;
  return begin + static_cast<std::int64_t>(random % (end - begin));
}

struct SamplingPlan {
  std::int64_t sample_size;
  std::int64_t rank;  ///< So many of the sample reach the bar.
  std::int64_t room;  ///< For the values that pass it.
};

/// A plan by which at least k values pass and all fit, but for a few samples in a million at the first
/// attempt, which is number 0. Each later one has wider margins.
SamplingPlan plan_sampling(std::int64_t size, std::int64_t k, int attempt);

/// `top_k` on arguments that have been checked. Attempt n samples with `seed + n`. Returns how many passes
/// over the values it tried.
template <Number T>
int top_k_with_seed(Executor& executor, View<const T> values, View<T> best, View<std::int64_t> indices,
                    Order order, std::uint64_t seed);

}  // namespace headrace::primitives

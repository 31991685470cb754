#include "core/kernel_tier.hpp"

#include <oneapi/tbb/parallel_sort.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>

#include "core/key_distributions.hpp"
#include "headrace/core/stopwatch.hpp"
#include "headrace/kernel/quicksort.hpp"

namespace headrace::bench {
namespace {

/// On one thread oneTBB's sort would be the standard one with an overhead.
void cpu_quicksort(Trial& trial, int threads, std::int64_t size) {
  using Keys = std::vector<std::uint32_t>;
  Context context = trial.cpu(threads);
  tbb::task_arena arena(context.cpu().threads());
  for (const Distribution distribution : {Distribution::uniform, Distribution::staggered}) {
    Keys keys(size);
    for (std::int64_t index = 0; index < size; ++index) {
      keys[index] = key_at<std::uint32_t>(distribution, index, size);
    }
    std::array<Keys, 2> sorted;
    const auto [ours, theirs] = trial.medians_in_turn(
        [&](int which) {
          Keys& copy = sorted[which];
          copy = keys;
          const Stopwatch stopwatch;
          if (which == 0) {
            kernel::quicksort(context.cpu(), view_of(copy), std::less<>());
          } else if (threads == 1) {
            std::sort(copy.begin(), copy.end());
          } else {
            arena.execute([&] { tbb::parallel_sort(copy.begin(), copy.end()); });
          }
          return static_cast<double>(size) / stopwatch.seconds() / 1e6;
        },
        {.timed = 3});
    check_answer("the keys differ from the peer's", sorted[0] == sorted[1]);
    trial.report({.name = std::string(name_of(distribution)),
                  .value = ours,
                  .unit = "M keys/s",
                  .peers = {{.name = threads == 1 ? "std::sort" : "tbb::parallel_sort", .value = theirs}}});
  }
}

}  // namespace

std::vector<Benchmark> kernel_tier_benchmarks() {
  return {
      {.name = "core/quicksort/cpu/one-thread",
       .summary = "Sorting 2^22 keys by a comparator",
       .run = [](Trial& trial) { cpu_quicksort(trial, 1, std::int64_t{1} << 22); }},
      {.name = "core/quicksort/cpu/threads",
       .summary = "Sorting 2^26 keys by a comparator",
       .run = [](Trial& trial) { cpu_quicksort(trial, 0, std::int64_t{1} << 26); }},
#ifdef HEADRACE_WITH_CUDA
      {.name = "core/quicksort/gpu/distributions",
       .summary = "Sorting 2^28 keys of 32 bits, in six distributions",
       .run = gpu_quicksort_distributions},
      {.name = "core/quicksort/gpu/sizes",
       .summary = "Sorting fewer keys, wider keys, and records",
       .run = gpu_quicksort_sizes},
      {.name = "core/containers/gpu",
       .summary = "The vector, the work queue and the hash map",
       .run = gpu_containers},
#endif
  };
}

}  // namespace headrace::bench

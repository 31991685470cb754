// Sorting on the CPU. Each contender writes a sorted copy, so a peer's time includes copying the keys.
#include "core/sort.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_sort.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "headrace/core/buffer.hpp"
#include "headrace/core/sort.hpp"

namespace headrace::bench {
namespace {

constexpr std::int64_t size = std::int64_t{1} << 24;
constexpr Repetitions slow{.timed = 1, .warm_up = false};

template <class Key>
Buffer<Key> random_keys(CpuExecutor& cpu) {
  Buffer<Key> keys(cpu, size);
  for (std::int64_t index = 0; index < size; ++index) {
    keys.view()[index] = random_key<Key>(index);
  }
  return keys;
}

/// Fills `sorted` from `element_at` and sorts it: with the standard library on one thread, else with TBB.
template <class T, class ElementAt>
Peer time_peer(Trial& trial, int threads, std::vector<T>& sorted, ElementAt element_at) {
  tbb::task_arena arena(threads);
  const auto run = [&] {
    tbb::parallel_for(std::int64_t{0}, size, [&](std::int64_t index) { sorted[index] = element_at(index); });
    if (threads == 1) {
      std::sort(sorted.begin(), sorted.end());
    } else {
      tbb::parallel_sort(sorted);
    }
  };
  const double seconds =
      trial.time([&] { arena.execute(run); }, threads == 1 ? slow : Repetitions{.timed = 3});
  return {.name = threads == 1 ? "std::sort" : "tbb::parallel_sort", .value = 1000 * seconds};
}

void report(Trial& trial, std::string name, double seconds, Peer peer) {
  trial.report({.name = std::move(name),
                .value = 1000 * seconds,
                .unit = "ms",
                .lower_is_better = true,
                .peers = {std::move(peer)}});
}

template <class Key>
void time_keys(Trial& trial, CpuExecutor& cpu, const std::string& type) {
  const Buffer<Key> keys = random_keys<Key>(cpu);
  Buffer<Key> ours(cpu, size);
  std::vector<Key> theirs(size);
  const double seconds = trial.time([&] { sort(cpu, keys.view(), ours.view()); });
  const Peer peer =
      time_peer(trial, cpu.threads(), theirs, [&](std::int64_t index) { return keys.view()[index]; });
  check_answer("the keys differ from the peer's", std::ranges::equal(ours.view(), theirs));
  report(trial, type + " keys", seconds, peer);
}

template <class Key>
void time_argsort(Trial& trial, CpuExecutor& cpu, const std::string& type) {
  using Pair = std::pair<Key, std::int32_t>;
  const Buffer<Key> keys = random_keys<Key>(cpu);
  Buffer<std::int64_t> ours(cpu, size);
  std::vector<Pair> theirs(size);
  const double seconds = trial.time([&] { argsort(cpu, keys.view(), ours.view()); });
  const Peer peer = time_peer(trial, cpu.threads(), theirs,
                              [&](std::int64_t index) { return Pair(keys.view()[index], index); });
  check_answer("the indices differ from the peer's",
               std::ranges::equal(ours.view(), theirs, {}, {}, &Pair::second));
  report(trial, type + " argsort", seconds, peer);
}

void time_segments(Trial& trial, CpuExecutor& cpu, std::uint64_t longest) {
  const Buffer<float> keys = random_keys<float>(cpu);
  const auto offsets = make_offsets(size, [=](std::uint64_t random) { return 1 + (random % longest); });
  Buffer<float> ours(cpu, size);
  std::vector<float> theirs(size);
  const double seconds =
      trial.time([&] { sort(cpu, keys.view(), ours.view(), {.segments = view_of(offsets)}); });
  const auto sort_each = [&](std::int64_t begin, std::int64_t end) {
    std::copy(keys.data() + offsets[begin], keys.data() + offsets[end], theirs.data() + offsets[begin]);
    for (std::int64_t segment = begin; segment < end; ++segment) {
      std::sort(theirs.data() + offsets[segment], theirs.data() + offsets[segment + 1]);
    }
  };
  const double peer = trial.time([&] { cpu.parallel_for(std::ssize(offsets) - 1, 16, sort_each); },
                                 cpu.threads() == 1 ? slow : Repetitions{.timed = 3});
  check_answer("the keys differ from the peer's", std::ranges::equal(ours.view(), theirs));
  report(trial, "float32 segments of 1 to " + std::to_string(longest), seconds,
         {.name = "std::sort on each", .value = 1000 * peer});
}

void cpu_sort(Trial& trial, int threads) {
  Context context = trial.cpu(threads);
  CpuExecutor& cpu = context.cpu();
  time_keys<float>(trial, cpu, "float32");
  time_keys<double>(trial, cpu, "float64");
  time_argsort<float>(trial, cpu, "float32");
  time_argsort<double>(trial, cpu, "float64");
  time_segments(trial, cpu, 31);
  time_segments(trial, cpu, 1000);
}

}  // namespace

std::vector<Benchmark> sort_benchmarks() {
  return {
      {.name = "core/cpu/sort/one-thread",
       .summary = "Sorting 2^24 keys on one thread",
       .run = [](Trial& trial) { cpu_sort(trial, 1); }},
      {.name = "core/cpu/sort/threads",
       .summary = "The same on all threads",
       .run = [](Trial& trial) { cpu_sort(trial, 0); }},
#ifdef HEADRACE_WITH_CUDA
      {.name = "core/gpu/sort/arrays",
       .summary = "Sorting 2^28 keys or pairs, beside CUB's radix sort",
       .run = gpu_sort_arrays},
      {.name = "core/gpu/sort/sizes", .summary = "Each algorithm from 2^10 keys up", .run = gpu_sort_sizes},
      {.name = "core/gpu/sort/segments",
       .summary = "Sorting segments, beside CUB's segmented sort",
       .run = gpu_sort_segments},
#endif
  };
}

}  // namespace headrace::bench

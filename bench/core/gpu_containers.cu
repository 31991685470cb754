// The containers' rates, with 2^26 elements.
#include <cstdint>

#include "core/kernel_tier.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/kernel/hash_map.hpp"
#include "headrace/kernel/vector.hpp"
#include "headrace/kernel/work_queue.hpp"

namespace headrace::bench {
namespace {

constexpr std::int64_t count = std::int64_t{1} << 26;

template <class Step>
double billions_a_second(Trial& trial, GpuExecutor& gpu, const Step& step) {
  const double seconds = trial.time([&] {
    step();
    gpu.synchronize();
  });
  return static_cast<double>(count) / seconds / 1e9;
}

void push_all(GpuExecutor& gpu, kernel::Appender<int> out) {
  kernel::for_each(gpu, count,
                   [=] __device__(std::int64_t index) { out.push_back(static_cast<int>(index)); });
}

void time_vector(Trial& trial, GpuExecutor& gpu) {
  kernel::Vector<int> vector(gpu, count);
  const double rate = billions_a_second(trial, gpu, [&] {
    vector.clear();
    push_all(gpu, vector.appender());
  });
  check_answer("the vector's size is wrong", vector.size() == count);
  trial.report({.name = "vector: push_back", .value = rate, .unit = "G/s"});
}

/// Each item above 0 pushes the one below it.
std::int64_t count_down(GpuExecutor& gpu, kernel::WorkQueue<int>& queue, std::int64_t items, int from) {
  kernel::for_each(gpu, items, [=, out = queue.appender()] __device__(std::int64_t) { out.push_back(from); });
  return kernel::drain(gpu, queue, [] __device__(int item, kernel::Appender<int> later) {
    if (item > 0) {
      later.push_back(item - 1);
    }
  });
}

void time_queue(Trial& trial, GpuExecutor& gpu) {
  constexpr int rounds = 10000;
  for (const int width : {32, 4096}) {
    kernel::WorkQueue<int> queue(gpu, width);
    const double seconds = trial.time([&] {
      check_answer("the number of rounds is wrong", count_down(gpu, queue, width, rounds - 1) == rounds);
    });
    trial.report({.name = "queue: a round of " + std::to_string(width) + " items",
                  .value = seconds / rounds * 1e6,
                  .unit = "us",
                  .lower_is_better = true});
  }
}

using Map = kernel::HashMap<std::uint32_t, std::uint32_t>;

void insert_all(GpuExecutor& gpu, Map& map) {
  map.clear();
  kernel::for_each(gpu, count, [view = map.view()] __device__(std::uint32_t key) { view.insert(key, ~key); });
}

void find_all(GpuExecutor& gpu, Map& map, int* wrong) {
  kernel::for_each(gpu, count, [=, view = map.view()] __device__(std::uint32_t key) {
    const std::uint32_t* const value = view.find(key);
    if (value == nullptr || *value != ~key) {
      *wrong = 1;
    }
  });
}

void read_at_random(GpuExecutor& gpu, View<const std::uint64_t> zeros, int* wrong) {
  kernel::for_each(gpu, count, [=] __device__(std::int64_t index) {
    if (zeros[static_cast<std::int64_t>(kernel::mix_bits(index)) & (zeros.size() - 1)] != 0) {
      *wrong = 1;
    }
  });
}

void time_map(Trial& trial, GpuExecutor& gpu) {
  Map map(gpu, count);
  Buffer<std::uint64_t> zeros(gpu, 2 * count);
  Buffer<int> wrong(gpu, 1);
  zeros.fill_bytes(0);
  wrong.fill_bytes(0);
  const double inserts = billions_a_second(trial, gpu, [&] { insert_all(gpu, map); });
  const double finds = billions_a_second(trial, gpu, [&] { find_all(gpu, map, wrong.data()); });
  const Limit limit{billions_a_second(trial, gpu, [&] { read_at_random(gpu, zeros.view(), wrong.data()); }),
                    "random reads"};
  check_answer("a key's value is wrong", wrong.download().front() == 0);
  trial.report({.name = "map: clear and insert", .value = inserts, .unit = "G/s", .limit = limit});
  trial.report({.name = "map: find", .value = finds, .unit = "G/s", .limit = limit});
}

}  // namespace

void gpu_containers(Trial& trial) {
  Context context = trial.gpu();
  time_vector(trial, context.gpu());
  time_queue(trial, context.gpu());
  time_map(trial, context.gpu());
}

}  // namespace headrace::bench

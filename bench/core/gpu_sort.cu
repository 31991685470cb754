// Sorting on the GPU beside CUB. Each writes a sorted copy, and is timed until the host sees it done. CUB has
// 32-bit sizes, and its temporary memory is allocated beforehand.
#include <fmt/core.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/sort.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/sort.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::bench {
namespace {

constexpr int large = 1 << 28;

template <class T>
struct Arrays {
  /// With a `range`, integers are drawn from 0 up to it.
  Arrays(GpuExecutor& gpu, int size, std::uint64_t range = 0)
      : input(gpu, size), ours(gpu, size), theirs(gpu, size) {
    kernel::for_each(gpu, size, Draw{input.view(), range});
  }

  struct Draw {
    View<T> values;
    std::uint64_t range;

    __device__ void operator()(std::int64_t index) const {
      values[index] =
          range == 0 ? random_key<T>(index) : static_cast<T>(random_key<std::uint64_t>(index) % range);
    }
  };

  Buffer<T> input;
  Buffer<T> ours;
  Buffer<T> theirs;
};

template <class T, class Other>
void check_same(GpuExecutor& gpu, View<T> ours, View<Other> theirs) {
  Buffer<int> differ(gpu, 1);
  differ.fill_bytes(0);
  kernel::for_each(gpu, ours.size(), [=, flag = differ.data()] __device__(std::int64_t index) {
    if (ours[index] != theirs[index]) {
      *flag = 1;
    }
  });
  check_answer("the result differs from CUB's", differ.download().front() == 0);
}

class Race {
 public:
  explicit Race(Trial& trial) : trial_(&trial), context_(trial.gpu()) {}

  GpuExecutor& gpu() { return context_.gpu(); }

  double milliseconds(const std::function<void()>& work) {
    const auto run = [&] {
      work();
      gpu().synchronize();
    };
    return 1000 * trial_->time(run, {.timed = 9});
  }

  /// `call` takes CUB's first two arguments and its last.
  Peer cub(const std::function<cudaError_t(void*, std::size_t&, cudaStream_t)>& call) {
    std::size_t bytes = 0;
    kernel::check(call(nullptr, bytes, gpu().activate()), "plan CUB's sort");
    Buffer<std::byte> memory(gpu(), static_cast<std::int64_t>(bytes) + 1);
    const auto run = [&] { kernel::check(call(memory.data(), bytes, gpu().activate()), "start CUB's sort"); };
    return {.name = "CUB", .value = milliseconds(run)};
  }

  /// No sort can be faster than a copy of the keys, which overwrites our result.
  template <class Key>
  void report(std::string name, Arrays<Key>& keys, double time, std::vector<Peer> peers) {
    const double copy = milliseconds(
        [&] { gpu().copy(keys.ours.data(), keys.input.data(), keys.input.size() * sizeof(Key)); });
    trial_->report({.name = std::move(name),
                    .value = time,
                    .unit = "ms",
                    .lower_is_better = true,
                    .limit = Limit{.value = copy, .name = "a copy of the keys"},
                    .peers = std::move(peers)});
  }

 private:
  Trial* trial_;
  Context context_;
};

template <class Key, Order order = Order::ascending>
void race_keys(Race& race, const std::string& name, int size = large, std::uint64_t range = 0) {
  Arrays<Key> keys(race.gpu(), size, range);
  const Peer cub = race.cub([&](void* memory, std::size_t& bytes, cudaStream_t stream) {
    if constexpr (order == Order::ascending) {
      return cub::DeviceRadixSort::SortKeys(memory, bytes, keys.input.data(), keys.theirs.data(), size, 0,
                                            8 * sizeof(Key), stream);
    } else {
      return cub::DeviceRadixSort::SortKeysDescending(memory, bytes, keys.input.data(), keys.theirs.data(),
                                                      size, 0, 8 * sizeof(Key), stream);
    }
  });
  const auto time = [&](SortAlgorithm algorithm) {
    keys.ours.fill_bytes(0);
    const double taken = race.milliseconds([&] {
      sort(race.gpu(), keys.input.view(), keys.ours.view(), {.order = order, .algorithm = algorithm});
    });
    check_same(race.gpu(), keys.ours.view(), keys.theirs.view());
    return taken;
  };
  race.report(name, keys, time(SortAlgorithm::automatic),
              {cub,
               {.name = "radix", .value = time(SortAlgorithm::radix)},
               {.name = "quick", .value = time(SortAlgorithm::quick)}});
}

/// The values are the keys' indices, so CUB's sort of pairs is also the peer of argsort.
template <class Key, class Value>
void race_pairs(Race& race, std::string_view type, int size = large) {
  Arrays<Key> keys(race.gpu(), size);
  Arrays<Value> values(race.gpu(), size);
  kernel::for_each(race.gpu(), size,
                   [all = values.input.view()] __device__(std::int64_t index) { all[index] = index; });
  const Peer cub = race.cub([&](void* memory, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortPairs(memory, bytes, keys.input.data(), keys.theirs.data(),
                                           values.input.data(), values.theirs.data(), size, 0,
                                           8 * sizeof(Key), stream);
  });
  const double pairs = race.milliseconds([&] {
    sort_pairs(race.gpu(), keys.input.view(), values.input.view(), keys.ours.view(), values.ours.view());
  });
  check_same(race.gpu(), keys.ours.view(), keys.theirs.view());
  check_same(race.gpu(), values.ours.view(), values.theirs.view());
  race.report(fmt::format("{} with {}-byte values", type, sizeof(Value)), keys, pairs, {cub});

  if constexpr (sizeof(Value) == sizeof(std::int64_t)) {
    values.ours.fill_bytes(0);
    const double indices =
        race.milliseconds([&] { argsort(race.gpu(), keys.input.view(), values.ours.view()); });
    check_same(race.gpu(), values.ours.view(), values.theirs.view());
    race.report(fmt::format("{} argsort", type), keys, indices, {cub});
  }
}

void race_segments(Race& race, std::string_view name, const std::vector<std::int64_t>& offsets) {
  const auto size = static_cast<int>(offsets.back());
  const auto count = static_cast<int>(offsets.size() - 1);
  const std::vector<int> narrow_offsets(offsets.begin(), offsets.end());
  const Buffer<int> starts(race.gpu(), view_of(narrow_offsets));
  const Buffer<std::int64_t> segments(race.gpu(), view_of(offsets));
  const SortOptions options{.segments = segments.view()};
  Arrays<float> keys(race.gpu(), size);
  Arrays<std::uint32_t> values(race.gpu(), size);

  const Peer cub_keys = race.cub([&](void* memory, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceSegmentedSort::SortKeys(memory, bytes, keys.input.data(), keys.theirs.data(), size,
                                              count, starts.data(), starts.data() + 1, stream);
  });
  const double alone =
      race.milliseconds([&] { sort(race.gpu(), keys.input.view(), keys.ours.view(), options); });
  check_same(race.gpu(), keys.ours.view(), keys.theirs.view());
  race.report(fmt::format("{}, keys", name), keys, alone, {cub_keys});

  const Peer cub_pairs = race.cub([&](void* memory, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceSegmentedSort::StableSortPairs(memory, bytes, keys.input.data(), keys.theirs.data(),
                                                     values.input.data(), values.theirs.data(), size, count,
                                                     starts.data(), starts.data() + 1, stream);
  });
  const double pairs = race.milliseconds([&] {
    sort_pairs(race.gpu(), keys.input.view(), values.input.view(), keys.ours.view(), values.ours.view(),
               options);
  });
  check_same(race.gpu(), values.ours.view(), values.theirs.view());
  race.report(fmt::format("{}, pairs", name), keys, pairs, {cub_pairs});
}

}  // namespace

void gpu_sort_arrays(Trial& trial) {
  Race race(trial);
  race_keys<std::int32_t>(race, "int32");
  race_keys<float>(race, "float32");
  race_keys<float, Order::descending>(race, "float32, descending");
  race_keys<std::int64_t>(race, "int64");
  race_keys<std::int64_t>(race, "int64 below a million", large, 1'000'000);
  race_keys<double>(race, "float64");
  race_pairs<std::int32_t, std::uint32_t>(race, "int32");
  race_pairs<float, std::uint32_t>(race, "float32");
  race_pairs<float, std::int64_t>(race, "float32");
  race_pairs<double, std::int64_t>(race, "float64");
}

void gpu_sort_sizes(Trial& trial) {
  Race race(trial);
  for (int power = 10; power <= 26; power += 2) {
    race_keys<float>(race, fmt::format("2^{} float32", power), 1 << power);
    race_keys<double>(race, fmt::format("2^{} float64", power), 1 << power);
  }
}

void gpu_sort_segments(Trial& trial) {
  constexpr std::int64_t size = 1 << 26;
  Race race(trial);
  race_segments(race, "a million of 1 to 31",
                make_offsets(1 << 24, [](std::uint64_t random) { return 1 + (random % 31); }));
  for (const int length : {128, 1000, 4096, 50'000, 1 << 20, 1 << 24}) {
    race_segments(race, fmt::format("rows of {}", length),
                  make_offsets(size, [=](std::uint64_t) { return length; }));
  }
  // As many keys in segments of 8 to 16 as in those of 16 to 32, and so on up.
  const auto skewed = [](std::uint64_t random) {
    return (size / 8) / (1 + static_cast<std::int64_t>(random % (size / 64)));
  };
  race_segments(race, "skewed", make_offsets(size, skewed));
}

}  // namespace headrace::bench

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "core/kernel/quicksort_kernels.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "headrace/kernel/quicksort/network.hpp"
#include "headrace/kernel/quicksort/pivots.hpp"
#include "support/backends.hpp"

namespace headrace {
namespace {

using Keys = std::vector<std::uint32_t>;

std::vector<std::pair<std::string, Keys>> shapes_of_keys(std::uint32_t size) {
  std::mt19937 random(size);
  const std::pair<std::string, std::function<std::uint32_t(std::uint32_t)>> rules[] = {
      {"random", [&](std::uint32_t) { return random(); }},
      {"equal", [](std::uint32_t) { return 7; }},
      {"rising", [](std::uint32_t index) { return index; }},
      {"falling", [](std::uint32_t index) { return ~index; }},
      {"three values", [&](std::uint32_t) { return random() % 3 - 1; }},
      {"skewed", [&](std::uint32_t) { return random() >> (random() % 2 == 0 ? 31 : random() % 32); }},
  };
  std::vector<std::pair<std::string, Keys>> shapes;
  for (const auto& [name, rule] : rules) {
    Keys keys(size);
    std::iota(keys.begin(), keys.end(), 0);
    std::ranges::transform(keys, keys.begin(), rule);
    shapes.emplace_back(name + " of " + std::to_string(size), std::move(keys));
  }
  return shapes;
}

Keys in_order(Keys keys) {
  std::ranges::sort(keys);
  return keys;
}

Keys all_indices(std::size_t size) {
  Keys indices(size);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

class Quicksort : public test::BackendTest {
 public:
  template <class... Arguments>
  void sort(Arguments... arguments) {
    kernel::dispatch(executor(),
                     [&](auto& device) { test::quicksorts_on(device).sort(device, arguments...); });
  }

  template <int words>
  void check_records(const Keys& keys) {
    std::vector<test::Record<words>> records(keys.size());
    for (std::uint32_t index = 0; index < keys.size(); ++index) {
      records[index].key = keys[index];
      std::ranges::fill(records[index].index, index);
    }
    Buffer<test::Record<words>> buffer(executor(), view_of(records));
    sort(buffer.view());
    records = buffer.download();
    ASSERT_TRUE(std::ranges::is_sorted(records, {}, &test::Record<words>::key));
    Keys indices;
    for (const auto& record : records) {
      ASSERT_EQ(record.key, keys.at(record.index[words - 2]));
      indices.push_back(record.index[0]);
    }
    ASSERT_EQ(in_order(indices), all_indices(keys.size()));
  }

  /// Sorts indices by values that may be unfixed. Returns the adversary's count.
  std::int64_t check_indices(const Keys& given, test::Adversary adversary, int levels) {
    Buffer<std::uint32_t> values(executor(), view_of(given));
    adversary.values = values.data();
    Buffer<test::Adversary> state(executor(), {&adversary, 1});
    const Keys all = all_indices(given.size());
    Buffer<std::uint32_t> indices(executor(), view_of(all));
    sort(indices.view(), state.data(), levels);
    const Keys fixed = values.download();
    const Keys sorted = indices.download();
    EXPECT_EQ(in_order(sorted), all);
    EXPECT_TRUE(std::ranges::is_sorted(sorted, {}, [&](std::uint32_t index) { return fixed.at(index); }));
    return state.download().front().comparisons;
  }
};

std::vector<test::Backend> distinct_backends() {
  std::vector<test::Backend> backends = test::backends();
  const std::string first = backends.front().name;
  std::erase_if(backends, [&](const test::Backend& backend) {
    return backend.device == Device::cpu() && backend.threads == 1 && backend.name != first;
  });
  return backends;
}

// It has no code for a vector target, so one of those will do.
HEADRACE_TEST_ON(Quicksort, distinct_backends());

TEST(SortingNetwork, OrdersAllZerosAndOnes) {
  for (int size = 0; size <= 13; ++size) {
    const kernel::quick::Network network = kernel::quick::make_network(size);
    for (unsigned bits = 0; bits < 1U << size; ++bits) {
      Keys keys(size);
      for (int index = 0; index < size; ++index) {
        keys[index] = bits >> index & 1;
      }
      for (int step = 0; step < network.size; ++step) {
        if (keys[network.steps[step].high] < keys[network.steps[step].low]) {
          std::swap(keys[network.steps[step].high], keys[network.steps[step].low]);
        }
      }
      ASSERT_TRUE(std::ranges::is_sorted(keys)) << bits << " of size " << size;
    }
  }
}

TEST_P(Quicksort, AgreesWithTheStandardSort) {
  for (const int size :
       {0, 1, 2, 17, 18, 31, 32, 33, 545, 4096, 4097, 5376, 5377, 8192, emulated() ? 8193 : 70001}) {
    for (const auto& [name, keys] : shapes_of_keys(size)) {
      Buffer<std::uint32_t> values(executor(), view_of(keys));
      Buffer<std::uint32_t> sorted(executor(), size);
      sort(std::as_const(values).view(), sorted.view());
      ASSERT_EQ(sorted.download(), in_order(keys)) << name;
      ASSERT_EQ(values.download(), keys) << name;
    }
  }
}

TEST_P(Quicksort, MovesWholeRecordsInPlace) {
  for (const int size : {100, emulated() ? 3001 : 20001}) {
    for (const auto& [name, keys] : shapes_of_keys(size)) {
      SCOPED_TRACE(name);
      check_records<3>(keys);
      check_records<16>(keys);
    }
  }
}

TEST_P(Quicksort, MergesWhatItsLevelsLeave) {
  for (const int levels : {0, 1, 2, 20}) {
    for (const int size : {97, 300, 7001}) {
      for (const auto& [name, keys] : shapes_of_keys(size)) {
        SCOPED_TRACE(name + " in " + std::to_string(levels) + " levels");
        check_indices(keys, {.comparisons = -1}, levels);
      }
    }
  }
}

TEST_P(Quicksort, IsNotQuadraticAgainstAnAdversary) {
  if (on_gpu() ? !emulated() : GetParam().threads > 1) {
    GTEST_SKIP() << "the adversary needs one thread";
  }
  const int size = emulated() ? 20000 : 100000;
  const std::int64_t comparisons =
      check_indices(Keys(size, test::Adversary::unfixed), {}, kernel::quick::most_levels(size, 96));
  // Random keys take a third of the lower figure, so the adversary is at work. Without a limit on the levels
  // it takes several times the higher.
  EXPECT_GT(comparisons, 3 * size * std::log2(size));
  EXPECT_LT(comparisons, 10 * size * std::log2(size));
}

TEST_P(Quicksort, RefusesAnOutputOfAnotherSize) {
  Buffer<std::uint32_t> keys(executor(), 5);
  EXPECT_THAT([&] { sort(std::as_const(keys).view(), keys.view().subview(0, 4)); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("5 values and room for 4")));
}

TEST_P(Quicksort, StopsOnRequest) {
  Buffer<std::uint32_t> keys(executor(), 10000);
  keys.fill_bytes(0);
  context().options().cancellation.request();
  EXPECT_THROW(sort(std::as_const(keys).view(), keys.view()), Cancelled);
}

void check_triples(Quicksort& test, std::int64_t size) {
  Buffer<std::uint32_t> keys(test.executor(), size);
  kernel::dispatch(test.executor(), [&](auto& device) {
    const auto kernels = test::quicksorts_on(device);
    kernels.scatter_triples(device, keys.view());
    EXPECT_GT(kernels.count_misplaced(device, keys.view()), size / 2);
    kernels.sort(device, keys.view(), keys.view());
    EXPECT_EQ(kernels.count_misplaced(device, keys.view()), 0);
  });
}

TEST_P(Quicksort, TakesSeveralLevels) {
  check_triples(*this, emulated() ? 30000 : 3000000);
}

using HugeQuicksort = Quicksort;
HEADRACE_TEST_ON_GPU_BACKENDS(HugeQuicksort);

TEST_P(HugeQuicksort, ReachesPast32Bits) {
  if (emulated() || executor().available_memory() < std::int64_t{48} << 30) {
    GTEST_SKIP() << "needs a GPU with 48 GiB";
  }
  check_triples(*this, std::int64_t{3} * 1450000001);
}

}  // namespace
}  // namespace headrace

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <random>
#include <vector>

#include "core/kernel/container_kernels.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "support/backends.hpp"

namespace headrace {
namespace {

using kernel::Appender;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Containers : public test::BackendTest {
 public:
  /// Calls `step(kernels, device)`.
  template <class Step>
  auto run(const Step& step) {
    return kernel::dispatch(executor(),
                            [&](auto& device) { return step(test::containers_on(device), device); });
  }

  void push_multiples(std::int64_t end, int factor, Appender<std::int32_t> out) {
    run([&](auto kernels, auto& device) { kernels.push_multiples(device, end, factor, out); });
  }

  static int many() { return emulated() ? 3000 : 40000; }
};

using Atomics = Containers;
HEADRACE_TEST_ON_ALL_BACKENDS(Atomics);

template <class T>
void check_tally(Atomics& test, int first, int count) {
  const int in_range = first + count / 2;
  const std::int64_t sum = std::int64_t{count} * (2 * first + count - 1) / 2;
  const int last = first + count - 1;
  const auto middle = static_cast<T>(in_range);
  const test::Tally<T> start{.sum = 0, .least = middle, .greatest = middle, .last = 0, .replaced_sum = 0};
  Buffer<test::Tally<T>> tally(test.executor(), {&start, 1});
  test.run([&](auto kernels, auto& device) { kernels.tally(device, tally.data(), first, count); });
  const test::Tally<T> result = tally.download().front();
  EXPECT_EQ(result.sum, static_cast<T>(sum));
  EXPECT_EQ(result.least, static_cast<T>(first));
  EXPECT_EQ(result.greatest, static_cast<T>(last));
  EXPECT_EQ(result.replaced_sum + result.last, result.sum);
}

TEST_P(Atomics, LoseNoUpdate) {
  check_tally<std::int32_t>(*this, -many() / 3, many());
  check_tally<std::uint64_t>(*this, 5, many());
  check_tally<double>(*this, -many() / 3, many());
}

using KernelVector = Containers;
HEADRACE_TEST_ON_ALL_BACKENDS(KernelVector);

std::vector<std::int32_t> multiples(int end, int factor) {
  std::vector<std::int32_t> numbers;
  for (int number = 0; number < end; number += factor) {
    numbers.push_back(number);
  }
  return numbers;
}

std::vector<std::int32_t> in_order(std::vector<std::int32_t> numbers) {
  std::ranges::sort(numbers);
  return numbers;
}

TEST_P(KernelVector, FillsToItsCapacity) {
  const std::vector<std::int32_t> expected = multiples(many(), 3);
  kernel::Vector<std::int32_t> vector(executor(), std::ssize(expected));
  EXPECT_TRUE(vector.download().empty());
  push_multiples(many(), 3, vector.appender());
  EXPECT_EQ(in_order(vector.download()), expected);
  vector.reserve(2 * vector.capacity());
  EXPECT_EQ(in_order(vector.download()), expected);
  vector.clear();
  EXPECT_TRUE(vector.view().empty());
}

TEST_P(KernelVector, TakesTheElementsOfTheHost) {
  kernel::Vector<std::int32_t> vector(executor(), 2);
  for (const std::vector<std::int32_t>& elements : {std::vector{7, 8, 9}, std::vector{5}}) {
    vector.assign(view_of(elements));
    EXPECT_EQ(vector.download(), elements);
  }
}

TEST_P(KernelVector, NamesTheRoomThatItLacked) {
  kernel::Vector<std::int32_t> vector(executor(), 99);
  push_multiples(200, 2, vector.appender());
  EXPECT_THAT([&] { vector.size(); }, ThrowsMessage<ResourceError>(HasSubstr("99 elements was given 100")));
}

TEST_P(KernelVector, GrowsAndKeepsEarlierElements) {
  kernel::Vector<std::int32_t> vector(executor());
  vector.append([&](Appender<std::int32_t> out) { push_multiples(100, 7, out); });
  const std::vector<std::int32_t> earlier = vector.download();
  ASSERT_EQ(in_order(earlier), multiples(100, 7));

  vector.append([&](Appender<std::int32_t> out) {
    run([&](auto kernels, auto& device) { kernels.extend_runs(device, many(), out); });
  });
  std::vector<std::int32_t> all = vector.download();
  ASSERT_EQ(all.size(), earlier.size() + many() / 4 * 6);
  EXPECT_TRUE(std::equal(earlier.begin(), earlier.end(), all.begin()));
  std::vector<bool> seen(many());
  for (auto run = all.begin() + std::ssize(earlier); run != all.end(); run += *run % 4) {
    ASSERT_TRUE(*run % 4 > 0 && *run % 4 <= all.end() - run && !seen.at(*run));
    ASSERT_EQ(std::count(run, run + *run % 4, *run), *run % 4);
    seen[*run] = true;
  }
}

class KernelQueue : public Containers {
 public:
  struct Search {
    std::vector<std::int32_t> distances;
    std::int64_t rounds;
  };

  /// From vertex 0, which the queue must hold.
  Search search(const std::vector<std::vector<std::int32_t>>& lists, kernel::WorkQueue<std::int32_t>& queue) {
    std::vector<std::int32_t> offsets{0};
    std::vector<std::int32_t> neighbours;
    for (const auto& list : lists) {
      neighbours.insert(neighbours.end(), list.begin(), list.end());
      offsets.push_back(static_cast<std::int32_t>(neighbours.size()));
    }
    std::vector<std::int32_t> unknown(lists.size(), -1);
    unknown.front() = 0;
    const Buffer<std::int32_t> its_offsets(executor(), view_of(offsets));
    const Buffer<std::int32_t> its_neighbours(executor(), view_of(neighbours));
    Buffer<std::int32_t> distances(executor(), view_of(unknown));
    const std::int64_t rounds = run([&](auto kernels, auto& device) {
      return kernels.search(device, {its_offsets.view(), its_neighbours.view()}, distances.view(), queue);
    });
    return {distances.download(), rounds};
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(KernelQueue);

/// Layers of these widths, each vertex with edges from two of the layer before and back to them.
struct Layers {
  std::vector<std::vector<std::int32_t>> lists{{}};
  std::vector<std::int32_t> distances{0};

  explicit Layers(const std::vector<int>& widths) {
    int first = 0;
    for (const int width : widths) {
      const auto end = static_cast<int>(lists.size());
      distances.resize(end + width, distances.back() + 1);
      for (int vertex = end; vertex < end + width; ++vertex) {
        lists.push_back({first + vertex % (end - first), first + vertex * 7 % (end - first)});
        for (const int parent : lists.back()) {
          lists[parent].push_back(vertex);
        }
      }
      first = end;
    }
  }
};

TEST_P(KernelQueue, TakesWideAndNarrowRoundsInOrder) {
  std::vector<int> widths{3, 255, 256, 257, many(), 300, 1, 1000};
  widths.resize(20, 400);
  widths.resize(emulated() ? 100 : 9000, 2);
  const Layers layers(widths);
  kernel::WorkQueue<std::int32_t> queue(executor(), many());
  EXPECT_EQ(search(layers.lists, queue).rounds, 0);

  queue.push(0);
  const Search from_host = search(layers.lists, queue);
  EXPECT_EQ(from_host.distances, layers.distances);
  EXPECT_EQ(from_host.rounds, std::ssize(widths) + 1);

  push_multiples(1, 1, queue.appender());
  EXPECT_EQ(search(layers.lists, queue).distances, layers.distances);
}

TEST_P(KernelQueue, NamesARoundThatDoesNotFit) {
  for (const int capacity : {5, 500}) {
    kernel::WorkQueue<std::int32_t> queue(executor(), capacity);
    queue.push(0);
    const Layers layers({2, capacity, capacity + 1, 2});
    EXPECT_THAT([&] { search(layers.lists, queue); },
                ThrowsMessage<ResourceError>(HasSubstr("was given " + std::to_string(capacity + 1))));
    queue.clear();
    const std::vector<std::int32_t> too_many(capacity + 1);
    EXPECT_THROW(queue.push(view_of(too_many)), ResourceError);
  }
}

TEST_P(KernelQueue, StopsOnRequest) {
  kernel::WorkQueue<std::int32_t> queue(executor(), 4);
  queue.push(0);
  context().options().cancellation.request();
  EXPECT_THROW(search(Layers({2}).lists, queue), Cancelled);
}

class KernelMap : public Containers {
 public:
  using Keys = std::vector<std::int64_t>;
  using Reference = std::map<std::int64_t, std::int64_t>;

  std::int64_t count(const Keys& keys, test::Counts& map) {
    const Buffer<std::int64_t> buffer(executor(), view_of(keys));
    return run([&](auto kernels, auto& device) { return kernels.count(device, buffer.view(), map); });
  }

  std::int64_t erase(const Keys& keys, test::Counts& map) {
    const Buffer<std::int64_t> buffer(executor(), view_of(keys));
    return run([&](auto kernels, auto& device) { return kernels.erase(device, buffer.view(), map); });
  }

  void rebuild(test::Counts& map, std::int64_t capacity) {
    run([&](auto kernels, auto& device) { kernels.rebuild(device, map, capacity); });
  }

  void expect_same(test::Counts& map, const Reference& reference, Keys asked) {
    const auto entries = map.download();
    EXPECT_TRUE(std::ranges::equal(entries, reference, [](auto one, auto other) {
      return one.first == other.first && one.second == other.second;
    }));
    Buffer<std::int64_t> found(executor(), view_of(asked));
    run([&](auto kernels, auto& device) { kernels.look_up(device, map, found.view()); });
    for (std::int64_t& key : asked) {
      key = reference.contains(key) ? reference.at(key) : -1;
    }
    EXPECT_EQ(found.download(), asked);
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(KernelMap);

TEST_P(KernelMap, AgreesWithAnOrderedMap) {
  // The first three are the marks of its slots. The others differ only in their high bits.
  const Keys special{0, -1, 1, 0, -1, std::numeric_limits<std::int64_t>::min()};
  Keys keys = special;
  std::mt19937_64 random(1);
  while (std::ssize(keys) < many()) {
    keys.push_back(static_cast<std::int64_t>(random() % (many() / 4)) << 40);
  }
  Reference reference;
  for (const std::int64_t key : keys) {
    ++reference[key];
  }
  test::Counts map(executor(), std::ssize(reference));
  expect_same(map, {}, keys);
  EXPECT_EQ(count(keys, map), std::ssize(reference));
  expect_same(map, reference, keys);

  Keys unwanted(keys.begin(), keys.begin() + many() / 8);
  unwanted.push_back(12345);
  std::int64_t erased = 0;
  for (const std::int64_t key : unwanted) {
    erased += static_cast<std::int64_t>(reference.erase(key));
  }
  EXPECT_EQ(erase(unwanted, map), erased);
  expect_same(map, reference, keys);

  EXPECT_EQ(count(special, map), 4);
  for (const std::int64_t key : special) {
    ++reference[key];
  }
  expect_same(map, reference, keys);
  rebuild(map, many());
  expect_same(map, reference, keys);
  EXPECT_THROW(rebuild(map, 8), ResourceError);
  expect_same(map, reference, keys);
}

TEST_P(KernelMap, HoldsItsWholeCapacity) {
  for (const int capacity : {0, 1, 2, emulated() ? 2048 : 65536}) {
    EXPECT_EQ(run([&](auto kernels, auto& device) { return kernels.fill_and_count(device, capacity); }),
              capacity);
  }
}

TEST_P(KernelMap, SaysWhenItIsFull) {
  test::Counts map(executor(), 2);
  EXPECT_EQ(count({10, 11, 12, 13, 14}, map), 4);
  EXPECT_THAT([&] { map.download(); }, ThrowsMessage<ResourceError>(HasSubstr("room for 2 keys is full")));
  map.clear();
  expect_same(map, {}, {10});
}

using HugeContainers = Containers;
HEADRACE_TEST_ON_GPU_BACKENDS(HugeContainers);

TEST_P(HugeContainers, ReachPast32Bits) {
  if (emulated() || executor().available_memory() < std::int64_t{66} << 30) {
    GTEST_SKIP() << "needs a GPU with 66 GiB";
  }
  constexpr std::int64_t past_31_bits = (std::int64_t{1} << 31) + 4096;
  EXPECT_EQ(run([&](auto kernels, auto& device) { return kernels.fill_and_count(device, past_31_bits); }),
            past_31_bits);

  kernel::Vector<std::uint8_t> ones(executor());
  ones.append([&](Appender<std::uint8_t> out) {
    run([&](auto kernels, auto& device) { kernels.append_ones(device, 2 * past_31_bits, out); });
  });
  EXPECT_EQ(run([&](auto kernels, auto& device) { return kernels.count_ones(device, ones.view()); }),
            2 * past_31_bits);
}

}  // namespace
}  // namespace headrace

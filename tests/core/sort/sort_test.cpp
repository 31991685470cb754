#include "headrace/core/sort.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <typeinfo>

#include "core/sort/reference.hpp"
#include "headrace/core/buffer.hpp"
#include "support/backends.hpp"

namespace headrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Case {
  Keys keys = Keys::any_bits;
  std::int64_t count = 0;  ///< With segments, their last offset counts instead.
  Order order = Order::ascending;
  Offsets segments{};
  SortAlgorithm algorithm = SortAlgorithm::automatic;
  std::size_t value_bytes = 4;
  bool keys_in_place = false;
  bool values_in_place = false;
  int misalignment = 0;  ///< Of the values.
};

/// Runs `sort`, `argsort` and `sort_pairs`.
template <Number Key>
void check(Executor& executor, const Case& test) {
  const std::int64_t count = test.segments.empty() ? test.count : test.segments.back();
  SCOPED_TRACE(fmt::format("{} keys of kind {} and type {}, order {}, {} offsets, values of {} bytes", count,
                           static_cast<int>(test.keys), typeid(Key).name(), static_cast<int>(test.order),
                           test.segments.size(), test.value_bytes));
  const std::vector<Key> keys = make_keys<Key>(test.keys, count);
  const Sorted<Key> expected = reference_sort(keys, test.order, test.segments);
  const Buffer<std::int64_t> segments(executor, view_of(test.segments));
  const SortOptions options{.order = test.order, .segments = segments.view(), .algorithm = test.algorithm};
  Buffer<Key> input(executor, view_of(keys));
  Buffer<Key> other(executor, count);
  Buffer<Key>& output = test.keys_in_place ? input : other;

  sort(executor, input.view(), output.view(), options);
  ASSERT_TRUE(same_bytes(output.download(), expected.alone));
  if (test.algorithm == SortAlgorithm::quick) {
    return;
  }

  output.upload(view_of(keys));
  Buffer<std::int64_t> indices(executor, count);
  argsort(executor, input.view(), indices.view(), options);
  ASSERT_TRUE(same_bytes(indices.download(), expected.indices));

  const auto shifted = [&](std::vector<std::byte> bytes) {
    bytes.insert(bytes.begin(), test.misalignment, std::byte{});
    return bytes;
  };
  const std::vector<std::byte> values = shifted(make_values(test.value_bytes, count));
  Buffer<std::byte> values_in(executor, view_of(values));
  Buffer<std::byte> other_values(executor, view_of(values));
  Buffer<std::byte>& values_out = test.values_in_place ? values_in : other_values;
  const std::int64_t bytes = std::ssize(values) - test.misalignment;
  sort_pairs_bytes(executor, input.view(), values_in.view().subview(test.misalignment, bytes),
                   test.value_bytes, output.view(), values_out.view().subview(test.misalignment, bytes),
                   options);
  ASSERT_TRUE(same_bytes(output.download(), expected.stable));
  ASSERT_TRUE(
      same_bytes(values_out.download(), shifted(make_values(test.value_bytes, count, expected.indices))));
  ASSERT_TRUE(test.keys_in_place || same_bytes(input.download(), keys));
}

/// Varies what a test does not care about.
Case varied(Case test, int turn) {
  test.value_bytes = turn % 3 == 0 ? 8 : 4;
  test.keys_in_place = turn % 2 == 1;
  test.values_in_place = turn % 5 >= 3;
  return test;
}

using SortTest = BackendTest;
HEADRACE_TEST_ON_ALL_BACKENDS(SortTest);

TEST_P(SortTest, PutsNansLastAndKeepsTheSignsOfZeros) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<float> keys{-nan, 0.0F, 1.0F, -0.0F, nan, -1.0F};
  Buffer<float> buffer(executor(), view_of(keys));
  Buffer<std::int64_t> indices(executor(), buffer.size());
  argsort(executor(), buffer.view(), indices.view());
  EXPECT_THAT(indices.download(), ElementsAre(5, 1, 3, 2, 0, 4));
  argsort(executor(), buffer.view(), indices.view(), {.order = Order::descending});
  EXPECT_THAT(indices.download(), ElementsAre(0, 4, 2, 1, 3, 5));
  sort(executor(), buffer.view(), buffer.view());
  EXPECT_TRUE(same_bytes(buffer.download(), {-1.0F, -0.0F, 0.0F, 1.0F, nan, -nan}));
}

TEST_P(SortTest, SortsEveryKindOfKey) {
  std::mt19937 random;
  for_each_number([&]<class Key>(Key) {
    for (const Keys keys : all_keys) {
      for (const Order order : both_orders) {
        for (const SortAlgorithm algorithm : {SortAlgorithm::automatic, SortAlgorithm::radix}) {
          if (algorithm == SortAlgorithm::automatic || on_gpu()) {
            const Case test{.keys = keys, .count = 300, .order = order, .algorithm = algorithm};
            check<Key>(executor(), varied(test, static_cast<int>(random() % 30)));
          }
        }
      }
    }
  });
}

TEST_P(SortTest, GivesTheSameBytesByQuicksort) {
  int turn = 0;
  for_each_number([&]<class Key>(Key) {
    for (const Order order : both_orders) {
      const Case test{.keys = turn % 2 == 0 ? Keys::any_bits : Keys::extremes,
                      .count = 6000,
                      .order = order,
                      .algorithm = SortAlgorithm::quick};
      check<Key>(executor(), varied(test, turn / 2));
      turn += order == Order::ascending ? 1 : 2;
    }
  });
}

TEST_P(SortTest, SortsSizesAroundEveryThreshold) {
  int turn = 0;
  for (const int size : {1, 9, 17, 34, 56, 96, 128, 544, 2304, 4352, 8704}) {
    for (const int count : {size - 1, size, size + 1}) {
      check<float>(executor(), varied({.keys = Keys::any_bits, .count = count}, ++turn));
      check<std::int64_t>(executor(), varied({.keys = Keys::clusters, .count = count}, turn));
    }
  }
}

TEST_P(SortTest, MovesValuesOfAnySizeAndAlignment) {
  for (const std::size_t bytes : {1, 2, 3, 4, 8, 12, 16, 40}) {
    for (const int misalignment : {0, 1, 4}) {
      const bool in_place = misalignment == 1 || bytes == 16;
      check<double>(executor(),
                    {.keys = Keys::extremes,
                     .count = 100,
                     .algorithm = bytes % 3 == 0 ? SortAlgorithm::radix : SortAlgorithm::automatic,
                     .value_bytes = bytes,
                     .keys_in_place = in_place,
                     .values_in_place = in_place,
                     .misalignment = misalignment});
    }
  }
}

TEST_P(SortTest, SortsSegmentsOfMixedSizes) {
  std::vector<std::int64_t> lengths{0, 0, 2305, 1, 14000, 0, 4352, 1200, 4353, 600};
  for (int segment = 0; segment < 600; ++segment) {
    lengths.push_back(segment % 50 == 0 ? segment : segment % 19);
  }
  lengths.push_back(0);
  const Offsets segments = offsets_of(lengths);
  check<float>(executor(), varied({.keys = Keys::extremes, .segments = segments}, 3));
  check<std::uint32_t>(executor(), varied({.order = Order::descending, .segments = segments}, 2));
  check<double>(executor(), varied({.order = Order::descending, .segments = segments}, 0));
  check<std::uint64_t>(executor(), varied({.keys = Keys::extremes, .segments = segments}, 13));
}

TEST_P(SortTest, TakesSegmentsWithoutKeys) {
  check<float>(executor(), {.segments = {0}});
  check<float>(executor(), {.segments = {0, 0, 0}, .value_bytes = 3});
}

TEST_P(SortTest, NamesTheFirstBadOffsetAndWritesNothing) {
  const std::vector<std::int32_t> keys{5, 4, 3, 2, 1};
  Buffer<std::int32_t> buffer(executor(), view_of(keys));
  const auto expect_refusal = [&](const Offsets& offsets, const std::string& message) {
    const Buffer<std::int64_t> segments(executor(), view_of(offsets));
    EXPECT_THAT([&] { sort(executor(), buffer.view(), buffer.view(), {.segments = segments.view()}); },
                ThrowsMessage<InputError>(HasSubstr(message)));
  };
  using Limits = std::numeric_limits<std::int64_t>;
  expect_refusal({1, 5}, "offset 0 of 'segments' is 1, but the first must be 0");
  expect_refusal({0}, "offset 0 of 'segments' is 0, but the last must be the number of keys, 5");
  expect_refusal({0, 2, 4}, "offset 2 of 'segments' is 4, but the last must be");
  expect_refusal({0, 3, 2, 1, 5}, "offset 2 of 'segments' is 2, but may not be below the one before it, 3");
  expect_refusal({0, Limits::min(), Limits::max(), 5}, "offset 1 of 'segments' is -9223372036854775808");
  expect_refusal({0, Limits::max(), 5}, "but there are only 5 keys");
  Offsets many(2000, 0);
  many[1500] = 6;
  expect_refusal(many, "offset 1500 of 'segments' is 6");
  EXPECT_EQ(buffer.download(), keys);
}

TEST_P(SortTest, RefusesArraysThatDoNotGoTogether) {
  Buffer<std::int64_t> buffer(executor(), 20);
  const auto at = [&](int first, int count = 4) { return buffer.view().subview(first, count); };
  const auto expect_refusal = [](const std::function<void()>& call, const std::string& message) {
    EXPECT_THAT(call, ThrowsMessage<InputError>(HasSubstr(message)));
  };
  Executor& device = executor();
  expect_refusal([&] { sort(device, at(0), at(4, 3)); }, "same size");
  expect_refusal([&] { sort(device, at(0), at(1)); }, "overlap");
  expect_refusal([&] { sort(device, at(0), at(4), {.segments = at(7)}); }, "'segments' and 'sorted'");
  expect_refusal([&] { argsort(device, at(0), at(0)); }, "must not overlap");
  expect_refusal([&] { sort_pairs(device, at(0), at(4, 3), at(8), at(12, 3)); }, "'keys' and 'values'");
  expect_refusal([&] { sort_pairs(device, at(0), at(4), at(8), at(8)); }, "must not overlap");
  expect_refusal([&] { sort_pairs(device, at(0), at(4), at(4), at(0)); }, "must not overlap");
  expect_refusal([&] { sort_pairs_bytes<std::int64_t>(device, at(0), {}, 0, at(4), {}); },
                 "at least one byte");
  expect_refusal([&] { argsort(device, at(0), at(4), {.algorithm = SortAlgorithm::quick}); }, "only keys");
  expect_refusal([&] { sort(device, at(0), at(4), {.segments = at(8), .algorithm = SortAlgorithm::quick}); },
                 "only keys");
}

/// The backends on which size changes the method.
std::vector<Backend> wide_backends() {
  std::vector<Backend> chosen = backends();
  std::erase_if(chosen, [](const Backend& backend) {
    return backend.emulated || (backend.device.kind == Device::Kind::cpu && backend.threads == 1);
  });
  return chosen;
}

using LargeSortTest = BackendTest;
HEADRACE_TEST_ON(LargeSortTest, wide_backends());

TEST_P(LargeSortTest, SortsEveryKindOfKey) {
  int turn = 0;
  for (const Keys keys : all_keys) {
    const Case test = varied({.keys = keys, .count = 140'000, .order = both_orders[turn / 2 % 2]}, turn);
    ++turn;
#ifndef NDEBUG
    if (keys != Keys::clusters && keys != Keys::outliers && keys != Keys::extremes) {
      continue;
    }
#endif
    check<std::int32_t>(executor(), test);
    check<double>(executor(), test);
  }
}

TEST_P(LargeSortTest, SortsLongSegmentsAmongShortOnes) {
  const Offsets segments = offsets_of({3, 140'000, 0, 70, 33'000, 5});
  check<std::uint64_t>(executor(), {.keys = Keys::outliers, .segments = segments});
  check<float>(executor(), varied({.keys = Keys::extremes, .segments = segments}, 3));
}

TEST_P(LargeSortTest, SortsABucketThatIsStillTooLong) {
  // Nine in ten keys share one cell of the first deal.
  std::vector<std::uint64_t> keys = make_keys<std::uint64_t>(Keys::any_bits, 200'000);
  for (std::size_t index = 0; index < keys.size(); ++index) {
    keys[index] >>= index % 10 == 0 ? 0 : 30;
  }
  Buffer<std::uint64_t> input(executor(), view_of(keys));
  Buffer<std::uint64_t> output(executor(), input.size());
  sort(executor(), input.view(), output.view());
  std::ranges::sort(keys);
  EXPECT_TRUE(same_bytes(output.download(), keys));
}

TEST(Sort, StopsOnRequestWhereverItIs) {
  const std::vector<double> keys = make_keys<double>(Keys::clusters, 200'000);
  std::vector<std::int64_t> indices(keys.size());
  for (const int microseconds : {0, 300, 1000, 3000, 6000}) {
    const Cancellation stop;
    Context context({.threads = 4, .cancellation = stop});
    const std::jthread stopper([&] {
      std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
      stop.request();
    });
    const auto sort_for_ever = [&] {
      while (true) {
        argsort(context.cpu(), view_of(keys), view_of(indices));
      }
    };
    EXPECT_THROW(sort_for_ever(), Cancelled);
  }
}

}  // namespace
}  // namespace headrace::test

#include "headrace/core/top_k.hpp"

#include <numeric>

#include "core/primitives/arrays.hpp"
#include "core/primitives/top_k/sampling.hpp"
#include "support/backends.hpp"

namespace headrace::test {
namespace {

template <class T>
std::vector<std::int64_t> reference(const std::vector<T>& values, std::int64_t k, Order order) {
  const auto less = [](T first, T second) {
    return first < second || (std::isnan(second) && !std::isnan(first));
  };
  std::vector<std::int64_t> indices(values.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::partial_sort(indices.begin(), indices.begin() + k, indices.end(), [&](auto first, auto second) {
    const bool lower = less(values[first], values[second]);
    const bool higher = less(values[second], values[first]);
    return lower == higher ? first < second : lower == (order == Order::ascending);
  });
  indices.resize(k);
  return indices;
}

class TopKTest : public BackendTest {
 protected:
  static constexpr std::uint64_t seed = 7;

  /// Large enough to be sampled.
  static int sampled_size() { return on_gpu() ? 270001 : 70001; }

  /// Returns the number of attempts.
  template <class T>
  int check(const std::vector<T>& values, int k, Order order = Order::descending) {
    Placed input(executor(), values, k % 3);
    Buffer<T> best(executor(), k);
    Buffer<std::int64_t> indices(executor(), k);
    const int attempts =
        primitives::top_k_with_seed<T>(executor(), input.view(), best.view(), indices.view(), order, seed);
    const std::vector<std::int64_t> expected = reference(values, k, order);
    std::vector<T> expected_best(k);
    std::ranges::transform(expected, expected_best.begin(),
                           [&](std::int64_t index) { return values[index]; });
    EXPECT_TRUE(same_bytes(indices.download(), expected)) << "size " << values.size() << ", k " << k;
    EXPECT_TRUE(same_bytes(best.download(), expected_best)) << "size " << values.size() << ", k " << k;
    return attempts;
  }

  /// Gives the values that the first attempt samples a value of their own.
  static void plant(std::vector<float>& values, int k, float planted) {
    const std::int64_t stretches = primitives::plan_sampling(std::ssize(values), k, 0).sample_size;
    for (std::int64_t number = 0; number < stretches; ++number) {
      values[primitives::sampled_index(std::ssize(values), stretches, number, seed)] = planted;
    }
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(TopKTest);

TEST_P(TopKTest, GivesTheGreatestByDefault) {
  Placed values(executor(), std::vector<float>{3, 9, 1, 9, 4});
  Buffer<float> best(executor(), 3);
  Buffer<std::int64_t> indices(executor(), 3);
  top_k(executor(), values.view(), best.view(), indices.view());
  EXPECT_EQ(best.download(), (std::vector<float>{9, 9, 4}));
  EXPECT_EQ(indices.download(), (std::vector<std::int64_t>{1, 3, 4}));
  top_k<float>(executor(), values.view(), {}, {});
  top_k<float>(executor(), {}, {}, {});
}

TEST_P(TopKTest, AgreesWithTheReferenceOnSmallArrays) {
  for_each_number([&]<class T>(T) {
    for (const auto& [size, k] :
         {std::pair{1, 1}, {2, 1}, {33, 33}, {1000, 7}, {2048, 1024}, {2049, 100}, {4100, 1023}}) {
      check(random_numbers<T>(size, size), k, size % 2 == 0 ? Order::ascending : Order::descending);
    }
  });
}

TEST_P(TopKTest, AgreesWithTheReferenceOnSampledArrays) {
  for_each_number([&]<class T>(T) {
    const auto values = random_numbers<T>(sampled_size());
    EXPECT_EQ(check(values, 1, Order::ascending), 1);
    EXPECT_EQ(check(values, 101, Order::descending), 1);
  });
}

TEST_P(TopKTest, TakesALargeK) {
  auto values = random_numbers<std::int32_t>(sampled_size());
  for (std::int32_t& value : values) {
    value %= 5000;
  }
  EXPECT_EQ(check(values, 1025), 1);
  EXPECT_EQ(check(values, 20000, Order::ascending), 1);
  check(random_numbers<double>(3000), 2999);
  check(random_numbers<float>(3000), 3000);
}

TEST_P(TopKTest, NeedsOnePassWhateverTheOrderAndTheTies) {
  const std::function<float(int)> patterns[] = {
      [](int index) { return static_cast<float>(index); },
      [](int index) { return static_cast<float>(index % 3); },
      [](int index) { return static_cast<float>(index / 40000 % 2); },
      [](int index) { return index % 2 == 0 ? 0.0F : -0.0F; },
      [](int index) { return index % 2 == 0 ? not_a_number<float> : -not_a_number<float>; },
      [](int index) { return index % 5000 == 1 ? -not_a_number<float> : infinity<float>; },
      [](int index) { return index % 5000 == 1 ? -infinity<float> : not_a_number<float>; },
  };
  std::vector<float> values(sampled_size());
  for (const auto& pattern : patterns) {
    for (int index = 0; index < sampled_size(); ++index) {
      values[index] = pattern(index);
    }
    EXPECT_EQ(check(values, 100, Order::descending), 1);
    EXPECT_EQ(check(values, 100, Order::ascending), 1);
  }
  EXPECT_EQ(check(std::vector<std::uint32_t>(sampled_size(), UINT32_MAX), 10, Order::ascending), 1);
  EXPECT_EQ(check(std::vector<std::int64_t>(sampled_size(), INT64_MAX), 10, Order::descending), 1);
}

TEST_P(TopKTest, TriesAgainAfterAMisleadingSample) {
  for (const float planted : {1e9F, -1e9F}) {
    auto values = random_numbers<float>(sampled_size());
    plant(values, 200, planted);
    EXPECT_EQ(check(values, 200), 2);
  }
}

TEST_P(TopKTest, RefusesViewsThatDoNotFit) {
  Buffer<std::int64_t> buffer(executor(), 30);
  const auto part = [&](int first, int count) { return buffer.view().subview(first, count); };
  EXPECT_EQ(refusal([&] { top_k(executor(), part(0, 3), part(10, 4), part(20, 4)); }),
            "top_k: k is 4, but there are only 3 values");
  EXPECT_EQ(refusal([&] { top_k(executor(), part(0, 9), part(10, 4), part(20, 5)); }),
            "top_k: 'best' and 'indices' must have the same size, but have 4 and 5 elements");
  EXPECT_EQ(refusal([&] { top_k(executor(), part(0, 9), part(0, 4), part(20, 4)); }),
            "top_k: 'values' and 'best' must not overlap");
  EXPECT_EQ(refusal([&] { top_k(executor(), part(0, 9), part(10, 4), part(8, 4)); }),
            "top_k: 'values' and 'indices' must not overlap");
  EXPECT_EQ(refusal([&] { top_k(executor(), part(0, 9), part(10, 4), part(13, 4)); }),
            "top_k: 'best' and 'indices' must not overlap");
}

using TopKOnCpuTest = BackendTest;
HEADRACE_TEST_ON_CPU_BACKENDS(TopKOnCpuTest);

TEST_P(TopKOnCpuTest, StopsWhenCancelled) {
  Placed values(executor(), std::vector<float>(400000));
  Buffer<float> best(executor(), 1);
  Buffer<std::int64_t> indices(executor(), 1);
  executor().cancellation().request();
  EXPECT_THROW(top_k(executor(), values.view(), best.view(), indices.view()), Cancelled);
}

}  // namespace
}  // namespace headrace::test

#include "headrace/core/reduce.hpp"

#include <bit>
#include <numeric>

#include "core/primitives/arrays.hpp"
#include "support/backends.hpp"

namespace headrace::test {
namespace {

/// The order that docs/core.md promises.
template <class T>
double sum_in_fixed_order(const std::vector<T>& values) {
  constexpr std::size_t columns = 4096 / sizeof(T);
  std::vector<double> tile_sums;
  for (std::size_t first = 0; first < values.size(); first += 32 * columns) {
    std::vector<double> column_sums(columns, -0.0);
    for (std::size_t index = first; index < std::min(values.size(), first + 32 * columns); ++index) {
      column_sums[index % columns] += values[index];
    }
    tile_sums.push_back(add_in_pairs(column_sums, columns));
  }
  return tile_sums.size() == 1 ? tile_sums[0] : sum_in_fixed_order(tile_sums);
}

template <class T>
Wide<T> reference(const std::vector<T>& values, Operation operation) {
  if constexpr (std::is_floating_point_v<T>) {
    if (operation == Operation::sum) {
      return sum_in_fixed_order(values);
    }
  }
  return std::accumulate(values.begin() + 1, values.end(), Wide<T>{values[0]},
                         [&](Wide<T> total, T value) { return combine<Wide<T>>(operation, total, value); });
}

class ReduceTest : public BackendTest {
 protected:
  template <class T>
  Wide<T> reduced(const std::vector<T>& values, Operation operation, int offset = 0) {
    return reduce(executor(), Placed(executor(), values, offset).view(), operation);
  }

  template <class T>
  void expect(const std::vector<T>& values, Operation operation, Wide<T> expected, int offset = 0) {
    EXPECT_TRUE(same_bytes<Wide<T>>({reduced(values, operation, offset)}, {expected}))
        << "operation " << static_cast<int>(operation) << ", size " << values.size() << ", offset " << offset;
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(ReduceTest);

constexpr Operation operations[] = {Operation::sum, Operation::min, Operation::max};

TEST_P(ReduceTest, AgreesWithTheReferenceAtAnySizeAndAlignment) {
  for_each_number([&]<class T>(T) {
    for (const int size : {1, 2, 33, 511, 1024, 1025, 9217, 16384, 32767, 32769, 150001}) {
      const auto values = random_numbers<T>(size, size);
      for (const Operation operation : operations) {
        const Wide<T> expected = reference(values, operation);
        expect(values, operation, expected);
        expect(values, operation, expected, 1 + size % 3);
      }
    }
  });
}

TEST_P(ReduceTest, SumsFloatsInDoublePrecision) {
  const auto values = random_numbers<float>(200000);
  long double exact = 0;
  long double magnitude = 0;
  for (const float value : values) {
    exact += value;
    magnitude += std::abs(value);
  }
  EXPECT_NEAR(reduced(values, Operation::sum), static_cast<double>(exact),
              1e-15 * static_cast<double>(magnitude));
  expect<float>({0x1p127F, 0x1p127F, 0x1p127F}, Operation::sum, 0x3p127);
}

TEST_P(ReduceTest, WidensIntegersAndWrapsAtSixtyFourBits) {
  expect<std::int32_t>({INT32_MIN, INT32_MIN, -1}, Operation::sum, -(std::int64_t{1} << 32) - 1);
  expect<std::uint32_t>({UINT32_MAX, 1}, Operation::sum, std::uint64_t{1} << 32);
  expect<std::int64_t>({INT64_MAX, 1}, Operation::sum, INT64_MIN);
  expect<std::int32_t>({INT32_MAX}, Operation::min, INT32_MAX);
  expect<std::uint64_t>({0}, Operation::max, 0);
}

TEST_P(ReduceTest, GivesOneNanForAnyNan) {
  for (const int place : {0, 777, 39999}) {
    auto floats = random_numbers<float>(40000);
    auto doubles = random_numbers<double>(40000);
    floats[place] = std::bit_cast<float>(place == 0 ? 0x7f800001U : 0xffc12345U);
    doubles[place] = std::bit_cast<double>(place == 0 ? ~0ULL : 0x7ff0000000000123ULL);
    for (const Operation operation : operations) {
      expect(floats, operation, not_a_number<double>);
      expect(doubles, operation, not_a_number<double>);
    }
  }
}

TEST_P(ReduceTest, KeepsInfinitiesZerosAndSubnormals) {
  const auto check = [&]<class T>(T) {
    constexpr T tiny = std::numeric_limits<T>::denorm_min();
    expect<T>({infinity<T>, 1}, Operation::sum, infinity<double>);
    expect<T>({infinity<T>, -infinity<T>}, Operation::sum, not_a_number<double>);
    expect<T>({infinity<T>}, Operation::min, infinity<double>);
    expect<T>({-infinity<T>}, Operation::max, -infinity<double>);
    expect<T>({-0.0, -0.0, -0.0}, Operation::sum, -0.0);
    expect<T>({-0.0, 0.0}, Operation::sum, 0.0);
    expect<T>({0.0, -0.0, 0.0}, Operation::min, -0.0);
    expect<T>({-0.0, 0.0, -0.0}, Operation::max, 0.0);
    expect<T>({tiny, tiny}, Operation::sum, 2.0 * tiny);
  };
  check(float{});
  check(double{});
}

TEST_P(ReduceTest, HasASumButNoExtremeOfNothing) {
  expect<float>({}, Operation::sum, 0.0);
  EXPECT_EQ(refusal([&] { reduced<float>({}, Operation::min); }), "reduce: an empty array has no minimum");
  EXPECT_EQ(refusal([&] { reduced<std::int64_t>({}, Operation::max); }),
            "reduce: an empty array has no maximum");
}

using ReduceOnCpuTest = BackendTest;
HEADRACE_TEST_ON_CPU_BACKENDS(ReduceOnCpuTest);

TEST_P(ReduceOnCpuTest, StopsWhenCancelled) {
  Placed values(executor(), std::vector<float>(400000));
  executor().cancellation().request();
  EXPECT_THROW(reduce(executor(), values.view()), Cancelled);
}

}  // namespace
}  // namespace headrace::test

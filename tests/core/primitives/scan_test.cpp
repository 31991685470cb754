#include "headrace/core/scan.hpp"

#include <bit>
#include <numeric>

#include "core/primitives/arrays.hpp"
#include "headrace/core/integers.hpp"
#include "support/backends.hpp"

namespace headrace::test {
namespace {

template <class Result, class T>
std::vector<Result> serial_scan(const std::vector<T>& values, const ScanOptions& options) {
  std::vector<Result> results(values.begin(), values.end());
  for (std::size_t index = 0; index < results.size(); ++index) {
    // The least of a value and itself is that value, or the one NaN.
    results[index] = index == 0 ? combine(Operation::min, results[0], results[0])
                                : combine(options.operation, results[index - 1], results[index]);
  }
  if (options.exclusive) {
    using Limits = std::numeric_limits<Result>;
    const Result top = Limits::has_infinity ? Limits::infinity() : Limits::max();
    const Result bottom = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    const Result extreme = options.operation == Operation::min ? top : bottom;
    results.insert(results.begin(), options.operation == Operation::sum ? 0 : extreme);
    results.pop_back();
  }
  return results;
}

/// Replaces terms by the sum of the earlier ones in their set of `count`, and returns the sets' sums.
std::vector<double> scan_sets_in_order(std::vector<double>& terms, std::size_t count) {
  std::vector<double> sums(ceil_div(terms.size(), count), -0.0);
  for (std::size_t index = 0; index < terms.size(); ++index) {
    terms[index] = std::exchange(sums[index / count], sums[index / count] + terms[index]);
  }
  return sums;
}

std::vector<double> scan_sets_by_doubling(std::vector<double>& terms) {
  std::vector<double> sums;
  terms.resize(round_up(terms.size(), 32U));
  for (auto set = terms.begin(); set != terms.end(); set += 32) {
    for (int distance = 1; distance < 32; distance *= 2) {
      for (int index = 31; index >= distance; --index) {
        set[index] += set[index - distance];
      }
    }
    sums.push_back(set[31]);
    std::shift_right(set, set + 32, 1);
    set[0] = -0.0;
  }
  return sums;
}

std::vector<double> scan_sets_in_pairs(std::vector<double>& terms) {
  const std::vector<double> given = terms;
  std::vector<double> sums(ceil_div(terms.size(), 32U));
  for (int index = 0; index < std::ssize(terms); ++index) {
    terms[index] = add_in_pairs({given.begin() + index / 32 * 32, given.begin() + index}, 32);
    sums[index / 32] = terms[index] + given[index];
  }
  return sums;
}

/// The order of scan/tiles.hpp, level by level.
template <class Result, class T>
std::vector<Result> sums_in_fixed_order(const std::vector<T>& values, bool exclusive) {
  constexpr std::size_t run_size = 16 / sizeof(Result);
  std::vector<double> items(values.begin(), values.end());
  std::vector<double> runs = scan_sets_in_order(items, run_size);
  std::vector<double> rows = scan_sets_by_doubling(runs);
  std::vector<double> parts = scan_sets_in_order(rows, 8);
  std::vector<double> tiles = scan_sets_in_order(parts, 8);
  std::vector<double> groups = scan_sets_in_pairs(tiles);
  std::vector<double> spans = scan_sets_in_pairs(groups);
  scan_sets_in_order(spans, SIZE_MAX);

  std::vector<Result> results(values.size());
  double sum = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (const std::size_t run = index / run_size; index % run_size == 0) {
      const std::size_t tile = run / 2048;
      const double before_tile =
          (exclusive ? 0.0 : -0.0) + spans[tile / 1024] + groups[tile / 32] + tiles[tile];
      sum = (before_tile + parts[run / 256]) + (rows[run / 32] + runs[run]);
    }
    results[index] = static_cast<Result>(exclusive ? sum : sum + values[index]);
    sum += values[index];
  }
  return results;
}

template <class Result, class T>
std::vector<Result> reference(const std::vector<T>& values, const ScanOptions& options) {
  if constexpr (std::is_floating_point_v<T>) {
    if (options.operation == Operation::sum) {
      return sums_in_fixed_order<Result>(values, options.exclusive);
    }
  }
  return serial_scan<Result>(values, options);
}

class ScanTest : public BackendTest {
 protected:
  template <class Result, class T>
  std::vector<Result> scanned(const std::vector<T>& values, const ScanOptions& options = {},
                              int input_offset = 0, int output_offset = 0) {
    Placed input(executor(), values, input_offset);
    Placed output(executor(), std::vector<Result>(values.size(), 99), output_offset);
    scan(executor(), input.view(), output.view(), options);
    return output.download();
  }

  template <class Result, class T>
  void check_every_kind(const std::vector<T>& values, int input_offset, int output_offset) {
    for (const Operation operation : {Operation::sum, Operation::min, Operation::max}) {
      for (const bool exclusive : {false, true}) {
        const ScanOptions options{.operation = operation, .exclusive = exclusive};
        EXPECT_TRUE(same_bytes(scanned<Result>(values, options, input_offset, output_offset),
                               reference<Result>(values, options)))
            << "operation " << static_cast<int>(operation) << ", exclusive " << exclusive;
      }
    }
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(ScanTest);

TEST_P(ScanTest, AgreesWithTheReferenceAtAnySizeAndAlignment) {
  for_each_number([&]<class T>(T) {
    for (const int size : {0, 1, 5, 129, 1024, 4097, 8191, 8192, 16386, 40003}) {
      // Values that spread out set new records all along.
      auto values = random_numbers<T>(size, size);
      for (int index = 0; index < size; ++index) {
        values[index] /= static_cast<T>(size - index);
      }
      check_every_kind<T>(values, size % 2, size % 3);
      if constexpr (sizeof(T) == 4) {
        check_every_kind<Wide<T>>(values, size % 3, size % 2);
      }
    }
  });
}

TEST_P(ScanTest, WorksInPlace) {
  for_each_number([&]<class T>(T) {
    for (const bool exclusive : {false, true}) {
      const auto values = random_numbers<T>(70001);
      Placed both(executor(), values, exclusive ? 1 : 0);
      scan(executor(), both.view(), both.view(), {.exclusive = exclusive});
      EXPECT_TRUE(same_bytes(both.download(), reference<T>(values, {.exclusive = exclusive})));
    }
  });
}

TEST_P(ScanTest, KeepsItsOrderOverALargeArray) {
#ifdef NDEBUG
  const bool spans = on_gpu() || GetParam().threads > 1;
#else
  const bool spans = false;
#endif
  const auto values = random_numbers<double>((spans ? (emulated() ? 1060 : 2100) : 70) * 4096 + 7);
  EXPECT_TRUE(same_bytes(scanned<double>(values), reference<double>(values, {})));
}

TEST_P(ScanTest, SumsFloatsInDoublePrecision) {
  const std::vector<float> tenths(300000, 0.1F);
  std::vector<float> expected(tenths.size());
  for (std::size_t index = 0; index < tenths.size(); ++index) {
    expected[index] = static_cast<float>(static_cast<double>(index + 1) * 0.1F);
  }
  EXPECT_TRUE(same_bytes(scanned<float>(tenths), expected));
}

TEST_P(ScanTest, TreatsSpecialValuesAsASerialLoopDoes) {
  const auto check = [&]<class T>(T) {
    const T odd_nan =
        -std::bit_cast<T>(std::bit_cast<std::conditional_t<sizeof(T) == 4, int, long>>(infinity<T>) + 5);
    for (const T special : {odd_nan, infinity<T>, T{0}}) {
      std::vector<T> values(20000, -T{0});
      values[300] = special;
      values[9000] = 2;
      values[17000] = -infinity<T>;
      for (const Operation operation : {Operation::sum, Operation::min, Operation::max}) {
        EXPECT_TRUE(same_bytes(scanned<T>(values, {operation}), serial_scan<T>(values, {operation})));
      }
    }
    EXPECT_TRUE(same_bytes<T>(scanned<T, T>({-0.0, 1}, {.exclusive = true}), {0.0, 0.0}));
  };
  check(float{});
  check(double{});
}

TEST_P(ScanTest, RefusesViewsThatDoNotFit) {
  Buffer<float> buffer(executor(), 10);
  const View<float> all = buffer.view();
  EXPECT_EQ(refusal([&] { scan(executor(), all.subview(0, 4), all.subview(5, 5)); }),
            "scan: 'values' and 'results' must have the same size, but have 4 and 5 elements");
  const std::string overlap = "scan: 'values' and 'results' overlap, but are not the same array";
  EXPECT_EQ(refusal([&] { scan(executor(), all.subview(0, 5), all.subview(4, 5)); }), overlap);
  EXPECT_EQ(
      refusal([&] { scan(executor(), all.subview(0, 5), View(reinterpret_cast<double*>(all.data()), 5)); }),
      overlap);
  EXPECT_EQ(refusal([&] { scan(executor(), View(all.data(), -1), all); }),
            "scan: 'values' has a negative size");
}

using ScanOnCpuTest = BackendTest;
HEADRACE_TEST_ON_CPU_BACKENDS(ScanOnCpuTest);

TEST_P(ScanOnCpuTest, StopsWhenCancelled) {
  Placed values(executor(), std::vector<float>(400000));
  executor().cancellation().request();
  EXPECT_THROW(scan(executor(), values.view(), values.view()), Cancelled);
}

}  // namespace
}  // namespace headrace::test

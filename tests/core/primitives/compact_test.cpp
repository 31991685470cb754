#include "headrace/core/compact.hpp"

#include <array>

#include "core/primitives/arrays.hpp"
#include "support/backends.hpp"

namespace headrace::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

/// A set flag is any byte but 0.
Bytes random_flags(int size, int percent) {
  std::mt19937 random(size + percent);
  Bytes flags(size);
  for (std::uint8_t& flag : flags) {
    flag = std::cmp_less(random() % 100, percent) ? 1 + random() % 255 : 0;
  }
  return flags;
}

std::vector<std::int64_t> set_indices(const Bytes& flags) {
  std::vector<std::int64_t> indices;
  for (std::int64_t index = 0; index < std::ssize(flags); ++index) {
    if (flags[index] != 0) {
      indices.push_back(index);
    }
  }
  return indices;
}

class CompactTest : public BackendTest {
 protected:
  static constexpr std::uint8_t untouched = 0xee;

  /// The offsets are in bytes. `spare` elements after the kept ones must stay as they were.
  void check(const Bytes& flags, int element_bytes, int offset, int flag_offset, int spare = 0) {
    const auto words = random_numbers<std::uint64_t>(std::ssize(flags) * element_bytes / 8 + 1);
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(words.data());
    const Bytes values(bytes, bytes + flags.size() * element_bytes);
    const std::vector<std::int64_t> indices = set_indices(flags);
    Bytes expected((indices.size() + spare) * element_bytes, untouched);
    Placed kept(executor(), expected, offset);
    for (std::size_t index = 0; index < indices.size(); ++index) {
      std::copy_n(&values[indices[index] * element_bytes], element_bytes, &expected[index * element_bytes]);
    }
    EXPECT_EQ(
        compact_bytes(executor(), bytes_of(Placed(executor(), values, 3 * offset).view()), element_bytes,
                      Placed(executor(), flags, flag_offset).view(), bytes_of(kept.view())),
        std::ssize(indices));
    EXPECT_TRUE(same_bytes(kept.download(), expected))
        << flags.size() << " elements of " << element_bytes << " bytes at offset " << offset;
  }
};
HEADRACE_TEST_ON_ALL_BACKENDS(CompactTest);

TEST_P(CompactTest, KeepsTheFlaggedAtAnySizeAndDensity) {
  for (const int element_bytes : {1, 2, 4, 8, 16}) {
    for (const int size : {0, 1, 31, 64, 65, 8191, 8192, 20003}) {
      for (const int percent : {0, 2, 50, 100}) {
        check(random_flags(size, percent), element_bytes, size % 2 * element_bytes, size % 37, size % 3 * 70);
      }
    }
  }
}

TEST_P(CompactTest, TakesAnyElementSizeAndAlignment) {
  for (const int element_bytes : {2, 3, 4, 6, 8, 12, 16, 24, 48}) {
    for (const int offset : {0, 1, 4}) {
      check(random_flags(9000, 60), element_bytes, offset, 5);
    }
  }
  check(random_flags(300, 50), 5000, 0, 31);
  check(random_flags(9, 70), 300000, 0, 3);
}

TEST_P(CompactTest, FindsFlagsBetweenLongGaps) {
  // On a GPU, enough for its largest tiles, of 32768, and for more than one group of them.
  const int tiles = emulated() ? 70 : (on_gpu() ? 1100 : 20);
  Bytes flags(tiles * 32768);
  for (const int percent : {1, 20, 45, 70, 100}) {
    std::ranges::copy(random_flags(20000, percent), flags.begin() + (tiles - 2) * 327 * percent);
  }
  flags.back() = 0x80;
  check(flags, 1, 1, 1);
}

TEST_P(CompactTest, CountsAndGivesIndices) {
  for (const int size : {0, 1, 63, 8192, 300001}) {
    for (const int percent : {0, 30, 100}) {
      const Bytes flags = random_flags(size, percent);
      const std::vector<std::int64_t> expected = set_indices(flags);
      Placed placed(executor(), flags, size % 19);
      Buffer<std::int64_t> kept(executor(), std::ssize(expected));
      EXPECT_EQ(count_flags(executor(), placed.view()), kept.size());
      EXPECT_EQ(compact_indices(executor(), placed.view(), kept.view()), kept.size());
      EXPECT_TRUE(same_bytes(kept.download(), expected));
    }
  }
}

TEST_P(CompactTest, TakesStructs) {
  using Point = std::array<float, 3>;
  Placed points(executor(), std::vector<Point>{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
  Buffer<Point> kept(executor(), 2);
  EXPECT_EQ(compact(executor(), points.view(), Placed(executor(), Bytes{1, 0, 1}).view(), kept.view()), 2);
  EXPECT_EQ(kept.download(), (std::vector<Point>{{1, 2, 3}, {7, 8, 9}}));
}

TEST_P(CompactTest, WritesNothingPastTooSmallAnOutput) {
  Placed flags(executor(), Bytes(20000, 1));
  Placed values(executor(), std::vector<std::int64_t>(20000, 7));
  for (const int room : {0, 9000, 19999}) {
    Placed kept(executor(), std::vector<std::int64_t>(20000, -1));
    const std::string message =
        "compact: 20000 flags are set, but 'kept' has room for " + std::to_string(room) + " elements";
    const View<std::int64_t> front = kept.view().subview(0, room);
    EXPECT_EQ(refusal([&] { compact(executor(), values.view(), flags.view(), front); }), message);
    EXPECT_EQ(refusal([&] { compact_indices(executor(), flags.view(), front); }), message);
    const auto after = kept.download();
    EXPECT_EQ(std::count(after.begin() + room, after.end(), -1), 20000 - room);
  }
}

TEST_P(CompactTest, RefusesViewsThatDoNotFit) {
  Buffer<std::uint8_t> buffer(executor(), 30);
  const auto part = [&](int first, int count) { return buffer.view().subview(first, count); };
  const auto refusal_of = [&](int bytes, auto values, auto flags, auto kept) {
    return refusal([&] { compact_bytes(executor(), bytes_of(values), bytes, flags, bytes_of(kept)); });
  };
  EXPECT_EQ(refusal_of(2, part(0, 10), part(10, 10), part(20, 10)),
            "compact: 'values' and 'flags' must have the same size, but have 5 and 10 elements");
  EXPECT_EQ(refusal_of(1, part(0, 10), part(10, 10), part(0, 10)),
            "compact: 'values' and 'kept' must not overlap");
  EXPECT_EQ(refusal_of(1, part(0, 10), part(10, 10), part(19, 10)),
            "compact: 'flags' and 'kept' must not overlap");
  EXPECT_EQ(refusal_of(0, part(0, 10), part(10, 10), part(20, 10)),
            "compact: an element of 'values' must have at least one byte");
  EXPECT_EQ(refusal_of(2, part(0, 10), part(10, 5), part(20, 9)),
            "compact: 'kept' has 9 bytes, which is no whole number of 2-byte elements");
}

using CompactOnCpuTest = BackendTest;
HEADRACE_TEST_ON_CPU_BACKENDS(CompactOnCpuTest);

TEST_P(CompactOnCpuTest, StopsWhenCancelled) {
  Placed flags(executor(), Bytes(400000));
  executor().cancellation().request();
  EXPECT_THROW(compact_indices(executor(), flags.view(), {}), Cancelled);
}

}  // namespace
}  // namespace headrace::test

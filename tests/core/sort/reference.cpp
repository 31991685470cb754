#include "core/sort/reference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <random>
#include <type_traits>

namespace headrace::test {
namespace {

template <class Key>
using Bits = std::conditional_t<sizeof(Key) == 4, std::uint32_t, std::uint64_t>;

template <class Key>
Key extreme(std::uint64_t random) {
  using Limits = std::numeric_limits<Key>;
  constexpr Bits<Key> all = ~Bits<Key>{0};
  const auto infinity = std::bit_cast<Bits<Key>>(Limits::infinity());
  const std::array<Bits<Key>, 7> patterns{0,
                                          1,
                                          all >> 1,
                                          infinity,
                                          infinity + 1,
                                          std::bit_cast<Bits<Key>>(Limits::max()),
                                          std::bit_cast<Bits<Key>>(Limits::quiet_NaN())};
  const Bits<Key> sign = random % 2 == 0 ? 0 : ~(all >> 1);
  return std::bit_cast<Key>(patterns[random / 2 % patterns.size()] ^ sign);
}

template <class Key>
Key make_key(Keys kind, std::int64_t index, std::uint64_t random) {
  const auto of_bits = [](std::uint64_t bits) { return std::bit_cast<Key>(static_cast<Bits<Key>>(bits)); };
  const auto whole = [](std::int64_t number) { return static_cast<Key>(number); };
  constexpr int top = (8 * sizeof(Key)) - 1;
  const std::int64_t small = static_cast<std::int64_t>(random % 201) - 100;
  // With the exponent's highest bit clear, a float is finite.
  const std::uint64_t finite = random & ~(std::uint64_t{1} << (top - 1));
  switch (kind) {
    case Keys::any_bits:
      return of_bits(random);
    case Keys::ordinary:
      return of_bits(finite);
    case Keys::positive:
      return of_bits(finite & ~(std::uint64_t{1} << top));
    case Keys::around_zero:
      return whole(small);
    case Keys::narrow_range:
      return of_bits((std::uint64_t{5} << (top - 2)) + ((random % 3000) << 5) + 7);
    case Keys::extremes:
      return extreme<Key>(random);
    case Keys::with_zeros:
      return small % 2 == 0 ? of_bits(random >> 63 << top) : whole(small);
    case Keys::with_one_nan:
      return small % 9 == 0 ? std::numeric_limits<Key>::quiet_NaN() : whole(small);
    case Keys::clusters:
      return of_bits(((random % 5) << (top - 4)) + (random >> 54));
    case Keys::outliers:
      return index % 1000 == 7 ? of_bits(finite) : of_bits(random >> 44);
    case Keys::equal:
      return whole(-3);
    case Keys::rising:
      return whole(index / 3);
    case Keys::falling:
      return whole(-index - 1);
  }
  return {};
}

template <class Key>
bool numpy_less(Key left, Key right) {
  return left < right || (!std::isnan(left) && std::isnan(right));
}

/// Among keys that NumPy holds equal: -0 before +0, and positive NaNs before negative ones.
template <class Key>
bool bits_less(Key left, Key right) {
  if (std::signbit(left) != std::signbit(right)) {
    return std::isnan(left) ? std::signbit(right) : std::signbit(left);
  }
  const auto one = std::bit_cast<Bits<Key>>(left);
  const auto other = std::bit_cast<Bits<Key>>(right);
  return std::signbit(left) ? other < one : one < other;
}

std::vector<std::int64_t> stable_order(std::int64_t count, Order order, const Offsets& segments,
                                       const std::function<bool(std::int64_t, std::int64_t)>& less) {
  std::vector<std::int64_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  const Offsets offsets = segments.empty() ? Offsets{0, count} : segments;
  for (std::size_t end = 1; end < offsets.size(); ++end) {
    std::stable_sort(indices.begin() + offsets[end - 1], indices.begin() + offsets[end],
                     [&](std::int64_t left, std::int64_t right) {
                       return order == Order::ascending ? less(left, right) : less(right, left);
                     });
  }
  return indices;
}

template <class Key>
std::vector<Key> take(const std::vector<Key>& keys, const std::vector<std::int64_t>& indices) {
  std::vector<Key> taken(indices.size());
  std::ranges::transform(indices, taken.begin(), [&](std::int64_t index) { return keys[index]; });
  return taken;
}

}  // namespace

template <Number Key>
std::vector<Key> make_keys(Keys kind, std::int64_t count) {
  std::mt19937_64 random(count);
  std::vector<Key> keys(count);
  for (std::int64_t index = 0; index < count; ++index) {
    keys[index] = make_key<Key>(kind, index, random());
  }
  return keys;
}

Offsets offsets_of(const std::vector<std::int64_t>& lengths) {
  Offsets offsets(lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
  return offsets;
}

template <Number Key>
Sorted<Key> reference_sort(const std::vector<Key>& keys, Order order, const Offsets& segments) {
  const auto less = [&](std::int64_t left, std::int64_t right) {
    return numpy_less(keys[left], keys[right]);
  };
  Sorted<Key> sorted;
  sorted.indices = stable_order(std::ssize(keys), order, segments, less);
  sorted.stable = take(keys, sorted.indices);
  sorted.alone = sorted.stable;
  if constexpr (std::is_floating_point_v<Key>) {
    const auto strictly = [&](std::int64_t one, std::int64_t other) {
      return less(one, other) || (!less(other, one) && bits_less(keys[one], keys[other]));
    };
    sorted.alone = take(keys, stable_order(std::ssize(keys), order, segments, strictly));
  }
  return sorted;
}

std::vector<std::byte> make_values(std::size_t value_bytes, std::int64_t count,
                                   const std::vector<std::int64_t>& indices) {
  std::vector<std::byte> values(value_bytes * count);
  for (std::int64_t place = 0; place < count; ++place) {
    const std::uint64_t mixed = (indices.empty() ? place : indices[place]) * 0x9e3779b97f4a7c15ULL;
    for (std::size_t byte = 0; byte < value_bytes; ++byte) {
      values[(place * value_bytes) + byte] = static_cast<std::byte>((mixed >> (8 * (byte % 8))) + byte);
    }
  }
  return values;
}

testing::AssertionResult same_bytes(View<const std::byte> found, View<const std::byte> expected,
                                    std::size_t element_bytes) {
  if (std::ranges::equal(found, expected)) {
    return testing::AssertionSuccess();
  }
  const std::size_t same = std::ranges::mismatch(found, expected).in1 - found.begin();
  return testing::AssertionFailure() << "element " << same / element_bytes << " of "
                                     << expected.size() / element_bytes << " differs";
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEADRACE_INSTANTIATE(Key)                          \
  template std::vector<Key> make_keys(Keys, std::int64_t); \
  template Sorted<Key> reference_sort(const std::vector<Key>&, Order, const Offsets&);
// NOLINTEND(bugprone-macro-parentheses)
HEADRACE_FOR_EACH_NUMBER(HEADRACE_INSTANTIATE)

}  // namespace headrace::test

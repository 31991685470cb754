// Inputs for the sorting tests, and the serial reference.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "headrace/core/numbers.hpp"

namespace headrace::test {

using Offsets = std::vector<std::int64_t>;

enum class Keys : std::uint8_t {
  any_bits,  ///< Floats among them have NaNs of both signs.
  ordinary,  ///< Of both signs.
  positive,
  around_zero,
  narrow_range,  ///< Far from zero, with the lowest bits all alike.
  extremes,      ///< The ends of the type's range, both zeros, and several NaNs.
  with_zeros,    ///< Of both signs, but no NaN.
  with_one_nan,
  clusters,  ///< A few far-apart values, each with small differences.
  outliers,
  equal,
  rising,
  falling,
};

inline constexpr std::array all_keys{Keys::any_bits,     Keys::ordinary, Keys::positive,   Keys::around_zero,
                                     Keys::narrow_range, Keys::extremes, Keys::with_zeros, Keys::with_one_nan,
                                     Keys::clusters,     Keys::outliers, Keys::equal,      Keys::rising,
                                     Keys::falling};
inline constexpr std::array both_orders{Order::ascending, Order::descending};

template <Number Key>
std::vector<Key> make_keys(Keys kind, std::int64_t count);

Offsets offsets_of(const std::vector<std::int64_t>& lengths);

template <Number Key>
struct Sorted {
  std::vector<std::int64_t> indices;
  std::vector<Key> stable;
  std::vector<Key> alone;  ///< What `sort` gives: zeros and NaNs are ordered by their bits.
};

template <Number Key>
Sorted<Key> reference_sort(const std::vector<Key>& keys, Order order, const Offsets& segments = {});

/// Values that are a function of an index: of `indices`, or without any, of 0 to `count`.
std::vector<std::byte> make_values(std::size_t value_bytes, std::int64_t count,
                                   const std::vector<std::int64_t>& indices = {});

testing::AssertionResult same_bytes(View<const std::byte> found, View<const std::byte> expected,
                                    std::size_t element_bytes);

template <class T>
testing::AssertionResult same_bytes(const std::vector<T>& found, const std::vector<T>& expected) {
  return same_bytes(bytes_of(view_of(found)), bytes_of(view_of(expected)), sizeof(T));
}

/// Calls `body(Key{})` for every Number.
template <class Body>
void for_each_number(const Body& body) {
  body(std::int32_t{});
  body(std::uint32_t{});
  body(std::int64_t{});
  body(std::uint64_t{});
  body(float{});
  body(double{});
}

}  // namespace headrace::test

// Numbers as unsigned words that compare in NumPy's order, on both devices.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "headrace/core/numbers.hpp"
#include "headrace/core/view.hpp"

namespace headrace::primitives {

/// The unsigned integer of a number's size.
template <Number T>
using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <Number T>
inline constexpr Word<T> sign_bit = Word<T>{1} << ((8 * sizeof(T)) - 1);

template <Number T>
inline constexpr Word<T> all_bits = ~Word<T>{0};

/// Without its sign, a NaN's bits are greater than these.
template <Number T>
inline constexpr Word<T> infinity_bits =
    static_cast<Word<T>>(sizeof(T) == 4 ? 0x7f800000ULL : 0x7ffULL << 52);

/// std::bit_cast, which kernels cannot call.
template <class To, class From>
  requires(sizeof(To) == sizeof(From))
HEADRACE_HOST_DEVICE inline To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

/// A word that is lower for a number that comes earlier in ascending order. All NaNs give the greatest word
/// and both zeros the same one, so a floating-point number cannot be had back from its word.
template <Number T>
HEADRACE_HOST_DEVICE inline Word<T> ordered(T value) {
  const auto bits = same_bits<Word<T>>(value);
  if constexpr (std::is_floating_point_v<T>) {
    const Word<T> magnitude = bits & ~sign_bit<T>;
    const Word<T> word = bits == magnitude ? sign_bit<T> + magnitude : sign_bit<T> - magnitude;
    return magnitude > infinity_bits<T> ? all_bits<T> : word;
  } else {
    return std::is_signed_v<T> ? bits ^ sign_bit<T> : bits;
  }
}

/// A word that is lower for a number that comes earlier in `order`.
template <Number T>
HEADRACE_HOST_DEVICE inline Word<T> ordered(T value, Order order) {
  return ordered(value) ^ (order == Order::descending ? all_bits<T> : Word<T>{0});
}

}  // namespace headrace::primitives

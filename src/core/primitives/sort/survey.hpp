// What a pass over the keys finds out for a radix sort: which bits it may skip, and whether there is a NaN or
// a -0.
#pragma once

#include <algorithm>
#include <bit>
#include <type_traits>

#include "core/primitives/sort/coding.hpp"

namespace headrace::sorting {

/// The bits that a radix sort looks at. They are counted in a key's word, not in the key itself.
struct Bits {
  int begin = 0;
  int end = 0;

  int passes() const { return (end - begin + 7) / 8; }
};

/// Every field only grows, from zero.
template <class Word>
struct Survey {
  /// The type that atomics take.
  using Field = std::conditional_t<sizeof(Word) == 4, unsigned, unsigned long long>;

  Field greatest;
  Field least_inverted;
  Field ones;  ///< The bits that are 1 in some word.
  Field zeros;
  Field nan_ones;  ///< The bits that are 1 in some NaN.
  Field nan_zeros;
  Field negative_zero;

  /// What has to be assumed of keys that nobody looked at.
  static HEADRACE_HOST_DEVICE Survey worst(bool floating) {
    const Field all = ~Field{0};
    const Field odd = floating ? all : 0;
    return {all, all, all, all, odd, odd, odd};
  }

  HEADRACE_HOST_DEVICE Word least() const { return ~least_inverted; }
  HEADRACE_HOST_DEVICE Word varying() const { return ones & zeros; }
  bool has_nan() const { return nan_ones != 0; }
  bool has_negative_nan() const { return (nan_ones & Coding<Word>::sign) != 0; }
  bool has_unlike_nans() const { return (nan_ones & nan_zeros) != 0; }
  bool has_negative_zero() const { return negative_zero != 0; }

  /// From the lowest bit in which words differ to the highest one of `span`.
  Bits bits_within(Word span) const {
    const int end = std::bit_width(span);
    return {.begin = std::min(end, std::countr_zero(varying())), .end = end};
  }

  /// The bits to sort by once the least word has been taken from all.
  Bits bits_above_least() const { return bits_within(greatest - least()); }
};

}  // namespace headrace::sorting

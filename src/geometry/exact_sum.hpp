// A sum of products of doubles without rounding, overflow or underflow.
//
// A double is an integer times a power of two, and so is a product of three. As in Kulisch's long
// accumulator, the products are added as integers. Taken from the lowest power up, only a window of 192 bits
// need be kept: of the bits that fall below it, it is enough to know whether any was set.
#pragma once

#include <bit>
#include <cassert>
#include <cmath>
#include <cstdint>

#include "headrace/core/view.hpp"

namespace headrace::geometry {

/// An integer times 2^`exponent`, plus some fraction of that power if `inexact`.
struct ExactNumber {
  using Wide = __uint128_t;

  std::int64_t high = 0;  ///< With `low`, in two's complement.
  Wide low = 0;
  int exponent = 0;
  bool inexact = false;

  HEADRACE_HOST_DEVICE int sign() const {
    if (high < 0) {
      return -1;
    }
    return high != 0 || low != 0 || inexact ? 1 : 0;
  }

  /// Off by at most 2^-156 of the largest product, before it is rounded.
  long double value() const {
    const bool negative = high < 0;
    const long double upper = negative ? ~high : high;
    const long double size =
        std::ldexp(upper, 128) + (negative ? 1.0L + static_cast<long double>(~low) : low);
    return std::ldexp(negative ? -size : size, exponent);
  }

  HEADRACE_HOST_DEVICE void raise_exponent(int to) {
    constexpr int window = 192;
    constexpr int most_at_once = 63;
    for (int left = to - exponent < window ? to - exponent : window; left > 0; left -= most_at_once) {
      const int bits = left < most_at_once ? left : most_at_once;
      inexact = inexact || low << (128 - bits) != 0;
      low = low >> bits | static_cast<Wide>(high) << (128 - bits);
      high >>= bits;
    }
    exponent = to;
  }

  /// Adds or subtracts the product of three integers below 2^53.
  HEADRACE_HOST_DEVICE void add(const std::uint64_t* factors, bool negative) {
    const Wide pair = static_cast<Wide>(factors[0]) * factors[1];
    const Wide lower = static_cast<Wide>(static_cast<std::uint64_t>(pair)) * factors[2];
    const Wide upper = (pair >> 64) * factors[2] + (lower >> 64);
    const Wide product_low = upper << 64 | static_cast<std::uint64_t>(lower);
    const auto product_high = static_cast<std::int64_t>(upper >> 64);
    if (negative) {
      high -= product_high + (low < product_low ? 1 : 0);
      low -= product_low;
    } else {
      low += product_low;
      high += product_high + (low < product_low ? 1 : 0);
    }
  }
};

template <int most_products>
class ExactSum {
 public:
  /// The factors must be finite.
  HEADRACE_HOST_DEVICE void add(double first, double second, double third = 1) {
    if (first == 0 || second == 0 || third == 0) {
      return;
    }
    assert(count_ < most_products);
    Product& product = products_[count_];
    product.exponent = 0;
    product.negative = false;
    take(product, 0, first);
    take(product, 1, second);
    take(product, 2, third);
    int place = count_;
    for (; place > 0 && products_[order_[place - 1]].exponent > product.exponent; --place) {
      order_[place] = order_[place - 1];
    }
    order_[place] = static_cast<std::uint8_t>(count_++);
  }

  HEADRACE_HOST_DEVICE ExactNumber total() const {
    ExactNumber sum{.exponent = count_ > 0 ? products_[order_[0]].exponent : 0};
    for (int place = 0; place < count_; ++place) {
      const Product& product = products_[order_[place]];
      sum.raise_exponent(product.exponent);
      sum.add(product.factors, product.negative);
    }
    return sum;
  }

 private:
  struct Product {
    std::uint64_t factors[3];
    int exponent;
    bool negative;
  };

  HEADRACE_HOST_DEVICE static void take(Product& product, int index, double factor) {
    constexpr std::uint64_t leading_one = std::uint64_t{1} << 52;
    const auto bits = std::bit_cast<std::uint64_t>(factor);
    const auto biased = static_cast<int>(bits >> 52 & 0x7ff);
    product.factors[index] = (bits & (leading_one - 1)) | (biased > 0 ? leading_one : 0);
    product.exponent += (biased > 0 ? biased : 1) - 1075;
    product.negative = product.negative != (factor < 0);
  }

  Product products_[most_products];
  std::uint8_t order_[most_products];  ///< By rising exponent.
  int count_ = 0;
};

}  // namespace headrace::geometry

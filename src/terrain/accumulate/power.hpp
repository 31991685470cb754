#pragma once

#include <bit>
#include <cstdint>

#include "headrace/core/view.hpp"

namespace headrace::terrain {

/// For a base from 0 to 1 and an exponent that is not negative, within 1e-12 of it. Unlike `pow` it has only
/// the basic operations, and so the same bits on every device. The polynomials are Taylor's, grouped so that
/// few steps wait for one another.
HEADRACE_HOST_DEVICE inline double fraction_to_the(double base, double exponent) {
  constexpr double ln2 = 0.6931471805599453;
  constexpr std::int64_t bits_of_root_half = 0x3FE6A09E667F3BCD;
  constexpr int fraction_bits = 52;

  const auto bits = std::bit_cast<std::int64_t>(base);
  const std::int64_t twos = (bits - bits_of_root_half) >> fraction_bits;
  const auto near_one = std::bit_cast<double>(bits - (twos << fraction_bits));
  const double t = (near_one - 1) / (near_one + 1);
  const double t2 = t * t;
  const double t4 = t2 * t2;
  const double series = (1 + t2 * (1.0 / 3)) + t4 * (1.0 / 5 + t2 * (1.0 / 7)) +
                        t4 * t4 * ((1.0 / 9 + t2 * (1.0 / 11)) + t4 * (1.0 / 13 + t2 * (1.0 / 15)));
  const double wanted = exponent * (static_cast<double>(twos) + t * series * (2 / ln2));
  const double logarithm = wanted > -1000 ? wanted : -1000;

  const auto whole = static_cast<std::int32_t>(logarithm - 0.5);
  const double x = (logarithm - whole) * ln2;
  const double x2 = x * x;
  const double x4 = x2 * x2;
  const double low = (1 + x) + x2 * (1.0 / 2 + x * (1.0 / 6));
  const double middle = (1.0 / 24 + x * (1.0 / 120)) + x2 * (1.0 / 720 + x * (1.0 / 5040));
  const double high = (1.0 / 40320 + x * (1.0 / 362880)) + x2 * (1.0 / 3628800);
  return (low + x4 * (middle + x4 * high)) *
         std::bit_cast<double>(std::int64_t{whole + 1023} << fraction_bits);
}

}  // namespace headrace::terrain

#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "headrace/kernel/fields.hpp"
#include "headrace/kernel/hash.hpp"

namespace headrace::phylo {

/// SplitMix64: a counter and a hash. The distributions are ours, because the standard library's differ from
/// one implementation to the next.
class Random {
 public:
  Random() = default;
  Random(std::uint64_t seed, std::uint64_t stream)
      : counter_(kernel::mix_bits(kernel::mix_bits(seed + stride) + stream * stride)) {}

  std::uint64_t bits() { return kernel::mix_bits(counter_ += stride); }

  /// Between 0 and 1, and never either.
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }

  bool coin() { return bits() >> 63 != 0; }
  int below(int count) { return static_cast<int>(uniform() * count); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// A step of variance about 1 that is seldom small, and so wastes fewer moves than a uniform one: the
  /// Bactrian kernel of Yang and Rodríguez (2013), with triangles for humps.
  double step() {
    const double first = uniform();
    const double size = 0.95 + 0.765 * (first - uniform());
    return coin() ? size : -size;
  }

  /// With a scale of 1. Marsaglia and Tsang (2000).
  double gamma(double shape) {
    const double shrink = shape < 1 ? std::pow(uniform(), 1 / shape) : 1;
    const double mode = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    while (true) {
      const double deviate = normal();
      const double root = 1 + deviate / std::sqrt(9 * mode);
      const double cube = root * root * root;
      if (root > 0 && std::log(uniform()) < deviate * deviate / 2 + mode * (1 - cube + std::log(cube))) {
        return shrink * mode * cube;
      }
    }
  }

 private:
  static constexpr std::uint64_t stride = 0x9e3779b97f4a7c15U;
  std::uint64_t counter_ = 0;

 public:
  HEADRACE_FIELDS(counter_)
};

}  // namespace headrace::phylo

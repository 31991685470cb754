#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "headrace/kernel/hash.hpp"
#include "headrace/particles/vector.hpp"

namespace headrace::particles {

/// Numbers that depend on nothing but a path from the seed, such as a step and then an atom. Each stream is
/// SplitMix64's.
class Random {
 public:
  Random() = default;
  HEADRACE_HOST_DEVICE explicit Random(std::uint64_t seed) : state_(kernel::mix_bits(seed)) {}

  HEADRACE_HOST_DEVICE Random branch(std::int64_t number) const {
    return Random(state_ + golden * (static_cast<std::uint64_t>(number) + 1));
  }

  /// Above 0 and below 1.
  HEADRACE_HOST_DEVICE double uniform() { return (static_cast<double>(next() >> 12) + 0.5) * 0x1p-52; }

  /// By Box and Muller's transform, in single precision. It reaches to 6.7 standard deviations.
  HEADRACE_HOST_DEVICE Vector normals() {
    const Polar one = polar();
    const Polar other = polar();
#ifdef __CUDA_ARCH__
    return {one.radius * __cosf(one.angle), one.radius * __sinf(one.angle),
            other.radius * __cosf(other.angle)};
#else
    return {one.radius * std::cos(one.angle), one.radius * std::sin(one.angle),
            other.radius * std::cos(other.angle)};
#endif
  }

  /// The sum of the squares of so many normal numbers, by Marsaglia and Tsang's method.
  double chi_squared(double degrees) {
    if (degrees < 2) {
      return degrees < 1 ? 0 : std::pow(normals().x, 2);
    }
    const double mode = degrees / 2 - 1.0 / 3;
    while (true) {
      const double normal = normals().x;
      const double cube = std::pow(1 + normal / std::sqrt(9 * mode), 3);
      if (cube > 0 && std::log(uniform()) < normal * normal / 2 + mode * (1 - cube + std::log(cube))) {
        return 2 * mode * cube;
      }
    }
  }

 private:
  static constexpr std::uint64_t golden = 0x9e3779b97f4a7c15U;

  struct Polar {
    float radius;
    float angle;
  };

  HEADRACE_HOST_DEVICE std::uint64_t next() { return kernel::mix_bits(state_ += golden); }

  HEADRACE_HOST_DEVICE Polar polar() {
    const std::uint64_t bits = next();
    const float share = (static_cast<float>(static_cast<std::uint32_t>(bits)) + 0.5F) * 0x1p-32F;
    return {std::sqrt(-2 * std::log(share)), static_cast<float>(static_cast<std::int32_t>(bits >> 32)) *
                                                 (std::numbers::pi_v<float> * 0x1p-31F)};
  }

  std::uint64_t state_ = 0;
};

}  // namespace headrace::particles

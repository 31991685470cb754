#pragma once

#include <cstdint>

#include "headrace/kernel/hash.hpp"

namespace headrace::mining {

/// SplitMix64, which unlike the standard distributions is the same everywhere.
class Draws {
 public:
  explicit Draws(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(kernel::mix_bits(kernel::mix_bits(seed) + stream)) {}

  /// From 0 to below 1.
  double share() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  std::int64_t below(std::int64_t count) {
    return static_cast<std::int64_t>(next() % static_cast<std::uint64_t>(count));
  }

 private:
  std::uint64_t next() { return kernel::mix_bits(state_ += 0x9e3779b97f4a7c15U); }

  std::uint64_t state_;
};

}  // namespace headrace::mining

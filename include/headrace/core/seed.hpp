// Seeds of random numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <random>

namespace headrace {

/// A new one has 32 bits: few enough digits to type.
inline std::uint64_t seed_or_new(std::optional<std::uint64_t> given) {
  return given ? *given : std::random_device()();
}

}  // namespace headrace

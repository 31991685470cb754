// Sorting networks, which order a few elements without a branch.
#pragma once

#include <array>
#include <cstdint>

namespace headrace::kernel::quick {

inline constexpr int largest_network = 32;

/// Each step puts the lesser of two elements at the lower index.
struct Network {
  struct Step {
    std::uint8_t low;
    std::uint8_t high;
  };

  std::array<Step, 191> steps{};
  int size = 0;
};

/// Batcher's odd-even merge sort, without the steps that reach past the last element.
constexpr Network make_network(int elements) {
  Network network;
  for (int run = 1; run < elements; run *= 2) {
    for (int distance = run; distance > 0; distance /= 2) {
      for (int low = distance % run; low + distance < elements; ++low) {
        const int high = low + distance;
        if ((low - distance % run) / distance % 2 == 0 && low / (2 * run) == high / (2 * run)) {
          network.steps[network.size++] = {static_cast<std::uint8_t>(low), static_cast<std::uint8_t>(high)};
        }
      }
    }
  }
  return network;
}

}  // namespace headrace::kernel::quick

// Benchmarks of sort, sort_pairs and argsort.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "harness/benchmark.hpp"
#include "headrace/kernel/hash.hpp"

namespace headrace::bench {

std::vector<Benchmark> sort_benchmarks();

// In builds with CUDA.
void gpu_sort_arrays(Trial& trial);
void gpu_sort_sizes(Trial& trial);
void gpu_sort_segments(Trial& trial);

/// Integers are uniform over their type, and floats bell-shaped around zero.
template <class Key>
HEADRACE_HOST_DEVICE Key random_key(std::int64_t index) {
  const auto draw = [index](int number) { return kernel::mix_bits((4 * index) + number + 1); };
  if constexpr (std::is_floating_point_v<Key>) {
    double sum = 0;
    for (int number = 0; number < 4; ++number) {
      sum += static_cast<double>(static_cast<std::int64_t>(draw(number)));
    }
    return static_cast<Key>(sum * 0x1p-63);
  } else {
    return static_cast<Key>(draw(0));
  }
}

/// Cuts `keys` into segments whose lengths are `length_of(random bits)`.
template <class LengthOf>
std::vector<std::int64_t> make_offsets(std::int64_t keys, LengthOf length_of) {
  std::vector<std::int64_t> offsets{0};
  while (offsets.back() < keys) {
    const std::int64_t end = offsets.back() + length_of(kernel::mix_bits(offsets.size()));
    offsets.push_back(end < keys ? end : keys);
  }
  return offsets;
}

}  // namespace headrace::bench

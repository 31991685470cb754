// The six distributions of Helman, Bader and JáJá, "A Randomized Parallel Sorting Algorithm with an
// Experimental Study" (1998), by which GPU quicksorts have been judged since Cederman and Tsigas (2008).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "headrace/core/view.hpp"
#include "headrace/kernel/hash.hpp"

namespace headrace::bench {

enum class Distribution : std::uint8_t { uniform, gaussian, zero, sorted, bucket, staggered };

inline constexpr std::array all_distributions{Distribution::uniform, Distribution::gaussian,
                                              Distribution::zero,    Distribution::sorted,
                                              Distribution::bucket,  Distribution::staggered};

inline std::string_view name_of(Distribution distribution) {
  constexpr std::array names{"uniform", "Gaussian", "zero", "sorted", "bucket", "staggered"};
  return names.at(static_cast<std::size_t>(distribution));
}

/// A key over the whole range of an unsigned type. `size` is at least 2^14.
template <class Key>
HEADRACE_HOST_DEVICE Key key_at(Distribution distribution, std::int64_t index, std::int64_t size) {
  constexpr int part_bits = 7;
  constexpr std::int64_t parts = 1 << part_bits;
  const auto random = [index](int draw) { return static_cast<Key>(kernel::mix_bits(4 * index + draw + 1)); };
  const auto in_part = [&](std::int64_t part) {
    return static_cast<Key>(part) << (8 * sizeof(Key) - part_bits) | random(0) >> part_bits;
  };
  const std::int64_t block = index * parts / size;
  switch (distribution) {
    case Distribution::uniform:
      return random(0);
    case Distribution::gaussian:
      return random(0) / 4 + random(1) / 4 + random(2) / 4 + random(3) / 4;
    case Distribution::zero:
      return 0;
    case Distribution::sorted: {
      const Key step = ~Key{0} / static_cast<Key>(size);
      return static_cast<Key>(index) * step + random(0) % step;
    }
    case Distribution::bucket:
      // Each block goes through the parts of the range in order.
      return in_part(index * parts * parts / size % parts);
    case Distribution::staggered:
      // The first half of the blocks have the odd parts, and the others the even.
      return in_part(block < parts / 2 ? 2 * block + 1 : 2 * block - parts);
  }
  return 0;
}

}  // namespace headrace::bench

#pragma once

#include <cstdint>

namespace headrace::sorting {

/// The sizes at which a GPU changes its method, as measured on Hopper. Tests lower them.
struct Tuning {
  /// A whole array up to this size is merged, which takes few launches and no waiting.
  std::int64_t longest_merged_array = std::int64_t{1} << 21;
  /// A longer segment fills the GPU well enough to be sorted as an array of its own.
  std::int64_t longest_merged_segment = std::int64_t{1} << 22;
  /// With fewer bytes of keys and values, waiting for a survey costs more than it can save.
  std::int64_t least_surveyed_bytes = std::int64_t{48} << 20;
  /// Keys alone that differ over more bits are sorted sooner by the quicksort than by radix.
  int most_radix_bits = 48;
  /// Up to here, sizes and indices take 32 bits.
  std::int64_t most_narrow_keys = (std::int64_t{1} << 32) - (1 << 20);
};

}  // namespace headrace::sorting

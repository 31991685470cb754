#pragma once

#include <cstdint>

namespace headrace::sorting {

/// The sizes at which a GPU changes its method, as measured on an H100. Tests lower them.
struct Tuning {
  /// A whole array up to this size is merged: there are fewer launches than in a radix sort.
  std::int64_t longest_merged_array = std::int64_t{1} << 18;
  /// A longer segment fills the GPU well enough to get a radix sort of its own.
  std::int64_t longest_merged_segment = std::int64_t{1} << 22;
  /// Below this, waiting for a survey of the keys costs more than it can save.
  std::int64_t least_surveyed = std::int64_t{1} << 22;
  /// Up to here, indices travel with their keys in 32 bits.
  std::int64_t most_narrow_indices = std::int64_t{1} << 32;
};

}  // namespace headrace::sorting

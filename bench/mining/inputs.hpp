// Made-up tables and baskets.
#pragma once

#include "headrace/core/buffer.hpp"
#include "headrace/mining/itemsets.hpp"

namespace headrace::bench {

/// Row `i` is centre `i % centres` plus noise of this deviation. The centres have the deviation 1, and are
/// the same for every seed.
struct Mixture {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t centres = 1;
  float noise = 1;
  std::uint64_t seed = 1;
};
Buffer<float> draw(CpuExecutor& cpu, const Mixture& mixture);

/// After IBM's T10I4: about 10 of 1,000 items, from 2,000 patterns of about 4, of which a quarter is left
/// out.
mining::Baskets draw_baskets(std::int64_t count);

}  // namespace headrace::bench

#include "mining/inputs.hpp"

#include <algorithm>
#include <string>

#include "headrace/kernel/hash.hpp"

namespace headrace::bench {
namespace {

/// Nearly normal: the sum of four uniform deviates.
float deviate(std::uint64_t stream, std::uint64_t place) {
  const std::uint64_t bits = kernel::mix_bits(place + (stream << 40));
  const std::uint64_t sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
  return (static_cast<float>(static_cast<int>(sum)) - 131070) / 37837;
}

}  // namespace

Buffer<float> draw(CpuExecutor& cpu, const Mixture& mixture) {
  const std::int64_t columns = mixture.columns;
  Buffer<float> values(cpu, mixture.rows * columns);
  cpu.parallel_for(mixture.rows, 256, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      const std::int64_t centre = row % mixture.centres * columns;
      for (std::int64_t column = 0; column < columns; ++column) {
        values.data()[row * columns + column] =
            deviate(0, centre + column) + mixture.noise * deviate(mixture.seed, row * columns + column);
      }
    }
  });
  return values;
}

mining::Baskets draw_baskets(std::int64_t count) {
  std::uint64_t drawn = 0;
  const auto below = [&](std::uint64_t bound) { return static_cast<int>(kernel::mix_bits(++drawn) % bound); };
  std::vector<std::vector<mining::Item>> patterns(2000);
  for (std::vector<mining::Item>& pattern : patterns) {
    pattern.resize(2 + below(3) + below(4));
    std::ranges::generate(pattern, [&] { return below(1000); });
  }
  mining::Baskets baskets;
  baskets.names.resize(1000);
  std::ranges::generate(baskets.names, [item = 0]() mutable { return std::to_string(item++); });
  baskets.items.reserve(11 * count);
  std::vector<mining::Item> basket;
  while (baskets.size() < count) {
    basket.clear();
    for (const std::size_t size = 3 + below(7) + below(7); basket.size() < size;) {
      std::ranges::copy_if(patterns[below(1 + below(2000))], std::back_inserter(basket),
                           [&](int /*item*/) { return below(4) > 0; });
    }
    std::ranges::sort(basket);
    baskets.add({basket.begin(), std::ranges::unique(basket).begin()});
  }
  return baskets;
}

}  // namespace headrace::bench

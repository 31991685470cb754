// The GPU's filter with seeds. A block keeps the bits of presence in shared memory, and strides over the
// text. A thread tests the keys of 32 neighbouring places, and then looks up the few that are present.
#pragma once

#include <cstdint>

#include "headrace/kernel/cuda.cuh"
#include "seq/match/approximate/seeds.hpp"
#include "seq/match/approximate/verify.hpp"

namespace headrace::seq::match::approximate {

inline constexpr int seed_threads = 1024;
inline constexpr int places_per_thread = 2 * cell_bytes;

struct SeedJob {
  const std::uint8_t* text = nullptr;
  SeedLookup lookup;
  std::int32_t start = 0;  ///< On a cell's border.
  /// Of presence. With less room than all need, a key's oldest letters are ignored.
  std::uint32_t shared_words = 0;
};

__device__ __forceinline__ std::uint32_t key_of_cell(const std::uint8_t* cell) {
  const uint4 bytes = __ldg(reinterpret_cast<const uint4*>(cell));
  return pack_codes(bytes.x) << 24 | pack_codes(bytes.y) << 16 | pack_codes(bytes.z) << 8 |
         pack_codes(bytes.w);
}

/// The key at a place of the two cells, from those at the ends of the cell before and of each of them.
__device__ __forceinline__ std::uint32_t key_at(const uint3& keys, int index) {
  const bool second = index >= cell_bytes;
  return __funnelshift_r(second ? keys.z : keys.y, second ? keys.y : keys.x,
                         2 * (places_per_thread - 1 - index));
}

__device__ __forceinline__ void load_presence(const SeedJob& job) {
  const auto* const all = reinterpret_cast<const uint4*>(job.lookup.presence.data());
  const std::uint32_t kept = job.shared_words / 4;
  for (std::uint32_t index = threadIdx.x; index < kept; index += seed_threads) {
    uint4 folded = __ldg(all + index);
    for (std::uint32_t other = index + kept; other < presence_words / 4; other += kept) {
      const uint4 more = __ldg(all + other);
      folded = make_uint4(folded.x | more.x, folded.y | more.y, folded.z | more.z, folded.w | more.w);
    }
    kernel::shared_memory<uint4>()[index] = folded;
  }
  __syncthreads();
}

static __global__ void __launch_bounds__(seed_threads) filter_by_seeds(SeedJob job, Marks marks) {
  load_presence(job);
  const std::uint32_t offsets = (job.shared_words - 1) * 4;
  const std::int64_t thread = std::int64_t{blockIdx.x} * seed_threads + threadIdx.x;
  const std::int64_t stride = std::int64_t{gridDim.x} * seed_threads * places_per_thread;
  for (std::int64_t place = job.start + thread * places_per_thread; place < marks.last; place += stride) {
    const std::uint8_t* const cell = job.text + place;
    const uint3 keys =
        make_uint3(key_of_cell(cell - cell_bytes), key_of_cell(cell), key_of_cell(cell + cell_bytes));
    std::uint32_t present = 0;
#pragma unroll
    for (int index = 0; index < places_per_thread; ++index) {
      const std::uint32_t key = key_at(keys, index);
      const std::uint32_t word = *kernel::shared_memory<std::uint32_t>(key >> 3 & offsets);
      present = __funnelshift_r(present, __funnelshift_r(word, word, key), 1);
    }
    for (; present != 0; present &= present - 1) {
      const int index = lowest_bit(present);
      mark_seeds(job.lookup, marks, key_at(keys, index), place + index);
    }
  }
}

}  // namespace headrace::seq::match::approximate

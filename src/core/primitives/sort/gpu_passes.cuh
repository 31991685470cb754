// Single passes over an array at the speed of the memory, for which a thread needs many loads in flight.
#pragma once

#include <cstdint>

#include "core/primitives/sort/job.hpp"
#include "headrace/kernel/cuda.cuh"

namespace headrace::sorting {

inline constexpr int pass_threads = 256;
inline constexpr int pass_loads = 8;
inline constexpr int pass_tile = pass_threads * pass_loads;

template <class T, class Visit>
__global__ void __launch_bounds__(pass_threads) visit_kernel(View<const T> values, Visit visit) {
  const std::int64_t first = (std::int64_t{blockIdx.x} * pass_tile) + threadIdx.x;
  T loaded[pass_loads];
#pragma unroll
  for (int load = 0; load < pass_loads; ++load) {
    const std::int64_t index = first + (load * pass_threads);
    loaded[load] = index < values.size() ? values[index] : T{};
  }
#pragma unroll
  for (int load = 0; load < pass_loads; ++load) {
    if (const std::int64_t index = first + (load * pass_threads); index < values.size()) {
      visit(index, loaded[load]);
    }
  }
}

/// Calls `visit(index, values[index])` for every index. It may overwrite that value.
template <class T, class Visit>
void visit_all(GpuExecutor& gpu, View<const T> values, const Visit& visit) {
  kernel::launch(gpu, visit_kernel<T, Visit>,
                 {.blocks = ceil_div(values.size(), pass_tile), .threads = pass_threads}, values, visit);
}

/// Writes the keys' words, counted from `least`.
template <class Word>
void encode_all(GpuExecutor& gpu, Coding<Word> coding, Word least, View<const Word> keys, View<Word> words) {
  visit_all(gpu, keys,
            [=] __device__(std::int64_t index, Word key) { words[index] = coding.encode(key) - least; });
}

template <class Word>
void decode_all(GpuExecutor& gpu, Coding<Word> coding, Word least, View<const Word> words, View<Word> keys) {
  visit_all(gpu, words,
            [=] __device__(std::int64_t index, Word word) { keys[index] = coding.decode(word + least); });
}

}  // namespace headrace::sorting

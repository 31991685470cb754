// One pass over the keys, which tells a radix sort which bits it may skip and whether there is a NaN or a -0.
// Resident blocks stride over tiles, and each thread keeps a Survey of its own until the end. A thread that
// finds integers to need all their digits stops, so that full-range integers are hardly read at all.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "core/primitives/sort/job.hpp"
#include "headrace/kernel/cuda.cuh"

namespace headrace::sorting {

/// Every field only grows, from zero.
template <class Word>
struct Survey {
  /// The type that atomics take.
  using Field = std::conditional_t<sizeof(Word) == 4, unsigned, unsigned long long>;

  Field greatest;
  Field least_inverted;
  Field ones;  ///< The bits that are 1 in some word.
  Field zeros;
  Field nan_ones;  ///< The bits that are 1 in some NaN.
  Field nan_zeros;
  Field negative_zero;

  /// What has to be assumed of keys that nobody looked at.
  static __host__ __device__ Survey worst(bool floating) {
    const Field all = ~Field{0};
    const Field odd = floating ? all : 0;
    return {all, all, all, all, odd, odd, odd};
  }

  __host__ __device__ Word least() const { return ~least_inverted; }
  __host__ __device__ Word varying() const { return ones & zeros; }
  bool has_nan() const { return nan_ones != 0; }
  bool has_negative_nan() const { return (nan_ones & Coding<Word>::sign) != 0; }
  bool has_unlike_nans() const { return (nan_ones & nan_zeros) != 0; }
  bool has_negative_zero() const { return negative_zero != 0; }

  template <bool floating>
  __device__ void add(const Coding<Word>& coding, Word key) {
    const Field word = coding.encode(key);
    greatest = max(greatest, word);
    least_inverted = max(least_inverted, ~word);
    ones |= word;
    zeros |= ~word;
    if (floating && Coding<Word>::is_nan(key)) {
      nan_ones |= key;
      nan_zeros |= ~key;
    }
    if (floating && key == Coding<Word>::sign) {
      negative_zero = 1;
    }
  }

  __device__ bool needs_all_digits() const {
    return greatest >= least() && (greatest - least()) >> (word_bits<Word> - 8) != 0 && (varying() & 1) != 0;
  }
};

/// Combines a field over the warp, and leaves memory alone unless that tells it something new.
template <bool by_maximum, class Field>
__device__ void publish(Field* total, Field own) {
  for (int distance = kernel::warp_size / 2; distance > 0; distance /= 2) {
    const Field other = __shfl_xor_sync(kernel::all_lanes, own, distance);
    own = by_maximum ? max(own, other) : own | other;
  }
  if (threadIdx.x % kernel::warp_size != 0 || own == 0) {
    return;
  }
  const Field known = __ldcg(total);
  if (by_maximum && own > known) {
    atomicMax(total, own);
  } else if (!by_maximum && (own | known) != known) {
    atomicOr(total, own);
  }
}

inline constexpr int survey_threads = 256;
template <class Word>
inline constexpr int survey_loads = 64 / sizeof(Word);

template <class Word, bool floating>
__global__ void __launch_bounds__(survey_threads)
    survey_kernel(Coding<Word> coding, View<const Word> keys, Survey<Word>* total) {
  constexpr int loads = survey_loads<Word>;
  constexpr std::int64_t tile = loads * survey_threads;
  Survey<Word> own{};
  std::int64_t first = (blockIdx.x * tile) + threadIdx.x;
  for (; first + tile - survey_threads < keys.size(); first += gridDim.x * tile) {
    Word loaded[loads];
#pragma unroll
    for (int load = 0; load < loads; ++load) {
      loaded[load] = keys[first + (load * survey_threads)];
    }
#pragma unroll
    for (int load = 0; load < loads; ++load) {
      own.template add<floating>(coding, loaded[load]);
    }
    if (!floating && own.needs_all_digits()) {
      own = Survey<Word>::worst(floating);
      first = keys.size();
    }
  }
  for (; first < keys.size(); first += survey_threads) {
    own.template add<floating>(coding, keys[first]);
  }
  publish<true>(&total->greatest, own.greatest);
  publish<true>(&total->least_inverted, own.least_inverted);
  publish<false>(&total->ones, own.ones);
  publish<false>(&total->zeros, own.zeros);
  if (floating) {
    publish<false>(&total->nan_ones, own.nan_ones);
    publish<false>(&total->nan_zeros, own.nan_zeros);
    publish<false>(&total->negative_zero, own.negative_zero);
  }
}

/// Waits for the GPU.
template <class Word>
Survey<Word> take_survey(GpuExecutor& gpu, const Coding<Word>& coding, View<const Word> keys) {
  auto* const look = coding.floating() ? survey_kernel<Word, true> : survey_kernel<Word, false>;
  const std::int64_t blocks =
      std::min<std::int64_t>(ceil_div(keys.size(), survey_loads<Word> * survey_threads),
                             kernel::resident_blocks(gpu, look, survey_threads));
  Buffer<Survey<Word>> total(gpu, 1);
  total.fill_bytes(0);
  kernel::launch(gpu, look, {.blocks = blocks, .threads = survey_threads}, coding, keys, total.data());
  return total.download().front();
}

}  // namespace headrace::sorting

// The survey's kernel. Resident blocks stride over tiles, and each thread keeps a Survey of its own until the
// end. A thread that has seen too many bits differ gives up, so that full-range keys are hardly read at all.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/primitives/sort/survey.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/kernel/cuda.cuh"

namespace headrace::sorting {

template <bool floating, class Word>
__device__ __forceinline__ void note(Survey<Word>& survey, const Coding<Word>& coding, Word key) {
  const typename Survey<Word>::Field word = coding.encode(key);
  survey.greatest = max(survey.greatest, word);
  survey.least_inverted = max(survey.least_inverted, ~word);
  survey.ones |= word;
  survey.zeros |= ~word;
  if (floating && Coding<Word>::is_nan(key)) {
    survey.nan_ones |= key;
    survey.nan_zeros |= ~key;
  }
  if (floating && key == Coding<Word>::sign) {
    survey.negative_zero = 1;
  }
}

/// Whether `bits_above_least` has more than `bits` bits.
template <class Word>
__device__ bool spans_more_than(const Survey<Word>& survey, int bits) {
  const Word lowest_varying = survey.varying() & (Word{0} - survey.varying());
  return bits < word_bits<Word> && lowest_varying != 0 &&
         (survey.greatest - survey.least()) >> bits >= lowest_varying;
}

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
    survey_kernel(Coding<Word> coding, View<const Word> keys, int most_bits, Survey<Word>* total) {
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
      note<floating>(own, coding, loaded[load]);
    }
    if (spans_more_than(own, most_bits)) {
      own = Survey<Word>::worst(floating);
      first = keys.size();
    }
  }
  for (; first < keys.size(); first += survey_threads) {
    note<floating>(own, coding, keys[first]);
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

/// Waits for the GPU. It may give the worst survey for keys that differ over more than `most_bits` bits.
template <class Word>
Survey<Word> take_survey(GpuExecutor& gpu, const Coding<Word>& coding, View<const Word> keys, int most_bits) {
  auto* const look = coding.floating() ? survey_kernel<Word, true> : survey_kernel<Word, false>;
  const std::int64_t blocks =
      std::min<std::int64_t>(ceil_div(keys.size(), survey_loads<Word> * survey_threads),
                             kernel::resident_blocks(gpu, look, survey_threads));
  Buffer<Survey<Word>> total(gpu, 1);
  total.fill_bytes(0);
  kernel::launch(gpu, look, {.blocks = blocks, .threads = survey_threads}, coding, keys, most_bits,
                 total.data());
  return total.download().front();
}

}  // namespace headrace::sorting

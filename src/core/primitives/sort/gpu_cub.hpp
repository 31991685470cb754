// CUB's radix sort, which is slow to compile, so that only its ascending order is used.
#pragma once

#include "core/primitives/sort/job.hpp"
#include "core/primitives/sort/survey.hpp"

namespace headrace::sorting {

/// CUB is faster on 32-bit keys if sizes have 32 bits too. Past that, it is compiled for unsigned ones alone.
template <class Word>
bool cub_takes_signed_keys(const Job<Word>& job, const Tuning& tuning) {
  return sizeof(Word) == 8 || job.size() <= tuning.most_narrow_keys;
}

/// Sorts the job's keys and values, whatever its coding, in CUB's ascending order of `Key`. It is stable, -0
/// equals +0, and a NaN lies beyond the infinity of its sign.
template <class Key>
void cub_sort(GpuExecutor& gpu, const Job<primitives::Word<Key>>& job, Bits bits, const Tuning& tuning);

}  // namespace headrace::sorting

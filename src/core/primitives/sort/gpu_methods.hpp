// The GPU's ways to sort. Each takes a job with at least one key.
#pragma once

#include <cstdint>
#include <vector>

#include "core/primitives/sort/job.hpp"
#include "core/primitives/sort/survey.hpp"

namespace headrace::sorting {

struct Segment {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// For fewer than 2^30 keys.
template <class Word>
void merge_sort(GpuExecutor& gpu, const Job<Word>& job);

/// Checks the offsets, sorts the segments of up to `longest` keys, and returns the others. The job may be
/// empty.
template <class Word>
std::vector<Segment> merge_sort_segments(GpuExecutor& gpu, const Job<Word>& job,
                                         View<const std::int64_t> offsets, std::int64_t longest);

template <class Word>
void radix_sort(GpuExecutor& gpu, const Job<Word>& job, const Survey<Word>& survey, const Tuning& tuning);

/// For keys alone.
template <class Word>
void quick_sort(GpuExecutor& gpu, const Job<Word>& job);

}  // namespace headrace::sorting

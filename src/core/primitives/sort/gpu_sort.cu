// Which method sorts what on a GPU.
#include "core/primitives/sort/gpu_methods.hpp"
#include "core/primitives/sort/gpu_survey.cuh"

namespace headrace::sorting {
namespace {

/// The survey stops once its outcome can no longer change the method.
template <class Word>
Survey<Word> survey_of(GpuExecutor& gpu, const Job<Word>& job, bool may_be_quick, const Tuning& tuning) {
  const std::int64_t bytes_each = sizeof(Word) + (job.indices.empty() ? job.value_bytes : 4);
  if (job.size() * bytes_each < tuning.least_surveyed_bytes) {
    return Survey<Word>::worst(job.coding.floating());
  }
  // Floats can skip being encoded, or being sorted by index, only if all have been seen to allow it.
  const bool needs_all =
      job.coding.floating() && (!job.values.empty() || (job.keys_alone() && !job.coding.descending()));
  const int most_bits = needs_all ? word_bits<Word> : word_bits<Word> - 8;
  return take_survey(gpu, job.coding, job.keys, may_be_quick ? tuning.most_radix_bits : most_bits);
}

template <class Word>
void sort_long_array(GpuExecutor& gpu, const Job<Word>& job, SortAlgorithm algorithm, const Tuning& tuning) {
  const bool may_be_quick =
      algorithm == SortAlgorithm::automatic && job.keys_alone() && word_bits<Word> > tuning.most_radix_bits;
  const Survey<Word> survey = survey_of(gpu, job, may_be_quick, tuning);
  const Bits bits = survey.bits_above_least();
  if (may_be_quick && bits.end - bits.begin > tuning.most_radix_bits) {
    quick_sort(gpu, job);
  } else {
    radix_sort(gpu, job, survey, tuning);
  }
}

}  // namespace

template <class Word>
void run(GpuExecutor& gpu, const Job<Word>& job, const SortOptions& options, const Tuning& tuning) {
  if (!options.segments.empty()) {
    for (const Segment& left :
         merge_sort_segments(gpu, job, options.segments, tuning.longest_merged_segment)) {
      gpu.cancellation().throw_if_requested();
      sort_long_array(gpu, job.part(left.first, left.count), options.algorithm, tuning);
    }
    return;
  }
  if (job.size() == 0) {
    return;
  }
  if (options.algorithm == SortAlgorithm::quick) {
    quick_sort(gpu, job);
  } else if (options.algorithm == SortAlgorithm::automatic && job.size() <= tuning.longest_merged_array) {
    merge_sort(gpu, job);
  } else {
    sort_long_array(gpu, job, options.algorithm, tuning);
  }
}

template void run(GpuExecutor&, const Job<std::uint32_t>&, const SortOptions&, const Tuning&);
template void run(GpuExecutor&, const Job<std::uint64_t>&, const SortOptions&, const Tuning&);

}  // namespace headrace::sorting

// Which method sorts what on a GPU.
#include "core/primitives/sort/gpu_methods.hpp"

namespace headrace::sorting {

template <class Word>
void run(GpuExecutor& gpu, const Job<Word>& job, const SortOptions& options, const Tuning& tuning) {
  if (!options.segments.empty()) {
    for (const Segment& left :
         merge_sort_segments(gpu, job, options.segments, tuning.longest_merged_segment)) {
      gpu.cancellation().throw_if_requested();
      radix_sort(gpu, job.part(left.first, left.count), tuning);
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
    radix_sort(gpu, job, tuning);
  }
}

template void run(GpuExecutor&, const Job<std::uint32_t>&, const SortOptions&, const Tuning&);
template void run(GpuExecutor&, const Job<std::uint64_t>&, const SortOptions&, const Tuning&);

}  // namespace headrace::sorting

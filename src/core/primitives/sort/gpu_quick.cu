// The quicksort, compiled once for each width of word.
#include "core/primitives/sort/gpu_methods.hpp"
#include "core/primitives/sort/gpu_passes.cuh"
#include "headrace/kernel/quicksort.hpp"

namespace headrace::sorting {
namespace {

struct Lower {
  template <class Word>
  __device__ bool operator()(Word left, Word right) const {
    return left < right;
  }
};

}  // namespace

template <class Word>
void quick_sort(GpuExecutor& gpu, const Job<Word>& job) {
  if (job.coding.changes_nothing()) {
    kernel::quicksort(gpu, job.keys, job.sorted_keys, Lower{});
    return;
  }
  encode_all<Word>(gpu, job.coding, 0, job.keys, job.sorted_keys);
  kernel::quicksort(gpu, job.sorted_keys, Lower{});
  decode_all<Word>(gpu, job.coding, 0, job.sorted_keys, job.sorted_keys);
}

template void quick_sort(GpuExecutor&, const Job<std::uint32_t>&);
template void quick_sort(GpuExecutor&, const Job<std::uint64_t>&);

}  // namespace headrace::sorting

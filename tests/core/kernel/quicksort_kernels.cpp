#include "core/kernel/quicksort_kernels.hpp"

#include <functional>

#include "headrace/kernel/atomic.hpp"
#include "headrace/kernel/quicksort.hpp"

namespace headrace::test {
namespace {

template <class T>
void sort_by_key(kernel::ThisExecutor& executor, View<T> records) {
  kernel::quicksort(executor, records,
                    [] HEADRACE_KERNEL(const T& one, const T& other) { return one.key < other.key; });
}

struct AdversaryLess {
  Adversary* adversary;

  HEADRACE_HOST_DEVICE bool operator()(std::uint32_t one, std::uint32_t other) const {
    std::uint32_t* const values = adversary->values;
    // With all values fixed it is an ordinary comparator, and safe on any number of threads.
    if (adversary->comparisons >= 0) {
      ++adversary->comparisons;
      if (values[one] == Adversary::unfixed && values[other] == Adversary::unfixed) {
        values[one == adversary->likely_pivot ? one : other] = adversary->fixed++;
      }
      if (values[one] == Adversary::unfixed || values[other] == Adversary::unfixed) {
        adversary->likely_pivot = values[one] == Adversary::unfixed ? one : other;
      }
    }
    return values[one] < values[other];
  }
};

#ifdef HEADRACE_COMPILING_FOR_GPU

struct TinySizes {
  static constexpr int greatest_depth = 5;
  static constexpr int tile_threads = 32;
  static constexpr int tile_items = 4;
  static constexpr int count_blocks = 1;
  static constexpr int scatter_blocks = 1;
  static constexpr int leaf_threads = 32;
  static constexpr int leaf_items = 3;
};

void sort_indices(GpuExecutor& gpu, View<std::uint32_t> indices, AdversaryLess less, int levels) {
  kernel::quick::GpuSorter<TinySizes, std::uint32_t, AdversaryLess>(gpu, indices, less).sort(indices, levels);
}

#else

void sort_indices(CpuExecutor& cpu, View<std::uint32_t> indices, AdversaryLess less, int /*levels*/) {
  kernel::quicksort(cpu, indices, less);
}

#endif

}  // namespace

template <class DeviceExecutor>
void Quicksorts<DeviceExecutor>::sort(DeviceExecutor& executor, View<const std::uint32_t> values,
                                      View<std::uint32_t> sorted) {
  kernel::quicksort(executor, values, sorted, std::less<>());
}

template <class DeviceExecutor>
void Quicksorts<DeviceExecutor>::sort(DeviceExecutor& executor, View<Record<3>> records) {
  sort_by_key(executor, records);
}

template <class DeviceExecutor>
void Quicksorts<DeviceExecutor>::sort(DeviceExecutor& executor, View<Record<16>> records) {
  sort_by_key(executor, records);
}

template <class DeviceExecutor>
void Quicksorts<DeviceExecutor>::sort(DeviceExecutor& executor, View<std::uint32_t> indices,
                                      Adversary* adversary, int levels) {
  sort_indices(executor, indices, {adversary}, levels);
}

template <class DeviceExecutor>
void Quicksorts<DeviceExecutor>::scatter_triples(DeviceExecutor& executor, View<std::uint32_t> keys) {
  kernel::for_each(executor, keys.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    const std::int64_t third = keys.size() / 3;
    keys[index] = static_cast<std::uint32_t>(index % third * 2654435761 % third);
  });
}

template <class DeviceExecutor>
std::int64_t Quicksorts<DeviceExecutor>::count_misplaced(DeviceExecutor& executor,
                                                         View<const std::uint32_t> keys) {
  Buffer<std::int64_t> misplaced(executor, 1);
  misplaced.fill_bytes(0);
  kernel::for_each(executor, keys.size(), [=, total = misplaced.data()] HEADRACE_KERNEL(std::int64_t index) {
    if (keys[index] != index / 3) {
      kernel::atomic_add(*total, 1);
    }
  });
  return misplaced.download().front();
}

template struct Quicksorts<kernel::ThisExecutor>;

}  // namespace headrace::test

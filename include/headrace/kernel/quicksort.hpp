// Sorting any type in any order. Like all of headrace/kernel, this is not a stable interface.
//
// In a file of portable kernels:
//
//     void sort_by_x(kernel::ThisExecutor& executor, View<Point> points) {
//       kernel::quicksort(executor, points, [] HEADRACE_KERNEL(const Point& one, const Point& other) {
//         return one.x < other.x;
//       });
//     }
//
// It is a quicksort with hundreds of pivots a level, as in Sanders and Winkel, "Super Scalar Sample Sort"
// (2004), so that two levels serve some hundred million elements. Whatever is still unsorted after too many
// levels goes to a method whose worst case is n log n.
#pragma once

#include <concepts>
#include <string>
#include <type_traits>

#include "headrace/core/error.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/numbers.hpp"
#include "headrace/core/view.hpp"
#include "headrace/kernel/portable.hpp"
#include "headrace/kernel/quicksort/cpu.hpp"
#ifdef HEADRACE_COMPILING_FOR_GPU
#include "headrace/kernel/quicksort/gpu.cuh"
#endif

namespace headrace::kernel {

/// Writes the values to `sorted`, which may be the same memory but may not otherwise overlap them.
///
/// `less` must be a strict weak order, which `<` on floats is not if there is a NaN. Values of which neither
/// is less come in any order, and on a GPU not in the same order each time. It takes memory for a copy of the
/// values and two bytes each. On a GPU the last step may still run when it returns.
template <std::derived_from<Executor> DeviceExecutor, class T, class Less>
void quicksort(DeviceExecutor& executor, InputView<T> values, View<T> sorted, const Less& less) {
  static_assert(std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>);
  static_assert(sizeof(T) <= 64, "sort the indices of elements as large as these");
  if (sorted.size() != values.size()) {
    throw InputError("quicksort has " + std::to_string(values.size()) + " values and room for " +
                     std::to_string(sorted.size()));
  }
  quick::sort(executor, values, sorted, less);
}

template <std::derived_from<Executor> DeviceExecutor, class T, class Less>
void quicksort(DeviceExecutor& executor, View<T> values, const Less& less) {
  quicksort(executor, values, values, less);
}

}  // namespace headrace::kernel

// Instances of the quicksort, for its tests.
#pragma once

#include <cstdint>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"

namespace headrace::test {

/// Ordered by its key alone. The copies of its index show whether it moves whole.
template <int words>
struct Record {
  std::uint32_t key;
  std::uint32_t index[words - 1];
};

/// McIlroy's adversary (1999). It fixes the values of elements only as they are compared, and so that pivots
/// turn out to be the least. It works on one thread alone.
struct Adversary {
  static constexpr std::uint32_t unfixed = ~0U;

  std::uint32_t* values = nullptr;
  std::uint32_t fixed = 0;
  std::uint32_t likely_pivot = 0;
  std::int64_t comparisons = 0;  ///< -1 if the values are given.
};

/// A file of portable kernels instantiates it for one kind of executor.
template <class DeviceExecutor>
struct Quicksorts {
  static void sort(DeviceExecutor& executor, View<const std::uint32_t> values, View<std::uint32_t> sorted);
  static void sort(DeviceExecutor& executor, View<Record<3>> records);
  static void sort(DeviceExecutor& executor, View<Record<16>> records);
  /// On a GPU with tiny tiles and leaves, so that few elements take many levels, and with at most `levels`.
  static void sort(DeviceExecutor& executor, View<std::uint32_t> indices, Adversary* adversary, int levels);

  /// Fills the keys with each number below a third of their count thrice, in a scattered order. That third
  /// must have no factor in common with 2654435761, a prime.
  static void scatter_triples(DeviceExecutor& executor, View<std::uint32_t> keys);
  /// How many keys are not a third of their index.
  static std::int64_t count_misplaced(DeviceExecutor& executor, View<const std::uint32_t> keys);
};

template <class DeviceExecutor>
Quicksorts<DeviceExecutor> quicksorts_on(DeviceExecutor& /*executor*/) {
  return {};
}

}  // namespace headrace::test

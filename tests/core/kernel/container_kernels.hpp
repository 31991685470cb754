// Portable kernels that use the atomics and the containers, for their tests.
#pragma once

#include <cstdint>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"
#include "headrace/kernel/hash_map.hpp"
#include "headrace/kernel/vector.hpp"
#include "headrace/kernel/work_queue.hpp"

namespace headrace::test {

template <class T>
struct Tally {
  T sum;
  T least;
  T greatest;
  T last;          ///< The value that was exchanged in last.
  T replaced_sum;  ///< Of all that were exchanged out.
};

/// Neighbours of vertex v are at [offsets[v], offsets[v + 1]).
struct Graph {
  View<const std::int32_t> offsets;
  View<const std::int32_t> neighbours;
};

using Counts = kernel::HashMap<std::int64_t, std::int64_t>;

/// A file of portable kernels instantiates it for one kind of executor.
template <class DeviceExecutor>
struct ContainerKernels {
  /// Each takes the values from `first` to `first + count - 1` into the tally.
  static void tally(DeviceExecutor& executor, Tally<std::int32_t>* tally, int first, int count);
  static void tally(DeviceExecutor& executor, Tally<std::uint64_t>* tally, int first, int count);
  static void tally(DeviceExecutor& executor, Tally<double>* tally, int first, int count);

  /// Appends the multiples of `factor` below `end`.
  static void push_multiples(DeviceExecutor& executor, std::int64_t end, int factor,
                             kernel::Appender<std::int32_t> out);
  /// Appends a run of n % 4 times n for each n below `end`.
  static void extend_runs(DeviceExecutor& executor, std::int64_t end, kernel::Appender<std::int32_t> out);
  /// Appends `count` bytes of 1, sixteen at a time.
  static void append_ones(DeviceExecutor& executor, std::int64_t count, kernel::Appender<std::uint8_t> out);
  static std::int64_t count_ones(DeviceExecutor& executor, View<const std::uint8_t> bytes);

  /// A breadth-first search from the queue's vertices. Distances of -1 are unknown. Returns the rounds.
  static std::int64_t search(DeviceExecutor& executor, Graph graph, View<std::int32_t> distances,
                             kernel::WorkQueue<std::int32_t>& queue);

  /// Adds 1 to each key's value. Returns how many keys were new.
  static std::int64_t count(DeviceExecutor& executor, View<const std::int64_t> keys, Counts& counts);
  /// -1 for a key that is not there.
  static void look_up(DeviceExecutor& executor, Counts& counts, View<std::int64_t> keys_to_values);
  /// Returns how many keys were erased.
  static std::int64_t erase(DeviceExecutor& executor, View<const std::int64_t> keys, Counts& counts);
  static void rebuild(DeviceExecutor& executor, Counts& counts, std::int64_t capacity);
  /// Maps each key below `end` to its complement. Returns how many entries are then right, both by
  /// `for_each_entry` and by `find`.
  static std::int64_t fill_and_count(DeviceExecutor& executor, std::int64_t end);
};

template <class DeviceExecutor>
ContainerKernels<DeviceExecutor> containers_on(DeviceExecutor& /*executor*/) {
  return {};
}

}  // namespace headrace::test

#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "headrace/core/executor.hpp"
#include "headrace/core/numbers.hpp"
#include "headrace/core/view.hpp"

namespace headrace {

/// How a GPU sorts. All give the same bytes, and the CPU has only one way. `quick` takes keys alone, without
/// segments. Short segments are always merged.
enum class SortAlgorithm : std::uint8_t { automatic, radix, quick };

struct SortOptions {
  Order order = Order::ascending;
  /// Sorts each stretch from one offset to the next on its own. The offsets are in the executor's memory, and
  /// rise from 0 to the number of keys. Without any, all keys are one segment.
  View<const std::int64_t> segments{};
  SortAlgorithm algorithm = SortAlgorithm::automatic;
};

/// `sorted` has the size of `keys`, and may be the same memory. Every key keeps its bits. In ascending order
/// -0 comes before +0, and NaNs come last in an order that their bits decide; descending order is the
/// reverse. For other types and orders, see kernel::quicksort.
template <Number Key>
void sort(Executor& executor, InputView<Key> keys, View<Key> sorted, const SortOptions& options = {});

/// `sort_pairs` for values whose size is known only at run time.
template <Number Key>
void sort_pairs_bytes(Executor& executor, InputView<Key> keys, View<const std::byte> values,
                      std::size_t value_bytes, View<Key> sorted_keys, View<std::byte> sorted_values,
                      const SortOptions& options = {});

/// Sorts keys, and moves a value with each. Equal keys keep their order. Each output may be its input.
template <Number Key, class Value>
  requires std::is_trivially_copyable_v<Value>
void sort_pairs(Executor& executor, InputView<Key> keys, InputView<Value> values, View<Key> sorted_keys,
                View<Value> sorted_values, const SortOptions& options = {}) {
  sort_pairs_bytes<Key>(executor, keys, bytes_of(values), sizeof(Value), sorted_keys, bytes_of(sorted_values),
                        options);
}

/// The indices that `sort_pairs` would put the keys in the order of. They count from the first key, also in
/// segments.
template <Number Key>
void argsort(Executor& executor, View<const Key> keys, View<std::int64_t> indices,
             const SortOptions& options = {});

template <Number Key>
void argsort(Executor& executor, View<Key> keys, View<std::int64_t> indices,
             const SortOptions& options = {}) {
  argsort(executor, View<const Key>(keys), indices, options);
}

}  // namespace headrace

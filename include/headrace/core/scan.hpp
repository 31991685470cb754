#pragma once

#include "headrace/core/executor.hpp"
#include "headrace/core/numbers.hpp"
#include "headrace/core/view.hpp"

namespace headrace {

struct ScanOptions {
  Operation operation = Operation::sum;
  /// Leaves each value out of its own result, so that the first result is the operation's identity.
  bool exclusive = false;
};

/// Running sums, minima or maxima. `results` has the size of `values`, and may be the same memory.
template <Number T>
void scan(Executor& executor, InputView<T> values, View<T> results, const ScanOptions& options = {});

/// The same from 32-bit values to 64-bit results, such as from counts to offsets.
template <Number T>
  requires(sizeof(T) == 4)
void scan(Executor& executor, View<const T> values, View<Wide<T>> results, const ScanOptions& options = {});

template <Number T>
  requires(sizeof(T) == 4)
void scan(Executor& executor, View<T> values, View<Wide<T>> results, const ScanOptions& options = {}) {
  scan<T>(executor, View<const T>(values), results, options);
}

}  // namespace headrace

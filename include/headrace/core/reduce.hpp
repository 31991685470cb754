#pragma once

#include "headrace/core/executor.hpp"
#include "headrace/core/numbers.hpp"
#include "headrace/core/view.hpp"

namespace headrace {

/// The sum, the least or the greatest of the values. It waits for the device.
///
/// A floating-point sum is taken in double precision and in an order that depends on the size alone, so it
/// has the same bits on every run and device. The sum of nothing is 0, and its min or max an InputError.
template <Number T>
Wide<T> reduce(Executor& executor, View<const T> values, Operation operation = Operation::sum);

template <Number T>
Wide<T> reduce(Executor& executor, View<T> values, Operation operation = Operation::sum) {
  return reduce(executor, View<const T>(values), operation);
}

}  // namespace headrace

#pragma once

#include <cstdint>

#include "headrace/core/executor.hpp"
#include "headrace/core/numbers.hpp"
#include "headrace/core/view.hpp"

namespace headrace {

/// The first k values that a stable sort would give, and their indices: by default the greatest, from the top
/// down. k is the size of `best` and of `indices`, from 0 to that of `values`.
template <Number T>
void top_k(Executor& executor, InputView<T> values, View<T> best, View<std::int64_t> indices,
           Order order = Order::descending);

}  // namespace headrace

#include "headrace/core/reduce.hpp"

#include "core/primitives/checks.hpp"
#include "core/primitives/reduce/tiles.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace {
namespace primitives {
namespace {

template <class Value, class Op>
ResultOf<Op> reduce_with(Executor& executor, View<const Value> values, Op op) {
  using Result = ResultOf<Op>;
  Buffer<Result> results(executor, ceil_div(values.size(), ReduceTile<Value>::size));
  kernel::dispatch(executor, [&](auto& device) { reduce_tiles(device, values, op, results.view()); });
  return results.size() == 1 ? results.download().front() : reduce_with<Result>(executor, results.view(), op);
}

}  // namespace
}  // namespace primitives

template <Number T>
Wide<T> reduce(Executor& executor, View<const T> values, Operation operation) {
  using namespace primitives;
  require_whole_elements("reduce", {"values", values});
  if (operation == Operation::sum) {
    return values.empty() ? 0 : reduce_with(executor, values, Sum<Wide<T>>{});
  }
  if (values.empty()) {
    throw InputError(operation == Operation::min ? "reduce: an empty array has no minimum"
                                                 : "reduce: an empty array has no maximum");
  }
  return reduce_with(executor, values, Extreme<T>(operation));
}

#define HEADRACE_INSTANTIATE(T) template Wide<T> reduce(Executor&, View<const T>, Operation);
HEADRACE_FOR_EACH_NUMBER(HEADRACE_INSTANTIATE)

}  // namespace headrace

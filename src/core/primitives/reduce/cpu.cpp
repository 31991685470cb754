// A thread takes whole tiles. The columns are independent, so the compiler vectorises the loops over them for
// each of Highway's targets, and the width of a vector has no bearing on the result.
#include <algorithm>
#include <tuple>

#include "core/primitives/reduce/tiles.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/primitives/reduce/cpu.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::primitives::HWY_NAMESPACE {
namespace {

template <class Value, class Op>
ResultOf<Op> reduce_tile(View<const Value> tile, Op op) {
  constexpr int width = ReduceTile<Value>::columns;
  // Several rows a round save loads and stores of the columns.
  constexpr int rows_at_once = 4;
  HWY_ALIGN StateOf<Op> columns[width];
  std::fill_n(columns, width, op.identity());
  const Value* row = tile.begin();
  for (; tile.end() - row >= rows_at_once * width; row += rows_at_once * width) {
    for (int column = 0; column < width; ++column) {
      StateOf<Op> state = columns[column];
      for (int step = 0; step < rows_at_once; ++step) {
        state = op.combine(state, op.enter(row[step * width + column]));
      }
      columns[column] = state;
    }
  }
  while (row != tile.end()) {
    const auto count = static_cast<int>(std::min<std::ptrdiff_t>(width, tile.end() - row));
    for (int column = 0; column < count; ++column) {
      columns[column] = op.combine(columns[column], op.enter(row[column]));
    }
    row += count;
  }
  return op.leave(fold_pairs<width>(op, columns));
}

auto reducers() {
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEADRACE_REDUCERS(T) &reduce_tile<T, Sum<Wide<T>>>, &reduce_tile<T, Extreme<T>>,
  // NOLINTEND(bugprone-macro-parentheses)
  return std::tuple{HEADRACE_FOR_EACH_NUMBER(HEADRACE_REDUCERS)};
}

}  // namespace
}  // namespace headrace::primitives::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::primitives {

HWY_EXPORT(reducers);

template <class Value, class Op>
void reduce_tiles(CpuExecutor& cpu, View<const Value> values, Op op, View<ResultOf<Op>> results) {
  constexpr std::int64_t tile_size = ReduceTile<Value>::size;
  constexpr std::int64_t tiles_at_least = 2;
  const auto reduce = std::get<ResultOf<Op> (*)(View<const Value>, Op)>(HWY_DYNAMIC_DISPATCH(reducers)());
  cpu.parallel_for(results.size(), tiles_at_least, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t tile = begin; tile < end; ++tile) {
      cpu.cancellation().throw_if_requested();
      const std::int64_t first = tile * tile_size;
      results[tile] = reduce(values.subview(first, std::min(tile_size, values.size() - first)), op);
    }
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEADRACE_INSTANTIATE(T)                                                         \
  template void reduce_tiles(CpuExecutor&, View<const T>, Sum<Wide<T>>, View<Wide<T>>); \
  template void reduce_tiles(CpuExecutor&, View<const T>, Extreme<T>, View<T>);
// NOLINTEND(bugprone-macro-parentheses)
HEADRACE_FOR_EACH_NUMBER(HEADRACE_INSTANTIATE)

}  // namespace headrace::primitives
#endif

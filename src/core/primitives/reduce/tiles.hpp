// The order in which values are reduced, which both devices keep to.
//
// A tile is 32 rows of 4096 bytes. Each column is combined from the top down, and the columns by
// `fold_pairs`. What a last tile lacks counts as the identity. The tiles' results are then reduced by the
// same rule.
#pragma once

#include <cstdint>

#include "core/primitives/operations.hpp"
#include "headrace/core/executor.hpp"

namespace headrace::primitives {

template <class Value>
struct ReduceTile {
  static constexpr int rows = 32;
  static constexpr int columns = 4096 / sizeof(Value);
  static constexpr int size = rows * columns;
};

/// One result for each tile.
template <class Value, class Op>
void reduce_tiles(CpuExecutor& cpu, View<const Value> values, Op op, View<ResultOf<Op>> results);
template <class Value, class Op>
void reduce_tiles(GpuExecutor& gpu, View<const Value> values, Op op, View<ResultOf<Op>> results);

}  // namespace headrace::primitives

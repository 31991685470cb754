// The engine's kernels that only move values.
#pragma once

#include "flow/engine/grid.hpp"
#include "headrace/core/executor.hpp"

namespace headrace::flow {

template <class T>
struct Moves {
  /// Between a box of a field and a dense array of that box.
  void (*pack)(Executor&, const Grid&, const Box&, const T* field, T* dense);
  void (*unpack)(Executor&, const Grid&, const Box&, const T* dense, T* field);
  void (*pick)(Executor&, View<const std::int64_t> indices, const T* field, T* values);
  /// Without values it writes zeros.
  void (*place)(Executor&, View<const std::int64_t> indices, const T* values, T* field);
};

template <class T>
Moves<T> moves(CpuExecutor& cpu);
template <class T>
Moves<T> moves(GpuExecutor& gpu);

}  // namespace headrace::flow

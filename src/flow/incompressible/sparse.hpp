// The kernels for the sides and for the faces in and beside obstacles.
#pragma once

#include <array>
#include <cstdint>

#include "flow/engine/grid.hpp"
#include "headrace/core/executor.hpp"

namespace headrace::flow {

/// For each cell of a layer, `to = factor * from + added`.
template <class T>
struct GhostRule {
  T* to = nullptr;
  const T* from = nullptr;
  T factor = 1;
  T added = 0;
};

/// For four fields on both sides of an axis.
template <class T>
using GhostRules = std::array<GhostRule<T>, 8>;

/// A face beside an obstacle has the wall nearer than its neighbour, which adds to its own weight in the
/// second difference (Luchini and others, 2025). That is taken implicitly. A face within an obstacle has an
/// infinite weight.
template <class T>
struct HeldFace {
  std::int64_t index;  ///< From the first component's field.
  T damping;
  T acceleration;  ///< Of the fluid, which within an obstacle is no force on it.
};

template <class T>
void set_ghosts(CpuExecutor& executor, const Grid& grid, const Box& layer, const GhostRules<T>& rules);
template <class T>
void set_ghosts(GpuExecutor& executor, const Grid& grid, const Box& layer, const GhostRules<T>& rules);

/// Adds to `taken` the velocity that each face loses.
template <class T>
void hold(CpuExecutor& executor, View<const HeldFace<T>> faces, T step, T* velocity, T* taken);
template <class T>
void hold(GpuExecutor& executor, View<const HeldFace<T>> faces, T step, T* velocity, T* taken);

}  // namespace headrace::flow

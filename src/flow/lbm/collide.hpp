#pragma once

#include <array>
#include <tuple>

#include "flow/lbm/lattice.hpp"
#include "headrace/core/executor.hpp"

namespace headrace::flow {

/// In the lattice's units.
template <class T>
struct Collision {
  int dimensions;
  T even_rate;  ///< One over the relaxation time.
  T odd_rate;
  std::array<T, 3> force;
  T smagorinsky;  ///< 18 sqrt(2) times the square of the constant.
  bool has_one_rate;
  /// The first and the last column, if a wall at rest is beside it, or else -1. Links to such a wall would
  /// each touch a line of memory of their own. So in the inner rows there are none, and those populations
  /// stay in the cell's own slots.
  std::array<int, 2> walled_columns;
};

template <class T>
struct CollisionKernels {
  void (*collide)(Executor&, const Populations<T>&, const Collision<T>&, Planes);
  /// These two are for before an even step. The fields are the velocity and then the pressure, and the
  /// factors take them from the lattice's units.
  void (*observe)(Executor&, const Populations<T>&, const Collision<T>&, const std::array<T*, 4>& fields,
                  T speed, T pressure);
  void (*equilibrate)(Executor&, const Populations<T>&, const Collision<T>&, const std::array<T*, 4>& fields,
                      T speed, T pressure);
};

using AllCollisionKernels = std::tuple<CollisionKernels<float>, CollisionKernels<double>>;
AllCollisionKernels collision_kernels(CpuExecutor& cpu);
AllCollisionKernels collision_kernels(GpuExecutor& gpu);

}  // namespace headrace::flow

// Central differences on a staggered grid. A cell has the pressure at its centre, and each component of the
// velocity on its lower face, so the last faces of an axis are in its ghosts.
#pragma once

#include <array>
#include <tuple>

#include "flow/engine/grid.hpp"
#include "headrace/core/executor.hpp"

namespace headrace::flow {

template <class T>
struct Staggered {
  Grid grid;
  std::array<T, 3> per_length;  ///< One over the spacing.
  std::array<T*, 3> velocity;
  T* pressure;  ///< Over the density.
  T* correction;
};

/// One stage of the Runge-Kutta method.
template <class T>
struct Prediction {
  std::array<T*, 3> predicted;
  std::array<T*, 3> rates;  ///< Of advection and diffusion: the last stage's come in, and this one's go out.
  T step_of_new;
  T step_of_old;
  T viscosity;
  std::array<T, 3> acceleration;
};

template <class T>
struct StaggeredKernels {
  void (*predict)(Executor&, const Staggered<T>&, const Prediction<T>&);
  /// Into the correction.
  void (*take_divergence)(Executor&, const Staggered<T>&);
  /// Takes the correction's gradient from the velocity, adds a multiple of it to the pressure, and raises
  /// `most` to the cells that the fluid crosses in a unit of time.
  void (*correct)(Executor&, const Staggered<T>&, Planes, T to_pressure, T* most);
  /// The mean of each cell and its neighbour at an offset, times a factor, plus a number.
  void (*average)(Executor&, const Grid&, const T* from, std::int64_t offset, T factor, T added, T* to);
};

using AllStaggeredKernels = std::tuple<StaggeredKernels<float>, StaggeredKernels<double>>;
AllStaggeredKernels staggered_kernels(CpuExecutor& cpu);
AllStaggeredKernels staggered_kernels(GpuExecutor& gpu);

}  // namespace headrace::flow

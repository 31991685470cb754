// After each collision, the boundaries write what their ghost and solid cells send to the fluid.
#pragma once

#include <array>
#include <cstdint>

#include "flow/lbm/lattice.hpp"
#include "headrace/core/executor.hpp"

namespace headrace::flow {

/// The ghosts of a periodic side, a slip wall or an outlet take their populations from a layer of cells.
template <class T>
struct SideRule {
  Box layer;
  int dimensions;
  std::array<const T*, most_directions> from;
  std::array<T*, most_directions> to;
  /// At an outlet, the pressure is that of a wave which leaves: the outward velocity's excess over its
  /// running mean, times the impedance. The mean is kept as the ghost's population at rest.
  bool is_outlet;
  std::array<T, 3> outward;
  std::array<bool, 3> wraps;  ///< Which axes are periodic.
  T pull;                     ///< The share by which the mean follows in a step.
  /// Where a force acts along the outlet, the density there is hydrostatic: its value at the cell (0, 0, 0),
  /// and its rise along each axis.
  T level;
  std::array<T, 3> rise;
};

/// From a cell toward a wall at half of the way.
struct WallLink {
  std::uint32_t cell;
  std::uint32_t direction;
};

template <class T>
struct MovingLink {
  WallLink link;
  T push;
};

/// Bouzidi's linear interpolation mixes the population that leaves with a second one.
template <class T>
struct CurvedLink {
  WallLink link;
  T share;
  bool from_behind;  ///< The second is that of the cell behind, and else the cell's own opposite.
};

template <class T>
struct Links {
  View<const WallLink> resting;
  View<const MovingLink<T>> moving;
  View<const CurvedLink<T>> curved;
  T* exchanged;  ///< The momentum that each curved link has given its obstacle since the even step.
};

template <class T>
void fill_side(CpuExecutor& executor, const Grid& grid, const SideRule<T>& rule);
template <class T>
void fill_side(GpuExecutor& executor, const Grid& grid, const SideRule<T>& rule);

template <class T>
void bounce(CpuExecutor& executor, const Populations<T>& populations, const Links<T>& links, T ramp);
template <class T>
void bounce(GpuExecutor& executor, const Populations<T>& populations, const Links<T>& links, T ramp);

}  // namespace headrace::flow

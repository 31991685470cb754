// What the kernels of the shallow flows work on. Rows go southward, and so does the second component.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>

#include "flow/engine/grid.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/fields.hpp"

namespace headrace::flow {

inline constexpr double gravity = 9.81;
/// Thinner water has no velocity. It is still there, and counts.
inline constexpr double dry_depth = 1e-6;
/// The rise across a face that is a wall. It is negative if the cell before the face has no data.
inline constexpr double wall_rise = 1e15;

/// It stays on the device, where each step is chosen.
template <class T>
struct Clock {
  double time = 0;  ///< At the end of the step in hand.
  std::int64_t steps = 0;
  double rained = 0;
  /// The fastest waves along each axis: 0 as a step begins, and then those of its result.
  std::array<T, 2> speeds{};

  // Of the step in hand.
  double start = 0;
  T step = 0;
  T rain = 0;
  std::array<T, 2> caps{};  ///< The fastest that water may leave a cell by a face.
  int runs = 0;             ///< 0 if the kernels that follow are to do nothing.
};

/// The deceleration is `mu g + yield / h + viscous u / h^2 + (turbulent / h + manning / h^(4/3)) u^2`.
template <class T>
struct Resistance {
  T mu = 0;
  T yield = 0;
  T viscous = 0;
  T turbulent = 0;
  T manning = 0;
  // SamosAT's, if `kappa` is not 0.
  T rs0 = 0;
  T kappa = 0;
  T roughness = 1;
  T b = 0;

  HEADRACE_FIELDS(mu, yield, viscous, turbulent, manning, rs0, kappa, roughness, b)
};

/// A tile is passed over while it and its eight neighbours are dry.
struct Tiles {
  static constexpr int columns = 112;

  int rows = 0;
  int across = 0;
  int down = 0;
  /// Two sets, for even and odd steps, of whether a tile had any water, and a third of those that count as
  /// wet.
  std::uint8_t* wet = nullptr;

  HEADRACE_HOST_DEVICE int count() const { return across * down; }
  HEADRACE_HOST_DEVICE bool was_wet(int tile, int neighbour, std::int64_t steps) const {
    const int column = tile % across + neighbour % 3 - 1;
    const int row = tile / across + neighbour / 3 - 1;
    return column >= 0 && column < across && row >= 0 && row < down &&
           (wet[(steps + 1) % 2 * count() + row * across + column] |
            wet[2 * count() + row * across + column]) != 0;
  }
  HEADRACE_HOST_DEVICE void mark(int tile, std::int64_t steps, bool is_wet) const {
    wet[steps % 2 * count() + tile] = is_wet ? 1 : 0;
  }
};

/// Heun's method takes the state to the middle, and then the middle and the state to the next state.
template <class T>
struct ShallowStage {
  Grid grid;
  Tiles tiles;
  bool is_second;
  bool is_debris;
  Clock<T>* clock;
  std::array<T, 2> per_length;
  std::array<T*, 3> state;  ///< The depth, measured vertically, and it times the horizontal velocity.
  std::array<T*, 3> middle;
  /// Of the bed, from each cell to the next along each axis. Differences keep their digits on high ground.
  std::array<const T*, 2> rise;
  std::array<const T*, 2> slope;  ///< Of the bed at each cell, for debris.
  Resistance<T> resistance;
  const T* manning;  ///< For each cell in place of that of `resistance`, or null.

  /// What the ground has taken from a flood or given to debris, or null. It is bounded by a rate of
  /// infiltration, or by an erodible depth.
  T* exchanged;
  const T* bounds;  ///< For each cell, or null for `bound`.
  T bound;
  T entrainment;

  T* peak_depth;
  T* peak_speed;
  T* arrival;
  T wet_depth;
};

/// Planes begin at a tile's edge.
template <class T>
using RunStage = void (*)(Executor&, const ShallowStage<T>&, Planes);

std::tuple<RunStage<float>, RunStage<double>> shallow_stages(CpuExecutor& cpu);
std::tuple<RunStage<float>, RunStage<double>> shallow_stages(GpuExecutor& gpu);

}  // namespace headrace::flow

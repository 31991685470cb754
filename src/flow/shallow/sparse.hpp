// The small kernels between the stages: the clock, the open edges, the inflows and the gauges.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "flow/shallow/stage.hpp"

namespace headrace::flow {

/// A TimeSeries on the device.
struct Curve {
  const double* times = nullptr;
  const double* values = nullptr;
  const double* totals = nullptr;  ///< The integral from the first time to each.
  int count = 0;

  /// The last point that is not later, or the first.
  HEADRACE_HOST_DEVICE int point_before(double time) const {
    int low = 0;
    for (int high = count; high - low > 1;) {
      const int middle = (low + high) / 2;
      (times[middle] <= time ? low : high) = middle;
    }
    return low;
  }
  HEADRACE_HOST_DEVICE double at(double time) const {
    const int point = point_before(time);
    return point + 1 == count || time <= times[point]
               ? values[point]
               : values[point] + (values[point + 1] - values[point]) * (time - times[point]) /
                                     (times[point + 1] - times[point]);
  }
  HEADRACE_HOST_DEVICE double total(double time) const {
    const int point = point_before(time);
    return totals[point] + (time - times[point]) * (values[point] + at(time)) / 2;
  }
};

struct StepRule {
  double stop;  ///< A step that would pass it is cut short.
  double end;   ///< One that would pass it is not taken.
  double longest;
  std::array<double, 2> least_speeds;
  Curve rain;
};

/// The fastest wave that is not a blow-up.
inline constexpr double highest_wave_speed = 1e4;

/// A cell beside a free edge or a stage.
struct OpenCell {
  std::int64_t index = 0;
  double bed = 0;
  Curve stage{};  ///< None at a free edge.
  int axis = 0;
  int outward = 0;  ///< 1 or -1, or 0 if it is another rank's.
};

/// An inflow's share for one cell. Those of a cell follow one another.
struct Source {
  std::int64_t index = 0;
  Curve discharge{};
  double share = 1;
  int axis = 0;
  int inward = 0;  ///< 1 or -1 at an edge, where it brings momentum.
};

template <class T>
struct SparseKernels {
  void (*plan_step)(Executor&, const ShallowStage<T>&, const StepRule&);
  /// Sets the ghosts for a stage. For each cell it adds to two sums what enters and what leaves.
  void (*open_edges)(Executor&, const ShallowStage<T>&, View<const OpenCell>, double* passed);
  /// Between the stages.
  void (*add_sources)(Executor&, const ShallowStage<T>&, View<const Source>);
  /// Writes the row `steps - first_step` of a table: the time, and the state at each cell.
  void (*read_gauges)(Executor&, const ShallowStage<T>&, View<const std::int64_t> cells,
                      std::int64_t first_step, double* rows);
  /// Parts of twice the kinetic energy of debris, over its density and a cell's area.
  void (*sum_energy)(Executor&, const ShallowStage<T>&, View<double> parts);
};

template <class T>
SparseKernels<T> sparse_kernels(CpuExecutor& cpu);
template <class T>
SparseKernels<T> sparse_kernels(GpuExecutor& gpu);

}  // namespace headrace::flow

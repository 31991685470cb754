// The steps from a surface to the flow through each cell.
#pragma once

#include <cstdint>
#include <optional>

#include "headrace/core/executor.hpp"
#include "headrace/core/stopwatch.hpp"
#include "headrace/terrain/accumulate.hpp"
#include "terrain/accumulate/metric.hpp"
#include "terrain/lattice.hpp"

namespace headrace::terrain {

template <class T>
struct Network {
  Surface<T> surface;
  View<const RowMetric> rows;
  View<std::uint8_t> receivers;  ///< For each cell, the directions in which its water goes.

  /// To a receiver.
  HEADRACE_HOST_DEVICE double slope(std::int64_t cell, const RowMetric& metric, int direction) const {
    const double own = surface.heights[cell];
    return (own - surface.heights[cell + surface.lattice.offset(direction)]) / metric.distance(direction);
  }
};

/// How long a GPU may go on with work that comes a little at a time.
struct Patience {
  double seconds = infinity<double>;
  Stopwatch stopwatch{};

  bool is_spent(std::int64_t rounds) const {
    constexpr std::int64_t rounds_granted = 4096;
    return rounds > rounds_granted && stopwatch.seconds() > seconds;
  }
};

// Files of portable kernels instantiate these for one kind of executor.

template <class DeviceExecutor, class T>
struct ReceiverSteps {
  /// Gives each cell its lower neighbours, and flags those that have none and are no outlets.
  static void find_lower(DeviceExecutor& device, Network<T> network, View<std::uint8_t> stuck);
  static void keep_steepest(DeviceExecutor& device, Network<T> network);
  // These two need one receiver a cell.
  static void write_codes(DeviceExecutor& device, Network<T> network, DirectionCodes codes,
                          View<std::uint8_t> directions);
  static void label_basins(DeviceExecutor& device, Network<T> network, View<std::int32_t> basins);
};

/// Gives each stuck cell a receiver of its own height, and returns how many have none, being in pits. Nothing
/// if patience runs out. `scratch` has two elements a cell.
template <class DeviceExecutor, class T>
std::optional<std::int64_t> route_flats(DeviceExecutor& device, Network<T> network,
                                        View<const std::uint8_t> stuck, View<std::int32_t> scratch,
                                        const Patience& patience);

/// Writes the accumulation and the streams. The weights are in the executor's memory. Nothing if patience
/// runs out.
template <class DeviceExecutor, class T>
std::optional<FlowReport> let_flow(DeviceExecutor& device, Network<T> network,
                                   const AccumulateOptions& options, const FlowRasters& rasters,
                                   const Patience& patience);

}  // namespace headrace::terrain

#include "headrace/terrain/accumulate.hpp"

#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/error.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "terrain/accumulate/network.hpp"
#include "terrain/checks.hpp"
#include "terrain/fill/surface.hpp"

namespace headrace::terrain {
namespace {

constexpr double cpu_seconds_a_cell = 1.5e-7;

void validate(const Lattice& lattice, const FlowRasters& rasters, const AccumulateOptions& options) {
  check_size(lattice, rasters.accumulation.size(), "accumulations");
  const auto check_if_given = [&](auto array, const char* name) {
    if (!array.empty()) {
      check_size(lattice, array.size(), name);
    }
  };
  check_if_given(rasters.directions, "directions");
  check_if_given(rasters.streams, "streams");
  check_if_given(rasters.basins, "basins");
  check_if_given(options.weights, "weights");
  if (!(options.exponent >= 0 && std::isfinite(options.exponent))) {
    throw InputError(fmt::format("the exponent must be a number from 0 up, not {}", options.exponent));
  }
  if (std::isnan(options.stream_threshold)) {
    throw InputError("the streams' threshold is NaN");
  }
}

/// All that follows the filling, on one device.
template <class T>
struct Routing {
  Context* context;
  Surface<T> surface;  ///< In the executor's memory.
  View<const RowMetric> rows;
  FlowRasters rasters;
  AccumulateOptions options;
  Memory memory;

  template <class DeviceExecutor>
  std::optional<FlowReport> run(DeviceExecutor& device, double patient_seconds) const {
    using Steps = ReceiverSteps<DeviceExecutor, T>;
    const Buffer<RowMetric> metrics(device, rows);
    Buffer<std::uint8_t> receivers(device, surface.heights.size());
    const Network<T> network{surface, metrics.view(), receivers.view()};
    const InputArray<double> weights(*context, device, options.weights, memory);
    OutputArray<double> accumulation(*context, device, rasters.accumulation, memory);
    const Patience patience{patient_seconds};

    context->checkpoint("flats", 0.3);
    const std::optional<std::int64_t> pits = find_receivers(device, network, accumulation.view(), patience);
    if (!pits) {
      return std::nullopt;
    }
    context->checkpoint("accumulate", 0.6);
    if (options.method == FlowMethod::d8) {
      Steps::keep_steepest(device, network);
    }
    OutputArray<std::uint8_t> streams(*context, device, rasters.streams, memory);
    AccumulateOptions on_device = options;
    on_device.weights = weights.view();
    std::optional<FlowReport> report =
        let_flow(device, network, on_device, {.accumulation = accumulation.view(), .streams = streams.view()},
                 patience);
    if (report) {
      report->pits = *pits;
      accumulation.deliver();
      streams.deliver();
      write_directions_and_basins(device, network);
    }
    return report;
  }

  /// The accumulation's memory serves the flats until it is needed.
  template <class DeviceExecutor>
  static std::optional<std::int64_t> find_receivers(DeviceExecutor& device, const Network<T>& network,
                                                    View<double> spare, const Patience& patience) {
    Buffer<std::uint8_t> stuck(device, spare.size());
    ReceiverSteps<DeviceExecutor, T>::find_lower(device, network, stuck.view());
    return route_flats(device, network, stuck.view(),
                       {reinterpret_cast<std::int32_t*>(spare.data()), 2 * spare.size()}, patience);
  }

  template <class DeviceExecutor>
  void write_directions_and_basins(DeviceExecutor& device, const Network<T>& network) const {
    using Steps = ReceiverSteps<DeviceExecutor, T>;
    if (options.method == FlowMethod::mfd && !(rasters.directions.empty() && rasters.basins.empty())) {
      Steps::keep_steepest(device, network);
    }
    OutputArray<std::uint8_t> directions(*context, device, rasters.directions, memory);
    Steps::write_codes(device, network, options.codes, directions.view());
    directions.deliver();
    if (!rasters.basins.empty()) {
      OutputArray<std::int32_t> basins(*context, device, rasters.basins, memory);
      Steps::label_basins(device, network, basins.view());
      basins.deliver();
    }
  }
};

/// A CPU thread follows one river a hundred times as fast as a GPU's.
template <class T>
FlowReport hand_over(Routing<T> routing) {
  Context& context = *routing.context;
  HostArray heights(context, routing.surface.heights, Memory::gpu);
  HostArray weights(context, routing.options.weights, routing.memory);
  HostArray accumulation(context, routing.rasters.accumulation, routing.memory);
  HostArray directions(context, routing.rasters.directions, routing.memory);
  HostArray streams(context, routing.rasters.streams, routing.memory);
  HostArray basins(context, routing.rasters.basins, routing.memory);
  routing.surface.heights = heights.fetched();
  routing.options.weights = weights.fetched();
  routing.rasters = {accumulation.view(), directions.view(), streams.view(), basins.view()};
  routing.memory = Memory::host;

  FlowReport report = routing.run(context.cpu(), infinity<double>).value();
  report.handed_over = true;
  accumulation.deliver();
  directions.deliver();
  streams.deliver();
  basins.deliver();
  return report;
}

}  // namespace

template <Height T>
FlowReport accumulate(Context& context, const Dem<T>& dem, const FlowRasters& rasters,
                      const AccumulateOptions& options) {
  const Lattice lattice = lattice_of(dem.layout);
  check_size(lattice, dem.heights.size(), "heights");
  validate(lattice, rasters, options);
  const std::vector<RowMetric> rows = measure_rows(dem.layout, options.planar);
  const auto cells = static_cast<double>(lattice.cells());
  const Cost cost{.cpu_thread_seconds = cpu_seconds_a_cell * cells, .gpu_seconds = 0.03 + 4e-9 * cells};
  Executor& executor = choose(context, dem.memory, cost);
  // A GPU gets about as long as the CPU would need for all of it.
  const double patient_seconds = options.algorithm == FlowAlgorithm::automatic
                                     ? cost.gpu_seconds + cost.cpu_thread_seconds / context.cpu().threads()
                                     : infinity<double>;

  Buffer<T> heights(executor, lattice.cells());
  const Routing<T> routing{&context, {lattice, heights.view()}, view_of(rows), rasters, options, dem.memory};
  const auto run = [&]<class DeviceExecutor>(DeviceExecutor& device) {
    context.checkpoint("fill", 0);
    SurfaceSteps<DeviceExecutor, T>::load(context, device, dem, options.holes, routing.surface);
    if (options.fill) {
      SurfaceSteps<DeviceExecutor, T>::fill(device, routing.surface);
    }
    return routing.run(device, patient_seconds);
  };
  const std::optional<FlowReport> report = kernel::dispatch(executor, run);
  return report ? *report : hand_over(routing);
}

template FlowReport accumulate(Context&, const Dem<float>&, const FlowRasters&, const AccumulateOptions&);
template FlowReport accumulate(Context&, const Dem<double>&, const FlowRasters&, const AccumulateOptions&);

}  // namespace headrace::terrain

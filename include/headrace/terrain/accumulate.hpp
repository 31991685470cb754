// Where water flows on an elevation model, and how much passes each cell.
#pragma once

#include <cstdint>

#include "headrace/core/context.hpp"
#include "headrace/core/device.hpp"
#include "headrace/core/view.hpp"
#include "headrace/terrain/dem.hpp"

namespace headrace::terrain {

enum class FlowMethod : std::uint8_t {
  d8,   ///< All goes down the steepest slope. A tie goes to the first of NE, E, SE, S, SW, W, NW and N.
  mfd,  ///< All lower neighbours get shares in proportion to a power of the slope (Freeman, 1991).
};

enum class FlowUnits : std::uint8_t {
  cells,
  area,  ///< In the square of the map's unit, or in square metres on a map in degrees.
  sca,   ///< Specific catchment area: the area over the mean of the cell's width and height.
};

enum class DirectionCodes : std::uint8_t {
  esri,    ///< 1 for east, and doubling clockwise.
  taudem,  ///< 1 for east, and counting up counterclockwise.
};

enum class FlowAlgorithm : std::uint8_t {
  automatic,  ///< `chains`, and on the CPU if a GPU finds too little to do at a time.
  chains,     ///< The thread that brings a cell its last inflow goes on from there.
  indegree,   ///< Cells whose inflows have all come are taken in rounds. It gives the bytes of `chains`.
  matrix,     ///< All water moves one cell a pass. It takes a pass for each cell of the longest path.
};

struct AccumulateOptions {
  FlowMethod method = FlowMethod::mfd;
  double exponent = 1.1;  ///< For `mfd`.
  /// Without it, water ends in the pits. Flats are crossed either way.
  bool fill = true;
  Holes holes = Holes::ignore;
  /// What falls on each cell, with NaN as 0. Without any, 1.
  View<const double> weights{};
  FlowUnits units = FlowUnits::cells;
  /// Takes degrees for lengths. Otherwise a map in degrees is measured on the WGS 84 ellipsoid.
  bool planar = false;
  DirectionCodes codes = DirectionCodes::esri;
  double stream_threshold = 0;  ///< The least accumulation of a stream, in `units`.
  FlowAlgorithm algorithm = FlowAlgorithm::automatic;
};

/// Each has the size of the heights. All but the first may be left empty.
struct FlowRasters {
  static constexpr std::uint8_t no_data = 255;

  View<double> accumulation;        ///< A cell counts itself. NaN where there is no data.
  View<std::uint8_t> directions{};  ///< The steepest, under either method. 0 at an outlet.
  View<std::uint8_t> streams{};     ///< 1 or 0.
  /// The outlet that those directions lead to, numbered from 1 row by row. 0 where there is no data.
  View<std::int32_t> basins{};
};

struct FlowReport {
  std::int64_t cells = 0;  ///< With data.
  double max = 0;          ///< Of the accumulation.
  double sum = 0;
  std::int64_t outlets = 0;  ///< Cells that pass nothing on.
  std::int64_t pits = 0;     ///< Those among them from which water has no way out.
  double outflow = 0;        ///< What reaches the outlets, which is all that fell: in cells or as an area.
  /// Those so small beside the total, below about 5e-14 of it, that they keep fewer than four digits.
  std::int64_t blurred_weights = 0;
  Device device = Device::cpu();
  bool handed_over = false;  ///< Whether it began on a GPU and ended on the CPU.
};

/// Fills depressions, routes flats, and accumulates. Every device gives the same bytes. Throws InputError for
/// an infinite height or weight, or sizes that do not fit together.
template <Height T>
FlowReport accumulate(Context& context, const Dem<T>& dem, const FlowRasters& rasters,
                      const AccumulateOptions& options = {});

}  // namespace headrace::terrain

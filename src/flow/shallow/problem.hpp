// A flood or a debris flow, as all ranks know it.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "flow/shallow/stage.hpp"
#include "headrace/flow/shallow.hpp"

namespace headrace::flow {

struct ShallowProblem {
  Terrain terrain{};
  std::vector<double> depth{};                      ///< Measured vertically.
  std::array<std::vector<double>, 2> discharges{};  ///< Along the rows and down the columns. Empty is 0.
  bool is_debris = false;
  Resistance<double> resistance{};
  std::vector<double> manning{};  ///< For each cell as `resistance` has it, or empty.
  CellValues bounds{};            ///< As ShallowStage has them.
  double entrainment = 0;
  double stop_energy = 0;
  std::vector<Inflow> inflows{};
  TimeSeries rain{};
  ShallowOptions options{};

  // All but the end, and what is for rank 0 alone.
  HEADRACE_FIELDS(terrain.layout.width, terrain.layout.height, terrain.layout.west, terrain.layout.north,
                  terrain.layout.cell_width, terrain.layout.cell_height, terrain.bed, depth, discharges,
                  is_debris, resistance, manning, bounds, entrainment, stop_energy, inflows, rain,
                  options.openings, options.gauges, options.gauge_every, options.snapshot_every,
                  options.wet_depth, options.precision)
};

/// Each throws InputError.
void check_terrain(const Terrain& terrain, const std::string& name);
void require_metres(const io::RasterLayout& layout, double relief, const std::string& name);
void check_options(const Terrain& terrain, const ShallowOptions& options);
void check_series(const TimeSeries& series, std::string_view name, bool may_be_negative);
/// Those that are NaN over the terrain are an error, unless that means 0.
void check_values(const Terrain& terrain, const CellValues& values, std::string_view name, bool gaps_are_zero,
                  bool may_be_negative = false);

/// The cell of a point of the map, which must have data.
std::int64_t cell_at(const Terrain& terrain, double x, double y, std::string_view name);

/// For each side, the opening of each of its cells, or null for a wall.
std::array<std::vector<const Opening*>, 4> openings_along(const Terrain& terrain,
                                                          const std::vector<Opening>& openings);
/// The terrain's cell at a place along a side.
std::int64_t cell_along(const io::RasterLayout& layout, int side, std::int64_t place);

/// Less does not count as having reached a cell.
inline constexpr double counted_depth = 0.1;
/// Whether the flow has come to a cell beside one without data.
bool has_met_gap(const ShallowProblem& problem, const std::vector<double>& peak);

/// The bed's, along the rows and down the columns.
std::array<double, 2> slopes_at(const Terrain& terrain, std::int64_t cell);
double cosine_at(const Terrain& terrain, std::int64_t cell);

}  // namespace headrace::flow

// Flows over a terrain that are averaged over their depth: floods, and avalanches and debris flows. All is in
// metres and seconds. Arrays are on the host, and have the terrain's cells from north to south.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/core/fields.hpp"
#include "headrace/core/precision.hpp"
#include "headrace/flow/files.hpp"
#include "headrace/flow/run.hpp"
#include "headrace/io/figure.hpp"
#include "headrace/io/raster.hpp"

namespace headrace::flow {

struct Terrain {
  io::RasterLayout layout{};
  std::vector<double> bed{};  ///< NaN where there is no data, which is a wall.
};

/// Throws InputError for a raster in degrees.
Terrain terrain_of(const io::Raster& dem, const std::string& name);
/// Throws InputError unless the raster has the terrain's cells.
std::vector<double> values_on(const Terrain& terrain, const io::Raster& raster, const std::string& name);

/// One number, or one for each cell.
struct CellValues {
  double everywhere = 0;
  std::vector<double> cells{};

  double at(std::int64_t cell) const { return cells.empty() ? everywhere : cells[cell]; }

  HEADRACE_FIELDS(everywhere, cells)
};

/// What an edge of the terrain is, or a part of one.
struct Opening {
  enum class Side : std::uint8_t { west, east, north, south };
  enum class Kind : std::uint8_t {
    wall,
    free,    ///< What reaches it leaves, as if the terrain went on.
    stage,   ///< The series is the water's level.
    inflow,  ///< The series is a discharge, which is spread evenly.
  };

  Side side = Side::west;
  Kind kind = Kind::free;
  TimeSeries series{};
  std::optional<std::array<double, 2>> span{};  ///< The map's coordinates along the edge.

  HEADRACE_FIELDS(side, kind, series, span)
};

struct Inflow {
  double x = 0;
  double y = 0;
  TimeSeries discharge{};

  HEADRACE_FIELDS(x, y, discharge)
};

struct Gauge {
  std::string name{};
  double x = 0;
  double y = 0;

  HEADRACE_FIELDS(name, x, y)
};

struct ShallowOptions {
  double until = 0;
  /// Each replaces those before it where they overlap. The rest of the edges are walls.
  std::vector<Opening> openings{};
  std::vector<Gauge> gauges{};
  double gauge_every = 0;     ///< 0: at every step.
  double snapshot_every = 0;  ///< 0: never.
  double wet_depth = 0.001;   ///< Speeds and arrivals are recorded where the depth is greater. The flow does
                              ///< not depend on it.
  Precision precision = Precision::full;
  RunOptions run{};
};

/// Rasters are NaN where the terrain has no data. Volumes are in cubic metres, and since the start.
struct ShallowResult : RunReport {
  double volume_initial = 0;
  double volume_final = 0;
  double inflow = 0;
  double outflow = 0;
  double balance_error = 0;  ///< What is there, less what should be.
  double max_speed = 0;
  std::vector<double> peak_speed{};
  std::vector<double> arrival{};  ///< NaN where it never was wet.
  std::vector<double> u{};        ///< At the end, eastward.
  std::vector<double> v{};        ///< Northward.
  Table gauges{};
  Table balance{};
};

struct FloodOptions : ShallowOptions {
  std::vector<double> depth{};    ///< At the start. NaN is dry.
  std::optional<double> level{};  ///< Or this.
  CellValues east_velocity{};     ///< Of that water. NaN is 0.
  CellValues north_velocity{};
  CellValues manning{};
  std::vector<Inflow> inflows{};
  TimeSeries rain{};          ///< In metres a second,
  CellValues infiltration{};  ///< as this is.
};

struct FloodResult : ShallowResult {
  double rain = 0;
  double infiltration = 0;
  double max_depth = 0;
  std::vector<double> peak_depth{};
  std::vector<double> depth{};  ///< At the end.
};

/// With an inflow or rain there must be an opening, if only a wall.
FloodResult flood(Context& context, const Terrain& terrain, const FloodOptions& options);

/// docs/flow/debris.md has the laws.
struct Friction {
  enum class Law : std::uint8_t { voellmy, coulomb, samosat, obrien };

  Law law = Law::voellmy;
  // What is not given has the law's default, if it has one. What the law does not use is an error.
  std::optional<double> mu{};
  std::optional<double> xi{};
  std::optional<double> density{};
  std::optional<double> yield_stress{};
  std::optional<double> viscosity{};  ///< Dynamic.
  std::optional<double> resistance{};
  std::optional<double> manning{};
  std::optional<double> rs0{};
  std::optional<double> kappa{};
  std::optional<double> roughness{};
  std::optional<double> b{};
};

/// Thicknesses are normal to the slope.
struct DebrisOptions : ShallowOptions {
  DebrisOptions() : ShallowOptions{.until = 3600, .wet_depth = 0.01} {}

  std::vector<double> release{};
  Friction friction{};
  CellValues erodible{};
  double entrainment = 0.01;  ///< The thickness that is taken up for each metre that the flow moves.
  /// The run ends once the kinetic energy is at most this share of its peak.
  double stop_energy = 0.001;
};

struct DebrisResult : ShallowResult {
  double entrained = 0;
  double max_thickness = 0;
  double max_pressure = 0;
  double area = 0;  ///< On the map, where the peak thickness is over 0.1.
  bool has_stopped = false;
  std::vector<double> peak_thickness{};
  std::vector<double> peak_pressure{};  ///< In pascals: the density times the square of the speed.
  std::vector<double> deposit{};
};

DebrisResult debris(Context& context, const Terrain& terrain, const DebrisOptions& options);

/// Each cell has the polygons' thickness, or else `thickness`, times the share of it that they cover. Throws
/// InputError if they miss the terrain, and adds a note if they partly do.
std::vector<double> thickness_of(const Terrain& terrain, const std::vector<Polygon>& polygons,
                                 std::optional<double> thickness, const std::string& name,
                                 std::vector<std::string>& notes);
/// The same from a file of polygons, or from a raster, whose cells above 0 get `thickness` if that is given.
std::vector<double> read_thickness(CpuExecutor& cpu, const Terrain& terrain,
                                   const std::filesystem::path& path, std::optional<double> thickness,
                                   std::vector<std::string>& notes);

/// The shaded terrain, and in blue the depths above `least`.
io::Figure draw_depth(CpuExecutor& cpu, const Terrain& terrain, const std::vector<double>& depth,
                      double least, const std::string& title, const std::string& legend);

}  // namespace headrace::flow

#include "flow/shallow/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "headrace/io/map.hpp"

namespace headrace::flow {
namespace {

constexpr std::array<std::string_view, 4> side_names{"west", "east", "north", "south"};

std::string place_of(const io::RasterLayout& layout, std::int64_t cell) {
  const std::int64_t row = cell / layout.width;
  return fmt::format("({:.10g}, {:.10g})",
                     layout.west + (static_cast<double>(cell % layout.width) + 0.5) * layout.cell_width,
                     layout.north - (static_cast<double>(row) + 0.5) * layout.cell_height);
}

std::vector<double> values_of(const io::Raster& raster) {
  return std::visit(
      [](const auto& cells) { return std::vector<double>(cells.view().begin(), cells.view().end()); },
      raster.cells);
}

/// NaN beyond the terrain.
double bed_at(const Terrain& terrain, std::int64_t column, std::int64_t row) {
  const io::RasterLayout& layout = terrain.layout;
  return column >= 0 && column < layout.width && row >= 0 && row < layout.height
             ? terrain.bed[row * layout.width + column]
             : NAN;
}

double slope_of(double before, double own, double after) {
  const double slope = std::isnan(before)  ? after - own
                       : std::isnan(after) ? own - before
                                           : (after - before) / 2;
  return std::isnan(slope) ? 0 : slope;
}

/// One that later openings cover is no mistake, and with all sides free some may well lack data.
void check_free_edges(const Terrain& terrain, const std::vector<Opening>& openings) {
  int edges = 0;
  int with_cells = 0;
  for (const Opening& opening : openings) {
    if (opening.kind != Opening::Kind::free) {
      continue;
    }
    const auto side = static_cast<int>(opening.side);
    const std::vector alone{opening};
    const bool has_cells = std::ranges::count(openings_along(terrain, alone)[side], alone.data()) > 0;
    if (!has_cells && opening.span) {
      throw InputError(fmt::format(
          "the free part of the {} edge has no cell: its span misses those with data", side_names[side]));
    }
    ++edges;
    with_cells += has_cells ? 1 : 0;
  }
  if (edges > 0 && with_cells == 0) {
    throw InputError(
        "no free edge has a cell with data, and cells without are walls: crop the terrain, or give those "
        "cells a low height");
  }
}

}  // namespace

Terrain terrain_of(const io::Raster& dem, const std::string& name) {
  Terrain terrain{dem.layout, values_of(dem)};
  check_terrain(terrain, name);
  return terrain;
}

std::vector<double> values_on(const Terrain& terrain, const io::Raster& raster, const std::string& name) {
  terrain.layout.check_same_cells(raster.layout, name);
  return values_of(raster);
}

void check_terrain(const Terrain& terrain, const std::string& name) {
  const io::RasterLayout& layout = terrain.layout;
  layout.check(name);
  if (std::ssize(terrain.bed) != layout.cells() || layout.width >= (1 << 30) || layout.height >= (1 << 30)) {
    throw InputError(fmt::format("{}: it has {} heights for {} by {} cells", name, terrain.bed.size(),
                                 layout.width, layout.height));
  }
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (std::int64_t cell = 0; cell < layout.cells(); ++cell) {
    if (std::abs(terrain.bed[cell]) > 1e7) {
      throw InputError(
          fmt::format("{}: the height at {} is {:g}; if that stands for no data, the file must say so", name,
                      place_of(layout, cell), terrain.bed[cell]));
    }
    low = std::fmin(low, terrain.bed[cell]);
    high = std::fmax(high, terrain.bed[cell]);
  }
  if (low > high) {
    throw InputError(name + ": it has no cell with data");
  }
  require_metres(layout, high - low, name);
}

void check_series(const TimeSeries& series, std::string_view name, bool may_be_negative) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (series.times.empty() || series.times.size() != series.values.size() ||
      !std::ranges::all_of(series.times, is_finite) || !std::ranges::all_of(series.values, is_finite) ||
      !std::ranges::is_sorted(series.times)) {
    throw InputError(fmt::format("{} needs finite values at rising times", name));
  }
  if (!may_be_negative && std::ranges::min(series.values) < 0) {
    throw InputError(
        fmt::format("{} falls to {}, and cannot be negative", name, std::ranges::min(series.values)));
  }
}

void check_values(const Terrain& terrain, const CellValues& values, std::string_view name, bool gaps_are_zero,
                  bool may_be_negative) {
  const auto is_wrong = [&](double value) {
    return !std::isfinite(value) || (value < 0 && !may_be_negative);
  };
  const std::string_view wanted = may_be_negative ? "finite" : "0 or more";
  if (!values.cells.empty() && values.cells.size() != terrain.bed.size()) {
    throw InputError(fmt::format("{} has {} values, and the terrain {} cells", name, values.cells.size(),
                                 terrain.bed.size()));
  }
  if (is_wrong(values.everywhere)) {
    throw InputError(fmt::format("{} is {}, and must be {}", name, values.everywhere, wanted));
  }
  for (std::int64_t cell = 0; cell < std::ssize(values.cells); ++cell) {
    const double value = values.cells[cell];
    if (!std::isnan(terrain.bed[cell]) && is_wrong(value) && !(gaps_are_zero && std::isnan(value))) {
      throw InputError(fmt::format("{} is {} at {}, and must be {} wherever the terrain has data", name,
                                   std::isnan(value) ? "missing" : fmt::format("{:g}", value),
                                   place_of(terrain.layout, cell), wanted));
    }
  }
}

void check_options(const Terrain& terrain, const ShallowOptions& options) {
  for (const auto& [value, name] : {std::pair(options.until, "the end"),
                                    {options.gauge_every, "the time between gauge readings"},
                                    {options.snapshot_every, "the time between snapshots"},
                                    {options.wet_depth, "the wet depth"}}) {
    check_values(terrain, {value}, name, false);
  }
  check_free_edges(terrain, options.openings);
  const auto along = openings_along(terrain, options.openings);
  for (const Opening& opening : options.openings) {
    if (opening.kind != Opening::Kind::stage && opening.kind != Opening::Kind::inflow) {
      continue;
    }
    const auto side = static_cast<int>(opening.side);
    const std::string name = fmt::format(
        "the {} on the {} edge", opening.kind == Opening::Kind::stage ? "stage" : "inflow", side_names[side]);
    check_series(opening.series, name, opening.kind == Opening::Kind::stage);
    if (std::ranges::count(along[side], &opening) == 0) {
      throw InputError(name + " has no cell: its span misses those with data, or a later opening covers it");
    }
  }
  std::set<std::string> names;
  for (const Gauge& gauge : options.gauges) {
    cell_at(terrain, gauge.x, gauge.y, fmt::format("the gauge '{}'", gauge.name));
    if (!names.insert(gauge.name).second) {
      throw InputError(fmt::format("two gauges are named '{}'", gauge.name));
    }
  }
}

std::int64_t cell_at(const Terrain& terrain, double x, double y, std::string_view name) {
  const io::RasterLayout& layout = terrain.layout;
  if (!(x >= layout.west && x <= layout.east() && y >= layout.south() && y <= layout.north)) {
    throw InputError(
        fmt::format("{} at ({}, {}) is outside the terrain, which has x from {:.10g} to {:.10g} and y from "
                    "{:.10g} to {:.10g}",
                    name, x, y, layout.west, layout.east(), layout.south(), layout.north));
  }
  const std::int64_t cell =
      std::min(static_cast<std::int64_t>((layout.north - y) / layout.cell_height), layout.height - 1) *
          layout.width +
      std::min(static_cast<std::int64_t>((x - layout.west) / layout.cell_width), layout.width - 1);
  if (std::isnan(terrain.bed[cell])) {
    throw InputError(fmt::format("{} at ({}, {}) is on a cell without data", name, x, y));
  }
  return cell;
}

std::int64_t cell_along(const io::RasterLayout& layout, int side, std::int64_t place) {
  return side < 2 ? place * layout.width + side * (layout.width - 1)
                  : (side - 2) * (layout.height - 1) * layout.width + place;
}

std::array<std::vector<const Opening*>, 4> openings_along(const Terrain& terrain,
                                                          const std::vector<Opening>& openings) {
  const io::RasterLayout& layout = terrain.layout;
  std::array<std::vector<const Opening*>, 4> along;
  for (int side = 0; side < 4; ++side) {
    along[side].resize(side < 2 ? layout.height : layout.width);
  }
  for (const Opening& opening : openings) {
    const auto side = static_cast<int>(opening.side);
    const double width = side < 2 ? layout.cell_height : layout.cell_width;
    const std::array<double, 2> span = opening.span.value_or(std::array{-HUGE_VAL, HUGE_VAL});
    for (std::int64_t place = 0; place < std::ssize(along[side]); ++place) {
      const double away = (static_cast<double>(place) + 0.5) * width;
      const double centre = side < 2 ? layout.north - away : layout.west + away;
      // A span narrower than a cell still has one.
      const double slack = std::max(width - std::abs(span[1] - span[0]), 0.0) / 2;
      if (centre >= std::ranges::min(span) - slack && centre <= std::ranges::max(span) + slack &&
          !std::isnan(terrain.bed[cell_along(layout, side, place)])) {
        along[side][place] = opening.kind == Opening::Kind::wall ? nullptr : &opening;
      }
    }
  }
  return along;
}

bool has_met_gap(const ShallowProblem& problem, const std::vector<double>& peak) {
  const std::vector<double>& bed = problem.terrain.bed;
  const std::int64_t width = problem.terrain.layout.width;
  const auto meets = [&](std::int64_t cell, std::int64_t other) {
    return peak[cell] > counted_depth && problem.depth[cell] == 0 && std::isnan(bed[other]);
  };
  for (std::int64_t cell = 1; cell < std::ssize(peak); ++cell) {
    if (((meets(cell, cell - 1) || meets(cell - 1, cell)) && cell % width > 0) ||
        (cell >= width && (meets(cell, cell - width) || meets(cell - width, cell)))) {
      return true;
    }
  }
  return false;
}

std::array<double, 2> slopes_at(const Terrain& terrain, std::int64_t cell) {
  const auto bed = [&, column = cell % terrain.layout.width, row = cell / terrain.layout.width](
                       int east, int south) { return bed_at(terrain, column + east, row + south); };
  return {slope_of(bed(-1, 0), bed(0, 0), bed(1, 0)) / terrain.layout.cell_width,
          slope_of(bed(0, -1), bed(0, 0), bed(0, 1)) / terrain.layout.cell_height};
}

double cosine_at(const Terrain& terrain, std::int64_t cell) {
  const auto [across, down] = slopes_at(terrain, cell);
  return 1 / std::sqrt(1 + across * across + down * down);
}

io::Figure draw_depth(CpuExecutor& cpu, const Terrain& terrain, const std::vector<double>& depth,
                      double least, const std::string& title, const std::string& legend) {
  std::vector<double> levels = terrain.bed;
  for (std::size_t cell = 0; cell < std::min(levels.size(), depth.size()); ++cell) {
    levels[cell] += depth[cell] > least ? depth[cell] : 0;
  }
  return io::draw_map(cpu, {terrain.layout, view_of(terrain.bed), view_of(std::as_const(levels)),
                            io::MapTheme::raise, title, legend});
}

}  // namespace headrace::flow

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "flow/shallow/solver.hpp"

namespace headrace::flow {
namespace {

void warn_of_span(const FloodOptions& options, const TimeSeries& series, std::string_view name) {
  if (options.run.on_warning && series.times.size() > 1 && series.times.back() < options.until &&
      series.values.back() != 0) {
    options.run.on_warning(
        fmt::format("{} ends at {:g} s, and keeps its last value from then on", name, series.times.back()));
  }
  if (options.run.on_warning && series.times.size() > 1 && series.times.front() > options.until) {
    options.run.on_warning(
        fmt::format("{} begins at {:g} s, after the end, and has its first value throughout: count its times "
                    "from the start",
                    name, series.times.front()));
  }
}

void check_sources(const Terrain& terrain, const FloodOptions& options) {
  for (const Inflow& inflow : options.inflows) {
    cell_at(terrain, inflow.x, inflow.y, "the inflow");
    check_series(inflow.discharge, "an inflow", false);
    warn_of_span(options, inflow.discharge, "an inflow");
  }
  const bool has_rain = !options.rain.times.empty() || !options.rain.values.empty();
  if (has_rain) {
    check_series(options.rain, "the rain", false);
    warn_of_span(options, options.rain, "the rain");
  }
  const auto is_inflow = [](const Opening& opening) { return opening.kind == Opening::Kind::inflow; };
  for (const Opening& opening : options.openings) {
    if (is_inflow(opening)) {
      warn_of_span(options, opening.series, "an inflow");
    }
  }
  if ((has_rain || !options.inflows.empty() || !options.openings.empty()) &&
      std::ranges::all_of(options.openings, is_inflow)) {
    throw InputError(
        "with an inflow or rain the edges must be said, or the water would pile up against them unnoticed: "
        "give them as free to let it leave, or as wall");
  }
}

/// Where the terrain has no data, the kernels still read them.
std::vector<double> without_gaps(const Terrain& terrain, std::vector<double> cells) {
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    cells[cell] = std::isnan(cells[cell]) || std::isnan(terrain.bed[cell]) ? 0 : cells[cell];
  }
  return cells;
}

std::vector<double> first_depth(const Terrain& terrain, const FloodOptions& options) {
  if (options.level && (!options.depth.empty() || !std::isfinite(*options.level))) {
    throw InputError("the start is given by depths or by one finite level, not by both");
  }
  check_values(terrain, {0, options.depth}, "the depth", true);
  std::vector<double> depth = options.depth;
  depth.resize(terrain.bed.size());
  std::int64_t lost = 0;
  for (std::size_t cell = 0; cell < depth.size(); ++cell) {
    lost += std::isnan(terrain.bed[cell]) && depth[cell] > 0 ? 1 : 0;
    depth[cell] = options.level ? std::max(*options.level - terrain.bed[cell], 0.0) : depth[cell];
  }
  if (lost > 0 && options.run.on_warning) {
    options.run.on_warning(fmt::format(
        "{} cells have a depth where the terrain has no data, and their water is left out", lost));
  }
  return without_gaps(terrain, std::move(depth));
}

std::vector<double> first_discharge(const ShallowProblem& problem, const CellValues& velocity, double sign,
                                    std::string_view name) {
  check_values(problem.terrain, velocity, name, true, true);
  if (velocity.cells.empty() && velocity.everywhere == 0) {
    return {};
  }
  std::vector<double> discharge = problem.depth;
  for (std::int64_t cell = 0; cell < std::ssize(discharge); ++cell) {
    discharge[cell] *= sign * velocity.at(cell);
  }
  return without_gaps(problem.terrain, std::move(discharge));
}

ShallowProblem problem_of(const Terrain& terrain, const FloodOptions& options) {
  check_terrain(terrain, "the terrain");
  check_options(terrain, options);
  check_sources(terrain, options);
  check_values(terrain, options.manning, "Manning's n", false);
  check_values(terrain, options.infiltration, "the infiltration", false);
  if (const double roughest = std::max(options.manning.everywhere, largest_of(options.manning.cells));
      roughest > 2 && options.run.on_warning) {
    options.run.on_warning(fmt::format(
        "Manning's n is up to {:g}, where 0.01 to 0.2 is usual: is that Strickler's k, or a class of land?",
        roughest));
  }
  ShallowProblem problem{
      .terrain = terrain,
      .depth = first_depth(terrain, options),
      .resistance = {.manning = gravity * std::pow(options.manning.everywhere, 2)},
      .manning = without_gaps(terrain, options.manning.cells),
      .bounds = {options.infiltration.everywhere, without_gaps(terrain, options.infiltration.cells)},
      .inflows = options.inflows,
      .rain = options.rain,
      .options = static_cast<const ShallowOptions&>(options)};
  problem.discharges = {first_discharge(problem, options.east_velocity, 1, "the speed to the east"),
                        first_discharge(problem, options.north_velocity, -1, "the speed to the north")};
  for (double& value : problem.manning) {
    value *= gravity * value;
  }
  return problem;
}

void warn_of_result(const Folder& folder, const ShallowProblem& problem, const FloodResult& result) {
  if (result.max_depth == 0) {
    folder.warn("the terrain stayed dry: give a depth or a level above it, an inflow, a stage or rain");
  }
  if (std::ranges::count(problem.options.openings, Opening::Kind::free, &Opening::kind) > 0 &&
      has_met_gap(problem, result.peak_depth)) {
    folder.warn(
        "the water has met cells without data, which held it back as walls: only the raster's edges can be "
        "free");
  }
  const double step = result.time / static_cast<double>(std::max<std::int64_t>(result.steps, 1));
  const auto is_lost = [&](double rate) {
    return rate > 0 && rate * step < result.max_depth * std::numeric_limits<float>::epsilon();
  };
  if (problem.options.precision == Precision::mixed &&
      (is_lost(largest_of(problem.rain.values)) ||
       is_lost(std::max(problem.bounds.everywhere, largest_of(problem.bounds.cells))))) {
    folder.warn(
        "where the water is deepest, single precision loses a step's rain or infiltration: use double");
  }
}

}  // namespace

FloodResult flood(Context& context, const Terrain& terrain, const FloodOptions& options) {
  const ShallowProblem problem = problem_of(terrain, options);
  FloodResult result;
  solve_shallow(context, problem, [&](ShallowOutcome& outcome, const Folder& folder) {
    result = {{},
              outcome.rain,
              outcome.exchanged,
              largest_of(outcome.peak_depth),
              std::move(outcome.peak_depth),
              std::move(outcome.depth)};
    std::swap<ShallowResult>(result, outcome);
    warn_of_result(folder, problem, result);
    for (const auto& [name, cells] : {std::pair("max_depth.tif", &result.peak_depth),
                                      {"max_speed.tif", &result.peak_speed},
                                      {"arrival_time.tif", &result.arrival},
                                      {"depth.tif", &result.depth},
                                      {"u.tif", &result.u},
                                      {"v.tif", &result.v}}) {
      write_raster(context.cpu(), folder, problem, name, *cells);
    }
  });
  return result;
}

}  // namespace headrace::flow

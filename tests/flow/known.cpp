#include "flow/known.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numbers>
#include <numeric>

#include "headrace/io/text.hpp"

namespace headrace::test {
namespace {

using flow::Opening;
using std::numbers::pi;

constexpr double gravity = 9.81;

double relative_error(const std::vector<double>& found, const std::vector<double>& exact) {
  return std::transform_reduce(found.begin(), found.end(), exact.begin(), 0.0, std::plus(),
                               [](double one, double other) { return std::abs(one - other); }) /
         std::reduce(exact.begin(), exact.end());
}

/// Where a function that is negative at `low` and positive at `high` is zero.
double root_between(double low, double high, const std::function<double(double)>& function) {
  for (int halving = 0; halving < 60; ++halving) {
    (function((low + high) / 2) < 0 ? low : high) = (low + high) / 2;
  }
  return low;
}

double ritter(double depth, double weight, double speed) {
  const double wave = std::sqrt(weight * depth);
  return std::pow(2 * wave - std::clamp(speed, -wave, 2 * wave), 2) / (9 * weight);
}

double dam_break(Context& context, int cells, double downstream) {
  const flow::Terrain terrain = make_terrain(cells, 1, 100.0 / cells, [](double, double) { return 0; });
  flow::FloodOptions options{{.until = 2}};
  options.depth = cells_of(terrain, [&](double x, double) { return x < 50 ? 10 : downstream; });
  // Stoker's middle depth and shock speed, for depths of 10 and 1.
  const auto exact = [&](double x, double) {
    const double speed = (x - 50) / options.until;
    return downstream == 0     ? ritter(10, gravity, speed)
           : speed > 9.8192948 ? 1
                               : std::max(ritter(10, gravity, speed), 3.9617482);
  };
  return relative_error(flood(context, terrain, options).depth, cells_of(terrain, exact));
}

double bump(double x) {
  return std::max(0.0, 0.2 - 0.05 * (x - 10) * (x - 10));
}

double over_bump(Context& context, int cells, double discharge, double outlet) {
  const flow::Terrain terrain =
      make_terrain(cells, 1, 25.0 / cells, [](double x, double) { return bump(x); });
  flow::FloodOptions options{{.until = 250}};
  options.level = outlet > 0 ? outlet : 0.66;
  options.openings = {
      {Opening::Side::west, Opening::Kind::inflow, flow::TimeSeries::constant(discharge * 25 / cells)},
      {Opening::Side::east, Opening::Kind::stage, flow::TimeSeries::constant(outlet)}};
  const double critical = std::cbrt(discharge * discharge / gravity);
  const auto head = [&](double depth) {
    return depth + discharge * discharge / (2 * gravity * depth * depth);
  };
  const auto force = [&](double depth) {
    return discharge * discharge / depth + gravity * depth * depth / 2;
  };
  const auto exact = [&](double x, double) {
    const auto deep = [&](double total) {
      return root_between(critical, 9, [&](double depth) { return head(depth) + bump(x) - total; });
    };
    const double at_crest = 1.5 * critical + 0.2;
    if (outlet > 0 && head(outlet) > at_crest) {
      return deep(head(outlet));
    }
    const double fast =
        root_between(1e-3, critical, [&](double depth) { return at_crest - head(depth) - bump(x); });
    return x < 10                                                  ? deep(at_crest)
           : outlet > 0 && force(deep(head(outlet))) > force(fast) ? deep(head(outlet))
                                                                   : fast;
  };
  return relative_error(flood(context, terrain, options).depth, cells_of(terrain, exact));
}

/// Thacker's tilted plane that circles in a bowl, after one and a quarter periods.
double thacker(Context& context, int cells) {
  const auto bed = [](double x, double y) { return 0.1 * ((x - 2) * (x - 2) + (y - 2) * (y - 2) - 1); };
  const flow::Terrain terrain = make_terrain(cells, cells, 4.0 / cells, bed);
  const auto depth = [&](double angle) {
    return cells_of(terrain, [&](double x, double y) {
      return std::max(
          0.05 * (2 * (x - 2) * std::cos(angle) + 2 * (y - 2) * std::sin(angle) - 0.5) - bed(x, y), 0.0);
    });
  };
  const double frequency = std::sqrt(0.2 * gravity);
  flow::FloodOptions options{{.until = 2.5 * pi / frequency}};
  options.depth = depth(0);
  options.north_velocity = {0.5 * frequency};
  return relative_error(flood(context, terrain, options).depth, depth(pi / 2));
}

/// The upper end leaves a wall, which the exact solution does not have.
double mangeney(Context& context, int cells) {
  constexpr double angle = pi / 6;
  const flow::Terrain terrain =
      make_terrain(cells, 1, 300.0 / cells, [](double x, double) { return -x * std::tan(angle); });
  flow::DebrisOptions options;
  options.until = 5;
  options.friction = {.law = flow::Friction::Law::coulomb, .mu = 0.3};
  options.release = cells_of(terrain, [](double x, double) { return x < 150 ? 5 : 0; });
  const double slid = gravity * (std::sin(angle) - 0.3 * std::cos(angle)) * 25 / 2;
  const std::vector<double> exact = cells_of(terrain, [&](double x, double) {
    return ritter(5, gravity * std::cos(angle), ((x - 150) / std::cos(angle) - slid) / 5);
  });
  const std::vector<double> found = debris(context, terrain, options).deposit;
  return relative_error({found.begin() + cells / 3, found.end()}, {exact.begin() + cells / 3, exact.end()});
}

std::vector<double> coarsened(const io::RasterLayout& layout, const std::vector<double>& cells, int factor) {
  const std::int64_t width = layout.width / factor;
  std::vector<double> means(width * (layout.height / factor));
  for (std::int64_t row = 0; row < layout.height / factor * factor; ++row) {
    for (std::int64_t column = 0; column < width * factor; ++column) {
      means[row / factor * width + column / factor] += cells[row * layout.width + column] / (factor * factor);
    }
  }
  return means;
}

flow::Terrain read_terrain(Context& context, const std::filesystem::path& path, int factor) {
  flow::Terrain terrain = flow::terrain_of(io::read_raster(context.cpu(), path), path.string());
  terrain.bed = coarsened(terrain.layout, terrain.bed, factor);
  terrain.layout.width /= factor;
  terrain.layout.height /= factor;
  terrain.layout.cell_width *= factor;
  terrain.layout.cell_height *= factor;
  return terrain;
}

double root_mean_square(const std::vector<double>& values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                   static_cast<double>(values.size()));
}

}  // namespace

std::vector<std::vector<double>> read_rows(const std::filesystem::path& path) {
  std::vector<std::vector<double>> rows;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::ranges::replace(line, ',', ' ');
    std::vector<double> row;
    for (std::string_view rest = io::trim(line); !rest.empty();) {
      row.push_back(io::to_number<double>(io::take_word(rest)).value_or(NAN));
    }
    if (row.size() > 1 && !(std::isnan(row[0]) && std::isnan(row[1]))) {
      rows.push_back(row);
    }
  }
  return rows;
}

double cavity_error(Context& context, CaseSolver solve, const flow::Case& cavity,
                    const std::filesystem::path& table) {
  const std::vector<std::vector<double>> rows = read_rows(table);
  flow::CaseOptions options;
  for (const std::vector<double>& row : rows) {
    options.samples.insert(options.samples.end(), {{0.5, row[0]}, {row[2], 0.5}});
  }
  const flow::Table samples = solve(context, cavity, options).samples;
  double error = rows.size() == 17 ? 0 : HUGE_VAL;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    error = std::max({error, std::abs(samples.column("u")[2 * row] - rows[row][1]),
                      std::abs(samples.column("v")[2 * row + 1] - rows[row][3])});
  }
  return error;
}

double taylor_green_error(Context& context, CaseSolver solve, int cells) {
  flow::Case problem{.size = {2 * pi, 2 * pi, 1},
                     .cells = {cells, cells, 1},
                     .viscosity = 0.1,
                     .end = 1,
                     .output = {.every = 1}};
  problem.lbm.speed = 1.6 / cells;
  problem.boundaries[0] =
      problem.boundaries[1] = {{{flow::Boundary::Type::periodic}, {flow::Boundary::Type::periodic}}};
  const auto exact = [&](int axis, int cell, double time) {
    const int row = cell / cells;
    const double x = (cell % cells + 0.5) * 2 * pi / cells - 0.5 * time;
    const double y = (row + 0.5) * 2 * pi / cells;
    return axis == 0 ? 0.5 + std::exp(-0.2 * time) * std::sin(x) * std::cos(y)
                     : -std::exp(-0.2 * time) * std::cos(x) * std::sin(y);
  };
  for (int place = 0; place < 2 * cells * cells; ++place) {
    problem.initial_field.push_back(exact(place / (cells * cells), place % (cells * cells), 0));
  }
  const flow::CaseResult result = solve(context, problem, {.precision = Precision::full});
  double error = 0;
  for (int place = 0; place < 2 * cells * cells; ++place) {
    const int axis = place / (cells * cells);
    error = std::max(error, std::abs(result.fields.velocity[axis][place % (cells * cells)] -
                                     exact(axis, place % (cells * cells), 1)));
  }
  return error;
}

flow::Terrain make_terrain(int columns, int rows, double cell,
                           const std::function<double(double, double)>& height) {
  flow::Terrain terrain{{columns, rows, 0, rows * cell, cell, cell, true}};
  terrain.bed = cells_of(terrain, height);
  return terrain;
}

std::vector<double> cells_of(const flow::Terrain& terrain,
                             const std::function<double(double, double)>& value) {
  const io::RasterLayout& layout = terrain.layout;
  std::vector<double> cells;
  cells.reserve(layout.cells());
  for (int row = 0; row < layout.height; ++row) {
    for (int column = 0; column < layout.width; ++column) {
      cells.push_back(value(layout.west + (column + 0.5) * layout.cell_width,
                            layout.north - (row + 0.5) * layout.cell_height));
    }
  }
  return cells;
}

std::vector<ShallowCase> analytic_cases() {
  return {{"ritter", [](Context& context, int cells) { return dam_break(context, cells, 0); }},
          {"stoker", [](Context& context, int cells) { return dam_break(context, cells, 1); }},
          {"subcritical", [](Context& context, int cells) { return over_bump(context, cells, 4.42, 2); }},
          {"transcritical", [](Context& context, int cells) { return over_bump(context, cells, 1.53, 0); }},
          {"jump", [](Context& context, int cells) { return over_bump(context, cells, 0.18, 0.33); }},
          {"thacker", thacker},
          {"mangeney", mangeney}};
}

double beach_error(Context& context, const std::filesystem::path& data, int cells) {
  constexpr double height = 0.019;
  constexpr double land = 4;
  const double steepness = std::sqrt(0.75 * height);
  const double crest = 19.85 + std::acosh(std::sqrt(20.0)) / steepness;
  const double width = 160.0 / cells;
  const flow::Terrain terrain =
      make_terrain(cells, 1, width, [](double x, double) { return -std::min((x - land) / 19.85, 1.0); });
  flow::FloodOptions options;
  options.openings = {{Opening::Side::east, Opening::Kind::free}};
  const auto wave = [&](double x) { return height / std::pow(std::cosh(steepness * (x - land - crest)), 2); };
  options.depth = cells_of(
      terrain, [&](double x, double) { return x > land ? std::min((x - land) / 19.85, 1.0) + wave(x) : 0; });
  options.east_velocity.cells =
      cells_of(terrain, [&](double x, double) { return -std::sqrt(gravity) * wave(x); });
  const std::vector<std::vector<double>> rows = read_rows(data / "beach/canonical_profiles.txt");
  double worst = 0;
  for (const int column : {2, 5, 8}) {
    options.until = (30 + 5 * column) / std::sqrt(gravity);
    const std::vector<double> depth = flood(context, terrain, options).depth;
    std::vector<double> differences;
    for (const std::vector<double>& row : rows) {
      if (const auto cell = static_cast<std::size_t>((row[0] + land) / width);
          row.size() == 9 && !std::isnan(row[column]) && depth[cell] > 1e-3) {
        differences.push_back(terrain.bed[cell] + depth[cell] - row[column]);
      }
    }
    worst = std::max(worst, differences.size() > 100 ? root_mean_square(differences) / height : HUGE_VAL);
  }
  return worst;
}

Scored monai(Context& context, const std::filesystem::path& data, int coarsening, Precision precision) {
  std::vector<std::string> notes;
  flow::FloodOptions options{{.until = 22.5,
                              .gauges = {{"5", 4.521, 1.196}, {"7", 4.521, 1.696}, {"9", 4.521, 2.196}},
                              .gauge_every = 0.05,
                              .precision = precision}};
  options.openings.push_back({Opening::Side::west, Opening::Kind::stage,
                              flow::read_series(io::Input(data / "monai/incident_wave.txt"), notes)});
  options.level = 0;
  const flow::FloodResult result =
      flood(context, read_terrain(context, data / "monai/bed.asc.gz", coarsening), options);
  const std::vector<std::vector<double>> measured = read_rows(data / "monai/gauges_measured.csv");
  Scored scored{static_cast<const flow::RunReport&>(result), {}};
  for (std::size_t gauge = 0; gauge < 3; ++gauge) {
    const std::vector<double> levels = result.gauges.column(options.gauges[gauge].name + "_level");
    std::vector<double> differences;
    for (int row = 200; row <= 450; ++row) {
      differences.push_back(levels.at(row) - measured.at(row)[gauge + 1] / 100);
    }
    scored.errors.push_back(root_mean_square(differences));
  }
  return scored;
}

Scored malpasset(Context& context, const std::filesystem::path& data, int coarsening, double until) {
  const flow::Terrain terrain = read_terrain(context, data / "malpasset/bed.asc.gz", coarsening);
  flow::FloodOptions options{{.until = until}};
  options.manning = {0.033};
  options.depth = read_terrain(context, data / "malpasset/initial_depth.asc.gz", coarsening).bed;
  const flow::FloodResult result = flood(context, terrain, options);
  std::vector<double> differences;
  for (const std::vector<double>& row : read_rows(data / "malpasset/observations.csv")) {
    const std::vector<double> distances =
        cells_of(terrain, [&](double x, double y) { return std::hypot(x - row[1], y - row[2]); });
    std::size_t nearest = 0;
    for (std::size_t cell = 0; cell < distances.size(); ++cell) {
      nearest = result.peak_depth[cell] > 0.01 && distances[cell] < distances[nearest] ? cell : nearest;
    }
    differences.push_back(terrain.bed[nearest] + result.peak_depth[nearest] - row[3]);
  }
  differences.resize(17);
  return {static_cast<const flow::RunReport&>(result), {root_mean_square(differences)}};
}

flow::DebrisResult kontertal(Context& context, const std::filesystem::path& data, int coarsening,
                             double stop_energy) {
  const flow::Terrain terrain = read_terrain(context, data / "avalanche_kot/dem.asc.gz", coarsening);
  std::vector<std::string> notes;
  flow::DebrisOptions options;
  options.release = read_thickness(context.cpu(), terrain, data / "avalanche_kot/relKot.shp", {}, notes);
  options.friction.law = flow::Friction::Law::samosat;
  options.stop_energy = stop_energy;
  return debris(context, terrain, options);
}

}  // namespace headrace::test

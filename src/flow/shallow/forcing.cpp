#include "flow/shallow/forcing.hpp"

#include <algorithm>
#include <cmath>

namespace headrace::flow {
namespace {

using Kind = Opening::Kind;

Curve curve_at(const double* first, int count) {
  return {first, first + count, first + 2 * count, count};
}

double area_of(const ShallowProblem& problem) {
  return problem.terrain.layout.cell_width * problem.terrain.layout.cell_height;
}

Cell local_cell(const Domain& domain, std::int64_t cell) {
  return domain.grid().local(Box{{}, domain.shape().cells}.cell(cell));
}

/// Cliffs do not count, as nothing slides on them for long.
double steepest_slope(const Terrain& terrain) {
  const io::RasterLayout& layout = terrain.layout;
  double steepest = 0;
  for (std::int64_t row = 0; row < layout.height; ++row) {
    const double* const bed = &terrain.bed[row * layout.width];
    for (std::int64_t column = 0; column < layout.width; ++column) {
      const double east =
          column + 1 < layout.width ? std::abs(bed[column + 1] - bed[column]) / layout.cell_width : 0;
      const double south = row + 1 < layout.height
                               ? std::abs(bed[column + layout.width] - bed[column]) / layout.cell_height
                               : 0;
      steepest = std::max(std::max(steepest, east), south);
    }
  }
  return std::min(steepest, 1.0);
}

/// How much the bed falls toward a side from cell to cell, over the shortest of some stretches in which it
/// does.
double mean_fall(const Terrain& terrain, int side, std::int64_t cell) {
  constexpr double least_slope = 1e-5;
  constexpr double slope_if_none = 1e-3;
  const io::RasterLayout& layout = terrain.layout;
  const double width = side < 2 ? layout.cell_width : layout.cell_height;
  const std::int64_t inward = (side < 2 ? 1 : layout.width) * (side % 2 == 0 ? 1 : -1);
  const std::int64_t most = (side < 2 ? layout.width : layout.height) - 1;
  for (std::int64_t stretch = 8; most > 0 && stretch < std::max<std::int64_t>(2 * most, 9); stretch *= 2) {
    const std::int64_t cells = std::min(stretch, most);
    const double fall = (terrain.bed[cell + cells * inward] - terrain.bed[cell]) / static_cast<double>(cells);
    if (fall > least_slope * width) {
      return fall;
    }
  }
  return slope_if_none * width;
}

bool has_sources(const ShallowProblem& problem) {
  return !problem.inflows.empty() || !problem.rain.times.empty() ||
         std::ranges::count(problem.options.openings, Kind::inflow, &Opening::kind) > 0;
}

/// Only a fall beyond the edge balances friction, so without one a river would be dammed there. But water
/// that only stands at a level edge is to stay.
double fall_beyond(const ShallowProblem& problem, int side, std::int64_t cell, double last_fall) {
  const bool has_friction = !problem.is_debris && (problem.manning.empty() ? problem.resistance.manning
                                                                           : problem.manning[cell]) > 0;
  const bool must_drain = has_friction && (has_sources(problem) || problem.depth[cell] == 0);
  return std::max(last_fall, must_drain ? mean_fall(problem.terrain, side, cell) : 0);
}

}  // namespace

Forcing::Forcing(const Domain& domain, const ShallowProblem& problem) : domain_(&domain), problem_(&problem) {
  const auto along = openings_along(problem.terrain, problem.options.openings);
  for (const Opening& opening : problem.options.openings) {
    add_opening(opening, along[static_cast<int>(opening.side)]);
  }
  for (const Inflow& inflow : problem.inflows) {
    add_source(cell_at(problem.terrain, inflow.x, inflow.y, "the inflow"),
               {0, add_curve(inflow.discharge, true), 1 / area_of(problem)},
               std::ranges::max(inflow.discharge.values));
  }
  if (!problem.rain.times.empty()) {
    rule_.rain = add_curve(problem.rain, false);
    fastest_rise_ += std::ranges::max(problem.rain.values);
  }
  // Within one step, neither the water that arrives nor a film that starts to slide may outrun a cell.
  const double width = std::min(problem.terrain.layout.cell_width, problem.terrain.layout.cell_height);
  rule_.longest = std::min(std::cbrt(width * width / (16 * gravity * fastest_rise_)),
                           std::sqrt(width / (2 * gravity * steepest_slope(problem.terrain))));
  std::ranges::stable_sort(source_list_, {}, &Source::index);
  open_cells_ = Buffer<OpenCell>(domain.executor(), view_of(open_list_));
  sources_ = Buffer<Source>(domain.executor(), view_of(source_list_));
  passed_ = Buffer<double>(domain.executor(), 2 * open_cells_.size());
  passed_.fill_bytes(0);
}

Curve Forcing::add_curve(const TimeSeries& series, bool is_inflow) {
  const auto count = static_cast<int>(series.times.size());
  std::vector<double> values = series.times;
  values.insert(values.end(), series.values.begin(), series.values.end());
  values.push_back(0);
  for (int point = 1; point < count; ++point) {
    values.push_back(values.back() + (series.times[point] - series.times[point - 1]) *
                                         (series.values[point] + series.values[point - 1]) / 2);
  }
  Buffer<double> on_device(domain_->executor(), view_of(std::as_const(values)));
  const Series& kept = series_.emplace_back(Series{std::move(values), std::move(on_device)});
  if (is_inflow) {
    inflows_.push_back(curve_at(kept.on_host.data(), count));
  }
  return curve_at(kept.on_device.data(), count);
}

/// A rank adds to its halo as its neighbour does to the same cells.
void Forcing::add_source(std::int64_t cell, Source source, double peak) {
  const Grid& grid = domain_->grid();
  const Cell place = local_cell(*domain_, cell);
  fastest_rise_ = std::max(fastest_rise_, source.share * peak);
  if (place[1] >= -grid.halo[1] && place[1] < grid.cells[1] + grid.halo[1]) {
    source.index = grid.index(place);
    source_list_.push_back(source);
    springs_.push_back({place[0], std::clamp(place[1], 0, grid.cells[1] - 1), 0});
  }
}

void Forcing::add_opening(const Opening& opening, const std::vector<const Opening*>& along) {
  const auto side = static_cast<int>(opening.side);
  const int axis = side / 2;
  const int outward = side % 2 * 2 - 1;
  const bool has_series = opening.kind == Kind::stage || opening.kind == Kind::inflow;
  const Curve curve = has_series ? add_curve(opening.series, opening.kind == Kind::inflow) : Curve();
  const double peak = has_series ? std::ranges::max(opening.series.values) : -HUGE_VAL;
  const auto count = static_cast<double>(std::ranges::count(along, &opening));
  for (std::int64_t place = 0; place < std::ssize(along); ++place) {
    if (along[place] != &opening) {
      continue;
    }
    const std::int64_t cell = cell_along(problem_->terrain.layout, side, place);
    if (opening.kind == Kind::inflow) {
      add_source(cell, {0, curve, 1 / (count * area_of(*problem_)), axis, -outward}, peak);
      continue;
    }
    const Cell local = local_cell(*domain_, cell);
    const bool is_own = domain_->grid().owns(local);
    const double bed = problem_->terrain.bed[cell];
    open_list_.push_back({domain_->grid().index(local), bed, curve, axis, is_own ? outward : 0});
    rule_.least_speeds[axis] =
        std::max(rule_.least_speeds[axis], std::sqrt(gravity * std::max(peak - bed, 0.0)));
    if (is_own && opening.kind == Kind::stage) {
      springs_.push_back(local);
    }
  }
}

std::array<double, 2> Forcing::volumes(double time) const {
  std::array<double, 2> sums{};
  const std::vector<double> passed = domain_->team().sum(passed_.download());
  for (std::size_t place = 0; place < passed.size(); ++place) {
    sums[place % 2] += passed[place] * area_of(*problem_);
  }
  for (const Curve& inflow : inflows_) {
    sums[0] += inflow.total(time) - inflow.total(0);
  }
  return sums;
}

void Forcing::carry(Archive& archive) {
  std::vector<double> passed = domain_->team().sum(passed_.download());
  archive.carry(passed);
  passed.resize(passed_.size());
  for (std::size_t place = 0; place < passed.size(); ++place) {
    passed[place] = open_list_[place / 2].outward != 0 ? passed[place] : 0;
  }
  passed_.upload(view_of(passed));
}

std::vector<double> rises_of(const ShallowProblem& problem, int axis) {
  const io::RasterLayout& layout = problem.terrain.layout;
  const std::vector<double>& bed = problem.terrain.bed;
  const std::int64_t pitch = layout.width + 4;
  const std::int64_t next = axis == 0 ? 1 : layout.width;
  const auto place_of = [&](std::int64_t cell) {
    return (cell / layout.width + 2) * pitch + cell % layout.width + 2;
  };
  std::vector<double> rises(pitch * (layout.height + 4), -wall_rise);
  for (std::int64_t row = 0; row < layout.height; ++row) {
    for (std::int64_t column = 0; column < layout.width; ++column) {
      const std::int64_t cell = row * layout.width + column;
      const bool has_next =
          (axis == 0 ? column + 1 < layout.width : row + 1 < layout.height) && !std::isnan(bed[cell + next]);
      rises[(row + 2) * pitch + column + 2] = std::isnan(bed[cell]) ? -wall_rise
                                              : has_next            ? bed[cell + next] - bed[cell]
                                                                    : wall_rise;
    }
  }
  const auto along = openings_along(problem.terrain, problem.options.openings);
  const std::int64_t back = axis == 0 ? 1 : pitch;
  for (int high = 0; high < 2; ++high) {
    for (std::int64_t place = 0; place < std::ssize(along[2 * axis + high]); ++place) {
      const Opening* const opening = along[2 * axis + high][place];
      if (opening == nullptr || opening->kind == Kind::inflow) {
        continue;
      }
      const std::int64_t cell = cell_along(layout, 2 * axis + high, place);
      const std::int64_t own = place_of(cell);
      const double inner = rises[own - high * back];
      const int inward = 1 - 2 * high;
      const double last_fall = std::abs(inner) < wall_rise / 2 ? inward * inner : 0;
      rises[own - (1 - high) * back] =
          opening->kind == Kind::free ? inward * fall_beyond(problem, 2 * axis + high, cell, last_fall) : 0;
    }
  }
  return rises;
}

}  // namespace headrace::flow

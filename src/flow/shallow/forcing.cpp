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

}  // namespace headrace::flow

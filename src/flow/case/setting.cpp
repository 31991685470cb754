#include "flow/case/setting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "flow/case/surface.hpp"

namespace headrace::flow {
namespace {

using Type = Boundary::Type;

void require(bool holds, std::string_view key, std::string_view rule) {
  if (!holds) {
    throw InputError(fmt::format("{} {}", key, rule));
  }
}

void require_positive(double value, std::string_view key, bool or_zero = false) {
  require(std::isfinite(value) && (value > 0 || (or_zero && value == 0)), key,
          fmt::format("is {}, and must be {}", value, or_zero ? "0 or more" : "above 0"));
}

template <class Values>
bool are_finite(const Values& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

double length_of(const Vector& vector) {
  return std::hypot(vector[0], vector[1], vector[2]);
}

/// Whether a parabolic profile falls to zero toward the sides of this axis.
bool is_walled(const Case& problem, int axis) {
  return problem.boundaries[axis][0].type == Type::wall || problem.boundaries[axis][1].type == Type::wall;
}

void check_boundaries(const Case& problem) {
  double net = 0;
  double gross = 0;
  for (int place = 0; place < 2 * problem.dimensions; ++place) {
    const int axis = place / 2;
    const Boundary& boundary = problem.boundaries[axis][place % 2];
    const std::string key = fmt::format("boundary.{}", side_names[place]);
    require(boundary.type != Type::periodic || problem.boundaries[axis][1 - place % 2].type == Type::periodic,
            key, fmt::format("is periodic, so boundary.{} must be too", side_names[place ^ 1]));
    require(are_finite(boundary.velocity), key, "must have a finite velocity");
    require(sticks(boundary) || boundary.velocity == Vector{}, key,
            "has a velocity, which only a wall or an inlet can have");
    require(boundary.type != Type::wall || boundary.velocity[axis] == 0, key,
            "is a wall, which can only move along itself; one that lets the fluid through is an inlet");
    require(!boundary.parabolic || boundary.type == Type::inlet, key,
            "has a profile, which only an inlet can have");
    double flow = boundary.velocity[axis] / problem.size[axis];
    for (int other = 0; boundary.parabolic && other < problem.dimensions; ++other) {
      require(other == axis || boundary.velocity[other] == 0, key,
              "is parabolic, so its velocity must be normal to it");
      flow *= other != axis && is_walled(problem, other) ? 2.0 / 3 : 1;
    }
    net += place % 2 == 0 ? flow : -flow;
    gross += std::abs(flow);
  }
  require(has_outlet(problem) || std::abs(net) <= 1e-9 * gross, "the fluid",
          "that the inlets bring has no way out: make a side an outlet");
}

void check_obstacles(const Case& problem) {
  using enum Obstacle::Shape;
  require(problem.obstacles.size() < 256, "a case",
          "can have 255 obstacles; a mask or an STL file can hold many bodies");
  std::set<std::string> names;
  for (const Obstacle& obstacle : problem.obstacles) {
    const std::string key = fmt::format("the obstacle '{}'", obstacle.name);
    require(names.insert(obstacle.name).second, key, "is not the only one of that name");
    if (obstacle.shape == sphere || obstacle.shape == cylinder) {
      require_positive(obstacle.radius, "the radius of " + key);
      require(are_finite(obstacle.center) && obstacle.axis >= 0 && obstacle.axis < 3, key,
              "needs a finite center, and an axis of 0 to 2");
    }
    for (int axis = 0; obstacle.shape == box && axis < problem.dimensions; ++axis) {
      require(obstacle.min[axis] < obstacle.max[axis], key,
              "must have its min below its max along every axis");
    }
    if (obstacle.shape == mesh) {
      require(
          !obstacle.triangles.empty() && obstacle.triangles.size() % 9 == 0 && are_finite(obstacle.triangles),
          key, "must be made of triangles, as STL is");
      const std::int64_t open = count_open_edges(obstacle.triangles);
      require(open == 0, key,
              fmt::format("is not a closed surface: {} edges of its triangles have no partner", open));
    }
    require(obstacle.shape != mask || (std::ranges::min(obstacle.mask_cells) > 0 &&
                                       std::ssize(obstacle.mask) == Box{{}, obstacle.mask_cells}.cells()),
            key, "must have a value for each cell of its mask");
  }
}

}  // namespace

void check(const Case& problem) {
  require(problem.dimensions == 2 || problem.dimensions == 3, "a case", "has two or three dimensions");
  for (int axis = 0; axis < problem.dimensions; ++axis) {
    require_positive(problem.size[axis], "domain.size");
    require(problem.cells[axis] >= 2 && problem.cells[axis] <= 1'000'000, "grid.cells",
            "must be from 2 to 1,000,000 along every axis");
  }
  require(problem.dimensions == 3 || problem.cells[2] == 1, "grid.cells",
          "must be 1 along z in two dimensions");
  require_positive(problem.viscosity, "fluid.viscosity");
  require_positive(problem.density, "fluid.density");
  require_positive(problem.end, "time.end", true);
  require_positive(problem.ramp, "time.ramp", true);
  require(problem.cfl > 0 && problem.cfl <= 1, "time.cfl", "must be above 0 and at most 1");
  require_positive(problem.reference_speed, "reference.speed", true);
  require_positive(problem.reference_length, "reference.length", true);
  require_positive(problem.reference_area, "reference.area", true);
  require_positive(problem.output.every, "output.every", true);
  require_positive(problem.output.fields_every, "output.fields_every", true);
  require_positive(problem.output.average_from.value_or(0), "output.average_from", true);
  require_positive(problem.lbm.smagorinsky, "lbm.smagorinsky", true);
  require_positive(problem.lbm.speed, "lbm.speed");
  require(are_finite(problem.origin) && are_finite(problem.acceleration),
          "domain.origin and fluid.acceleration", "must be finite");
  require(are_finite(problem.initial_velocity) && are_finite(problem.initial_field), "initial.velocity",
          "must be finite");
  require(problem.initial_field.empty() ||
              std::ssize(problem.initial_field) == problem.dimensions * shape_of(problem).count(),
          "initial.velocity", "must have each component for each cell");
  check_boundaries(problem);
  check_obstacles(problem);
  for (const Vector& probe : problem.output.probes) {
    check_within(problem, probe, "the probe");
  }
}

void check_within(const Case& problem, const Vector& point, std::string_view what) {
  for (int axis = 0; axis < problem.dimensions; ++axis) {
    const double share = (point[axis] - problem.origin[axis]) / problem.size[axis];
    require(share >= -1e-9 && share <= 1 + 1e-9, fmt::format("{} {}", what, text_of(problem, point)),
            fmt::format("is outside the domain, whose {} is from {} to {}", "xyz"[axis], problem.origin[axis],
                        problem.origin[axis] + problem.size[axis]));
  }
}

Shape shape_of(const Case& problem) {
  const int cut = problem.dimensions - 1;
  return {problem.cells, {1, 1, cut - 1}, cut, is_periodic(problem, cut)};
}

bool has_outlet(const Case& problem) {
  return std::ranges::any_of(
      problem.boundaries.begin(), problem.boundaries.begin() + problem.dimensions,
      [](const auto& sides) { return sides[0].type == Type::outlet || sides[1].type == Type::outlet; });
}

double cell_volume(const Case& problem) {
  return spacing(problem, 0) * spacing(problem, 1) * (problem.dimensions == 3 ? spacing(problem, 2) : 1);
}

Box cells_beside(const Cell& cells, int axis, int side) {
  Box layer{{}, cells};
  layer.begin[axis] = side * (cells[axis] - 1);
  layer.end[axis] = layer.begin[axis] + 1;
  return layer;
}

Vector position_of(const Case& problem, const Cell& cell, const Vector& within) {
  Vector point{};
  for (int axis = 0; axis < problem.dimensions; ++axis) {
    point[axis] = problem.origin[axis] + (cell[axis] + within[axis]) * spacing(problem, axis);
  }
  return point;
}

std::string text_of(const Case& problem, const Vector& point) {
  return fmt::format("({:g})", fmt::join(point.begin(), point.begin() + problem.dimensions, ", "));
}

Vector velocity_on(const Case& problem, int axis, int side, const Vector& point) {
  const Boundary& boundary = problem.boundaries[axis][side];
  Vector velocity = boundary.velocity;
  for (int other = 0; boundary.parabolic && other < problem.dimensions; ++other) {
    if (other == axis || !is_walled(problem, other)) {
      continue;
    }
    // Against a side that is no wall, the profile has its peak.
    const double share = std::clamp((point[other] - problem.origin[other]) / problem.size[other], 0.0, 1.0);
    const double across = problem.boundaries[other][0].type != Type::wall   ? share
                          : problem.boundaries[other][1].type != Type::wall ? 1 - share
                                                                            : 2 * share - 1;
    velocity[axis] *= 1 - across * across;
  }
  return velocity;
}

double ramp_at(const Case& problem, double time) {
  return time >= problem.ramp ? 1 : (1 - std::cos(std::numbers::pi * time / problem.ramp)) / 2;
}

double given_speed(const Case& problem) {
  double speed = std::max(problem.reference_speed, length_of(problem.initial_velocity));
  for (const auto& sides : problem.boundaries) {
    speed = std::max({speed, length_of(sides[0].velocity), length_of(sides[1].velocity)});
  }
  const std::size_t cells = problem.initial_field.size() / problem.dimensions;
  double most = 0;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    double square = 0;
    for (int axis = 0; axis < problem.dimensions; ++axis) {
      square += std::pow(problem.initial_field[axis * cells + cell], 2);
    }
    most = std::max(most, square);
  }
  return std::max(speed, std::sqrt(most));
}

double record_interval(const Case& problem) {
  if (problem.output.every > 0) {
    return problem.output.every;
  }
  const double side = *std::min_element(problem.size.begin(), problem.size.begin() + problem.dimensions);
  const double interval = side / 50 /
                          std::max({given_speed(problem), problem.viscosity / side,
                                    std::sqrt(length_of(problem.acceleration) * side)});
  const double decade = std::pow(10, std::floor(std::log10(interval) + 1e-9));
  const double round = decade * (interval >= 4.999 * decade ? 5 : interval >= 1.999 * decade ? 2 : 1);
  const double snapshots = problem.output.fields_every;
  return snapshots > 0 ? snapshots / std::ceil(snapshots / round - 1e-9) : round;
}

}  // namespace headrace::flow

#include "flow/case/solids.hpp"

#include <algorithm>
#include <cmath>

namespace headrace::flow {

bool SolidMap::is_near(const Cell& cell) const {
  for (int z = std::max(cell[2] - 1, box.begin[2]); !rows.empty() && z < std::min(cell[2] + 2, box.end[2]);
       ++z) {
    for (int y = cell[1] - 1; y <= cell[1] + 1; ++y) {
      if (rows[row_of({0, y, z})] != 0) {
        return true;
      }
    }
  }
  return false;
}

Solids::Solids(const Case& problem) : problem_(&problem) {
  for (const Obstacle& obstacle : problem.obstacles) {
    surfaces_.push_back(obstacle.shape == Obstacle::Shape::mesh ? std::optional(Surface(obstacle.triangles))
                                                                : std::nullopt);
  }
}

bool Solids::contains(std::size_t number, const Vector& point) const {
  using enum Obstacle::Shape;
  const Obstacle& obstacle = problem_->obstacles[number];
  if (obstacle.shape == mesh) {
    return surfaces_[number]->contains(point);
  }
  double square = 0;
  Cell in_mask{};
  for (int axis = 0; axis < problem_->dimensions; ++axis) {
    if (obstacle.shape == box && (point[axis] < obstacle.min[axis] || point[axis] > obstacle.max[axis])) {
      return false;
    }
    const double away =
        obstacle.shape == cylinder && axis == obstacle.axis ? 0 : point[axis] - obstacle.center[axis];
    square += away * away;
    if (obstacle.shape == mask) {
      const double share = (point[axis] - problem_->origin[axis]) / problem_->size[axis];
      in_mask[axis] =
          std::clamp(static_cast<int>(share * obstacle.mask_cells[axis]), 0, obstacle.mask_cells[axis] - 1);
    }
  }
  if (obstacle.shape == mask) {
    return obstacle.mask[(std::int64_t{in_mask[2]} * obstacle.mask_cells[1] + in_mask[1]) *
                             obstacle.mask_cells[0] +
                         in_mask[0]] != 0;
  }
  return obstacle.shape == box || square <= obstacle.radius * obstacle.radius;
}

int Solids::obstacle_at(Vector point) const {
  for (int axis = 0; axis < problem_->dimensions; ++axis) {
    const double low = problem_->origin[axis];
    const double size = problem_->size[axis];
    if (point[axis] < low || point[axis] > low + size) {
      const double side = point[axis] < low ? low : low + size;
      point[axis] = is_periodic(*problem_, axis) ? point[axis] + (point[axis] < low ? size : -size)
                                                 : 2 * side - point[axis];
    }
  }
  for (std::size_t obstacle = 0; obstacle < surfaces_.size(); ++obstacle) {
    if (contains(obstacle, point)) {
      return static_cast<int>(obstacle) + 1;
    }
  }
  return 0;
}

double Solids::crossing(const Vector& fluid, const Vector& solid) const {
  constexpr int halvings = 24;
  double share = 0.5;
  for (int halving = 2; halving <= halvings; ++halving) {
    Vector point{};
    std::ranges::transform(fluid, solid, point.begin(),
                           [&](double from, double to) { return from + share * (to - from); });
    share += std::ldexp(obstacle_at(point) != 0 ? -1.0 : 1.0, -halving);
  }
  return share;
}

SolidMap Solids::map(CpuExecutor& cpu, const Grid& grid, const Vector& within) const {
  SolidMap found{grid.box()};
  for (int axis = 0; axis < problem_->dimensions; ++axis) {
    --found.box.begin[axis];
    ++found.box.end[axis];
  }
  if (surfaces_.empty()) {
    return found;
  }
  found.obstacles.resize(found.box.cells());
  found.rows.resize(found.box.rows());
  const int columns = found.box.extent(0);
  cpu.parallel_for(found.box.rows(), 8, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      cpu.cancellation().throw_if_requested();
      Cell cell = grid.global(found.box.cell(row * columns));
      for (int column = 0; column < columns; ++column, ++cell[0]) {
        const int obstacle = obstacle_at(position_of(*problem_, cell, within));
        found.obstacles[row * columns + column] = obstacle;
        found.rows[row] |= obstacle;
      }
    }
  });
  return found;
}

}  // namespace headrace::flow

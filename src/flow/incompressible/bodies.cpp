#include "flow/incompressible/bodies.hpp"

#include <cmath>
#include <limits>

#include "headrace/kernel/dispatch.hpp"

namespace headrace::flow {

template <class T>
Bodies<T>::Bodies(const Stage& stage)
    : stage_(&stage), dry_cells_(stage.domain->executor(), find_dry_faces()) {
  std::vector<HeldFace<T>> faces;
  for (int axis = 0; axis < stage.problem->dimensions && !stage.problem->obstacles.empty(); ++axis) {
    add_faces(axis, faces);
  }
  faces_ = Buffer<HeldFace<T>>(stage.domain->executor(), view_of(faces));
  taken_ = Buffer<T>(stage.domain->executor(), faces_.size());
  begin_step();
}

template <class T>
void Bodies<T>::add_faces(int axis, std::vector<HeldFace<T>>& faces) {
  const Case& problem = *stage_->problem;
  const Grid& grid = stage_->domain->grid();
  Vector within = cell_centre;
  within[axis] = 0;
  const SolidMap map = stage_->solids->map(stage_->domain->team().context().cpu(), grid, within);
  const auto add = [&](const Cell& cell) {
    int obstacle = map.at(cell);
    HeldFace<T> face{axis * grid.size + grid.index(cell), 0, 0};
    if (obstacle != 0) {
      face = {face.index, std::numeric_limits<T>::infinity(), static_cast<T>(problem.acceleration[axis])};
    }
    for (int side = 0; side < 2 * problem.dimensions && map.at(cell) == 0; ++side) {
      Cell other = cell;
      other[side / 2] += side % 2 * 2 - 1;
      if (map.at(other) != 0) {
        obstacle = map.at(other);
        const double way = stage_->solids->crossing(position_of(problem, grid.global(cell), within),
                                                    position_of(problem, grid.global(other), within));
        face.damping +=
            static_cast<T>(problem.viscosity * (1 / way - 1) / std::pow(spacing(problem, side / 2), 2));
      }
    }
    if (obstacle != 0) {
      faces.push_back(face);
      sums_.push_back(3 * (obstacle - 1) + axis);
    }
  };
  for (std::int64_t row = 0; row < grid.box().rows(); ++row) {
    Cell cell = grid.box().cell(row * grid.cells[0]);
    for (const bool is_near = map.is_near(cell); is_near && cell[0] < grid.cells[0]; ++cell[0]) {
      // A face on a side is the boundary's.
      if (grid.global(cell)[axis] > 0 || is_periodic(problem, axis)) {
        add(cell);
      }
    }
  }
}

/// Returns their cells.
template <class T>
std::vector<std::int64_t> Bodies<T>::find_dry_faces() {
  const Case& problem = *stage_->problem;
  const Grid& grid = stage_->domain->grid();
  std::vector<std::int64_t> cells;
  for (int side = 0; side < 2 * problem.dimensions && !problem.obstacles.empty(); ++side) {
    const int axis = side / 2;
    if (is_periodic(problem, axis) || !grid.reaches(axis, side % 2)) {
      continue;
    }
    const double area = (1 - side % 2 * 2) * cell_volume(problem) / spacing(problem, axis);
    const Box layer = cells_beside(grid.cells, axis, side % 2);
    for (std::int64_t number = 0; number < layer.cells(); ++number) {
      if (const int obstacle = stage_->cells->at(layer.cell(number)); obstacle != 0) {
        cells.push_back(grid.index(layer.cell(number)));
        dry_faces_.push_back({3 * (obstacle - 1) + axis, area});
      }
    }
  }
  return cells;
}

template <class T>
std::vector<double> Bodies<T>::dry_forces(const T* pressure, double level) {
  std::vector<double> sums(3 * stage_->problem->obstacles.size());
  const std::vector<T> values = dry_cells_.pick(pressure);
  for (std::size_t face = 0; face < dry_faces_.size(); ++face) {
    sums[dry_faces_[face].sum] += stage_->problem->density * dry_faces_[face].area * (values[face] - level);
  }
  return stage_->domain->team().sum(sums);
}

template <class T>
void Bodies<T>::hold_back(T* velocity, double step) {
  kernel::dispatch(stage_->domain->executor(), [&](auto& device) {
    hold<T>(device, faces_.view(), static_cast<T>(step), velocity, taken_.data());
  });
}

template <class T>
std::vector<double> Bodies<T>::impulses() const {
  const Case& problem = *stage_->problem;
  const double mass = problem.density * cell_volume(problem);
  std::vector<double> sums(3 * problem.obstacles.size());
  const std::vector<T> taken = taken_.download();
  for (std::size_t face = 0; face < taken.size(); ++face) {
    sums[sums_[face]] += mass * taken[face];
  }
  return stage_->domain->team().sum(sums);
}

template class Bodies<float>;
template class Bodies<double>;

}  // namespace headrace::flow

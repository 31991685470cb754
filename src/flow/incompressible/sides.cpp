#include "flow/incompressible/sides.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "headrace/kernel/dispatch.hpp"

namespace headrace::flow {
namespace {

using Type = Boundary::Type;

}  // namespace

template <class T>
Sides<T>::Sides(const Stage& stage) : stage_(&stage) {
  std::array<std::vector<std::int64_t>, 3> indices;
  for (int side = 0; side < 2 * stage.problem->dimensions; ++side) {
    const Type type = stage.problem->boundaries[side / 2][side % 2].type;
    if ((type == Type::inlet || type == Type::outlet) && stage.domain->grid().reaches(side / 2, side % 2)) {
      add_faces(side / 2, side % 2, indices);
    }
  }
  std::vector<double> sums(3);
  for (const Face& face : faces_) {
    sums[0] += face.inflow ? 0 : std::abs(face.area);
    sums[1] -= face.area * face.inflow.value_or(0);
    sums[2] += std::abs(face.area * face.inflow.value_or(0));
  }
  sums = stage.domain->team().sum(sums);
  outlet_area_ = sums[0];
  open_areas_ = sums_over_outlets(std::vector<T>(faces_.size(), 1));
  for (int side = 0; side < std::ssize(open_areas_); ++side) {
    outlets_.insert(outlets_.end(), open_areas_[side] > 0 ? 1 : 0, side);
  }
  inflow_ = sums[1];
  if (outlet_area_ == 0 && std::abs(inflow_) > 1e-9 * sums[2]) {
    throw InputError(
        "on this grid the inlets bring more or less than leaves, and no outlet is free of obstacles");
  }
  if (outlet_area_ > 0 || sums[2] > 0) {
    on_faces_.emplace(stage.domain->executor(), indices[0]);
    inside_.emplace(stage.domain->executor(), indices[1]);
    cells_.emplace(stage.domain->executor(), indices[2]);
  }
}

template <class T>
void Sides<T>::add_faces(int axis, int side, std::array<std::vector<std::int64_t>, 3>& indices) {
  const Case& problem = *stage_->problem;
  const Grid& grid = stage_->domain->grid();
  const Box layer = cells_beside(grid.cells, axis, side);
  Vector within = cell_centre;
  within[axis] = side;
  double area = 2 * side - 1;
  for (int other = 0; other < problem.dimensions; ++other) {
    area *= other == axis ? 1 : spacing(problem, other);
  }
  for (std::int64_t number = 0; number < layer.cells(); ++number) {
    const Cell cell = layer.cell(number);
    const Vector place = position_of(problem, grid.global(cell), within);
    Face& face = faces_.emplace_back(Face{area, spacing(problem, axis), std::nullopt, 2 * axis + side});
    if (stage_->cells->at(cell) != 0) {
      face.inflow = 0;
    } else if (problem.boundaries[axis][side].type == Type::inlet) {
      face.inflow = velocity_on(problem, axis, side, place)[axis];
    }
    indices[0].push_back(axis * grid.size + grid.index(cell) + side * grid.stride[axis]);
    indices[1].push_back(axis * grid.size + grid.index(cell) + (1 - side) * grid.stride[axis]);
    indices[2].push_back(grid.index(cell));
  }
}

template <class T>
void Sides<T>::open_faces(const T* before, T* after, double time, double step) {
  if (!on_faces_) {
    return;
  }
  const double ramp = ramp_at(*stage_->problem, time);
  double speed = outlet_area_ > 0 ? std::max(ramp * inflow_ / outlet_area_, 0.0) : 0;
  std::vector<T> values = on_faces_->pick(before);
  if (outlets() > 1) {
    // The fluid may also come in by an outlet.
    const std::vector<double> flows = sums_over_outlets(values);
    speed = std::transform_reduce(flows.begin(), flows.end(), 0.0, std::plus(),
                                  [](double flow) { return std::abs(flow); }) /
            outlet_area_;
  }
  const std::vector<T> inside = inside_->pick(before);
  double excess = 0;
  for (std::size_t number = 0; number < faces_.size(); ++number) {
    const Face& face = faces_[number];
    // At the start there is no step, and an outlet takes the flow inside it.
    const double share = step == 0 ? 1 : std::min(speed * step / face.width, 1.0);
    values[number] = static_cast<T>(face.inflow ? ramp * *face.inflow
                                                : values[number] + share * (inside[number] - values[number]));
    excess += face.area * values[number];
  }
  excess = stage_->domain->team().sum({excess})[0];
  for (std::size_t number = 0; number < faces_.size(); ++number) {
    if (!faces_[number].inflow) {
      values[number] -= static_cast<T>(std::copysign(1.0, faces_[number].area) * excess / outlet_area_);
    }
  }
  on_faces_->place(after, values);
}

template <class T>
double Sides<T>::mean_at_outlets(const T* field) {
  if (outlet_area_ == 0) {
    return 0;
  }
  const std::vector<double> sums = sums_over_outlets(cells_->pick(field));
  return std::reduce(sums.begin(), sums.end()) / outlet_area_;
}

/// For each side, of a value for each face times its area.
template <class T>
std::vector<double> Sides<T>::sums_over_outlets(const std::vector<T>& values) const {
  std::vector<double> sums(open_areas_.size());
  for (std::size_t number = 0; number < faces_.size(); ++number) {
    sums[faces_[number].side] += faces_[number].inflow ? 0 : std::abs(faces_[number].area) * values[number];
  }
  return stage_->domain->team().sum(sums);
}

template <class T>
std::vector<double> Sides<T>::mean_at_each_outlet(const T* field) {
  const std::vector<double> sums = sums_over_outlets(cells_->pick(field));
  std::vector<double> means(outlets());
  std::ranges::transform(outlets_, means.begin(), [&](int side) { return sums[side] / open_areas_[side]; });
  return means;
}

template <class T>
void Sides<T>::add_outflows(T* velocity, const std::vector<double>& flows) {
  std::vector<T> values = on_faces_->pick(velocity);
  for (std::size_t number = 0; number < faces_.size(); ++number) {
    if (const Face& face = faces_[number]; !face.inflow) {
      const double flow = flows[std::ranges::find(outlets_, face.side) - outlets_.begin()];
      values[number] += static_cast<T>(std::copysign(1.0, face.area) * flow / open_areas_[face.side]);
    }
  }
  on_faces_->place(velocity, values);
}

/// The offsets are from the first layer of cells.
template <class T>
void Sides<T>::add_rules(int axis, int side, T* velocity, T* scalar, double ramp, GhostRule<T>* rules) const {
  const Grid& grid = stage_->domain->grid();
  const Boundary& boundary = stage_->problem->boundaries[axis][side];
  const std::int64_t last = (grid.cells[axis] - 1) * grid.stride[axis];
  const std::int64_t ghost = side == 0 ? -grid.stride[axis] : last + grid.stride[axis];
  const std::int64_t source = (side == 0) == (boundary.type == Type::periodic) ? last : 0;
  if (scalar != nullptr) {
    rules[3] = {scalar + ghost, scalar + source};
  }
  for (int component = 0; velocity != nullptr && component <= grid.cut; ++component) {
    T* const field = velocity + component * grid.size;
    if (boundary.type == Type::periodic || (component != axis && !sticks(boundary))) {
      rules[component] = {field + ghost, field + source};
    } else if (component != axis) {
      rules[component] = {field + ghost, field + source, -1,
                          static_cast<T>(2 * ramp * boundary.velocity[component])};
    } else if (boundary.type == Type::wall || boundary.type == Type::slip) {
      rules[component] = {field + side * ghost, nullptr, 0};
    }
  }
}

template <class T>
void Sides<T>::fill_ghosts(T* velocity, T* scalar, Planes planes, double time) const {
  const Grid& grid = stage_->domain->grid();
  const Case& problem = *stage_->problem;
  const auto ends_here = [&](int side) {
    return !is_periodic(problem, grid.cut) && grid.reaches(grid.cut, side) &&
           (side == 0 ? planes.begin == 0 : planes.end == grid.cells[grid.cut]);
  };
  for (int axis = 0; axis <= grid.cut; ++axis) {
    GhostRules<T> rules{};
    for (int side = 0; side < 2; ++side) {
      if (axis != grid.cut || ends_here(side)) {
        add_rules(axis, side, velocity, scalar, ramp_at(problem, time), &rules[4 * side]);
      }
    }
    // The last faces of the later axes need ghosts too.
    Box layer = grid.layer(axis, 0, planes);
    for (int later = axis + 1; later <= grid.cut; ++later) {
      layer.end[later] += later != grid.cut || ends_here(1) ? 1 : 0;
    }
    if (std::ranges::any_of(rules, [](const GhostRule<T>& rule) { return rule.to != nullptr; })) {
      kernel::dispatch(stage_->domain->executor(),
                       [&](auto& device) { set_ghosts(device, grid, layer, rules); });
    }
  }
}

template class Sides<float>;
template class Sides<double>;

}  // namespace headrace::flow

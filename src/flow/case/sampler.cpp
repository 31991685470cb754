#include "flow/case/sampler.hpp"

#include <algorithm>
#include <cmath>

namespace headrace::flow {
namespace {

/// A cell's centre along one axis, or a side.
struct Node {
  double place = 0;  ///< In cells.
  int cell = 0;
  int side = -1;
  double weight = 1;
};

/// The nearest so many, with Lagrange's weights.
std::vector<Node> nodes_along(const Case& problem, int axis, double coordinate, std::size_t count,
                              bool with_sides) {
  if (axis >= problem.dimensions) {
    return {Node()};
  }
  const int cells = problem.cells[axis];
  const double place = std::clamp((coordinate - problem.origin[axis]) / spacing(problem, axis), 0.0,
                                  static_cast<double>(cells));
  std::vector<Node> nodes;
  for (int cell = static_cast<int>(place) - 4; cell <= static_cast<int>(place) + 4; ++cell) {
    if (is_periodic(problem, axis) || (cell >= 0 && cell < cells)) {
      nodes.push_back({cell + 0.5, (cell + 4 * cells) % cells});
    } else if (const int side = cell < 0 ? 0 : 1;
               with_sides && (cell == -1 || cell == cells) && sticks(problem.boundaries[axis][side])) {
      nodes.push_back({static_cast<double>(side * cells), 0, side});
    }
  }
  const auto after =
      std::ranges::find_if(nodes, [&](const Node& node) { return node.place > place; }) - nodes.begin();
  count = std::min(count, nodes.size());
  const auto first = std::clamp<std::ptrdiff_t>(after - count / 2, 0, nodes.size() - count);
  nodes = {nodes.begin() + first, nodes.begin() + first + count};
  for (Node& node : nodes) {
    for (const Node& other : nodes) {
      node.weight *= &other == &node ? 1 : (place - other.place) / (node.place - other.place);
    }
  }
  return nodes;
}

struct Corner {
  Cell cell{};
  double weight = 1;
  std::optional<Vector> velocity{};  ///< If it is on a side.
  bool is_solid = false;
};

std::vector<Corner> corners_of(const Stage& stage, const Vector& point, std::size_t count, bool with_sides) {
  const Case& problem = *stage.problem;
  std::array<std::vector<Node>, 3> nodes;
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    nodes[axis] = nodes_along(problem, axis, point[axis], count, with_sides);
    box.end[axis] = static_cast<int>(nodes[axis].size());
  }
  std::vector<Corner> corners(box.cells());
  for (std::int64_t number = 0; number < box.cells(); ++number) {
    Corner& corner = corners[number];
    Vector places{};
    for (int axis = 0; axis < 3; ++axis) {
      const Node& node = nodes[axis][box.cell(number)[axis]];
      corner.cell[axis] = node.cell;
      corner.weight *= node.weight;
      places[axis] = node.place;
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (const int side = nodes[axis][box.cell(number)[axis]].side; side >= 0) {
        corner.velocity = velocity_on(problem, axis, side, position_of(problem, {}, places));
      }
    }
    corner.is_solid = !corner.velocity && stage.solids->obstacle_at(position_of(problem, corner.cell)) != 0;
  }
  return corners;
}

}  // namespace

template <class T>
Sampler<T>::Sampler(const Stage& stage, const std::vector<Vector>& points)
    : stage_(&stage), count_(points.size()), from_sides_(points.size()) {
  for (const bool of_velocity : {false, true}) {
    for (std::size_t number = 0; number < points.size(); ++number) {
      add_point(number, points[number], of_velocity);
    }
    lists_.emplace_back(stage.domain->executor(), terms_[of_velocity].cells);
  }
}

template <class T>
void Sampler<T>::add_point(std::size_t number, const Vector& point, bool of_velocity) {
  if (of_velocity && stage_->solids->obstacle_at(point) != 0) {
    return;
  }
  std::vector<Corner> corners = corners_of(*stage_, point, 4, of_velocity);
  if (std::ranges::any_of(corners, &Corner::is_solid)) {
    corners = corners_of(*stage_, point, 2, of_velocity);
  }
  double total = 0;
  for (const Corner& corner : corners) {
    total += corner.is_solid && !of_velocity ? 0 : corner.weight;
  }
  const Grid& grid = stage_->domain->grid();
  for (const Corner& corner : corners) {
    for (int axis = 0; corner.velocity && axis < 3; ++axis) {
      from_sides_[number][axis] += corner.weight * (*corner.velocity)[axis];
    }
    if (!corner.velocity && !corner.is_solid && total != 0 && grid.owns(grid.local(corner.cell))) {
      terms_[of_velocity].terms.push_back({number, corner.weight / total});
      terms_[of_velocity].cells.push_back(grid.index(grid.local(corner.cell)));
    }
  }
}

template <class T>
std::vector<double> Sampler<T>::sample(FieldSet<T>& fields, double time) {
  if (count_ == 0) {
    return {};
  }
  const int width = fields.count();
  std::vector<double> values(count_ * width);
  for (int field = 0; field < width; ++field) {
    const bool of_velocity = field + 1 < width;
    const std::vector<T> picked = lists_[of_velocity].pick(fields[field]);
    for (std::size_t place = 0; place < picked.size(); ++place) {
      const Term& term = terms_[of_velocity].terms[place];
      values[term.point * width + field] += term.weight * picked[place];
    }
    for (std::size_t point = 0; of_velocity && stage_->domain->team().leads() && point < count_; ++point) {
      values[point * width + field] += ramp_at(*stage_->problem, time) * from_sides_[point][field];
    }
  }
  return stage_->domain->team().sum(values);
}

template class Sampler<float>;
template class Sampler<double>;

}  // namespace headrace::flow

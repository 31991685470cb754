#include "particles/system/cell.hpp"

#include <algorithm>
#include <numbers>

namespace headrace::particles {
namespace {

constexpr double degree = std::numbers::pi / 180;

Vector unit(const Vector& vector) {
  const double size = length(vector);
  return {vector.x / size, vector.y / size, vector.z / size};
}

}  // namespace

Vector periodic_axes(const Cell& cell) {
  return {cell.periodic[0] ? 1.0 : 0, cell.periodic[1] ? 1.0 : 0, cell.periodic[2] ? 1.0 : 0};
}

Basis duals_of(const Cell& cell) {
  const double inverse = 1 / cell.volume();
  const auto& [a, b, c] = cell.edges;
  return {inverse * cross(b, c), inverse * cross(c, a), inverse * cross(a, b)};
}

Vector image_of(const Cell& cell, const Basis& duals, const Vector& point) {
  Vector image = project(duals, point - cell.origin);
  for (int axis = 0; axis < 3; ++axis) {
    image[axis] = cell.periodic[axis] ? std::floor(image[axis]) : 0;
  }
  return image;
}

CellShape shape_of(const Cell& cell) {
  CellShape shape;
  for (int axis = 0; axis < 3; ++axis) {
    shape.lengths[axis] = length(cell.edges[axis]);
    shape.angles[axis] =
        std::acos(dot(unit(cell.edges[(axis + 1) % 3]), unit(cell.edges[(axis + 2) % 3]))) / degree;
  }
  return shape;
}

Cell cell_of(const CellShape& shape) {
  // A right angle's cosine is exactly 0 this way.
  const auto cosine = [&](int axis) { return std::sin((90 - shape.angles[axis]) * degree); };
  const double sine = std::sin(shape.angles.z * degree);
  const double lean = (cosine(0) - cosine(1) * cosine(2)) / sine;
  const double height = std::sqrt(1 - cosine(1) * cosine(1) - lean * lean);
  return {.edges = {Vector{shape.lengths.x, 0, 0}, shape.lengths.y * Vector{cosine(2), sine, 0},
                    shape.lengths.z * Vector{cosine(1), lean, height}},
          .periodic = {true, true, true}};
}

Basis standard_axes(const Cell& cell) {
  const Vector first = unit(cell.edges[0]);
  const Vector third = unit(cross(cell.edges[0], cell.edges[1]));
  return {first, cross(third, first), third};
}

Cell cell_around(std::span<const Vector> points) {
  constexpr double room = 10;
  Cell cell;
  for (int axis = 0; axis < 3 && !points.empty(); ++axis) {
    const auto [least, most] =
        std::ranges::minmax(points, {}, [axis](const Vector& point) { return point[axis]; });
    cell.origin[axis] = least[axis] - room;
    cell.edges[axis][axis] = most[axis] - least[axis] + 2 * room;
  }
  return cell;
}

Cell stretched(Cell cell, const Vector& factors) {
  for (Vector& edge : cell.edges) {
    edge = factors * edge;
  }
  cell.origin = factors * cell.origin;
  return cell;
}

}  // namespace headrace::particles

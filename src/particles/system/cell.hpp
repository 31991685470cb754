// The geometry of a cell.
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "headrace/particles/system.hpp"

namespace headrace::particles {

using Basis = std::array<Vector, 3>;

HEADRACE_HOST_DEVICE inline double length(const Vector& vector) {
  return std::sqrt(square(vector));
}

inline bool is_finite(const Vector& vector) {
  return std::isfinite(vector.x) && std::isfinite(vector.y) && std::isfinite(vector.z);
}

/// The sum of so much of each.
HEADRACE_HOST_DEVICE inline Vector combine(const Basis& basis, const Vector& amounts) {
  return amounts.x * basis[0] + amounts.y * basis[1] + amounts.z * basis[2];
}

HEADRACE_HOST_DEVICE inline Vector project(const Basis& basis, const Vector& vector) {
  return {dot(basis[0], vector), dot(basis[1], vector), dot(basis[2], vector)};
}

/// 1 for each axis that is periodic, and 0 for a free one.
Vector periodic_axes(const Cell& cell);

/// Projecting on these gives a vector in edges of the cell.
Basis duals_of(const Cell& cell);

/// How many whole edges a point lies from the cell, along its periodic axes.
Vector image_of(const Cell& cell, const Basis& duals, const Vector& point);

/// Lengths, and angles in degrees: alpha is between the second edge and the third.
struct CellShape {
  Vector lengths;
  Vector angles;
};
CellShape shape_of(const Cell& cell);

/// Periodic, with its first edge along x and its second in the plane of x and y. Its volume is NaN if the
/// angles make no cell.
Cell cell_of(const CellShape& shape);

/// The axes in which the cell lies so.
Basis standard_axes(const Cell& cell);

/// A free one, with some room.
Cell cell_around(std::span<const Vector> points);

Cell stretched(Cell cell, const Vector& factors);

}  // namespace headrace::particles

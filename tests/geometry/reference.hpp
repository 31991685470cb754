// Geometry in unbounded integers, by brute force.
#pragma once

#include <cstdint>
#include <vector>

#include "geometry/vector3.hpp"

namespace headrace::geometry::reference {

/// As geometry::side and geometry::turn.
int side(const Vector3& a, const Vector3& b, const Vector3& c, const Vector3& point);
int turn(const Vector3& a, const Vector3& b, const Vector3& c);

struct Hull {
  int span = 0;
  std::vector<std::int64_t> vertices;  ///< In rising order, and of equal points the first.
};

/// It takes time in the fourth power of the number of points.
Hull hull(const std::vector<Vector3>& points);

}  // namespace headrace::geometry::reference

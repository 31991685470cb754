// Lengths and normals in extended precision, on the host.
#pragma once

#include <cmath>

#include "geometry/predicates.hpp"
#include "geometry/vector3.hpp"

namespace headrace::geometry {

using Precise = Triple<long double>;

/// The bits that extended precision has to spare, and two of the result's.
inline constexpr long double most_cancellation = 0x1p13L;

inline Precise difference(const Vector3& to, const Vector3& from) {
  return Precise{to.x, to.y, to.z} - Precise{from.x, from.y, from.z};
}

inline long double length(const Precise& vector) {
  return std::sqrt(dot(vector, vector));
}

/// As long as twice the triangle's area. It is taken exactly if much cancels.
inline Precise normal_of(const Vector3& a, const Vector3& b, const Vector3& c) {
  const Precise normal = cross(difference(b, a), difference(c, a));
  const Precise bound = cross_bound(difference(b, a), difference(c, a));
  if (bound.x + bound.y + bound.z <= most_cancellation * length(normal)) {
    return normal;
  }
  return {exact_area(a, b, c, 1, 2).value(), exact_area(a, b, c, 2, 0).value(),
          exact_area(a, b, c, 0, 1).value()};
}

}  // namespace headrace::geometry

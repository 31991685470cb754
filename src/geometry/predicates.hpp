// On which side of a line or a plane a point lies, exactly, for all finite doubles and on either device.
//
// The determinant is first taken in floating point. Its sign stands if it passes the bound on the rounding
// error from Shewchuk, "Adaptive Precision Floating-Point Arithmetic and Fast Robust Geometric Predicates"
// (1997), which fused multiply-adds only loosen. Underflow has a term of its own. Overflow gives a NaN or an
// infinite bound, which no comparison passes. All other cases are summed exactly.
#pragma once

#include <cmath>

#include "geometry/exact_sum.hpp"
#include "geometry/vector3.hpp"
#include "headrace/core/view.hpp"

namespace headrace::geometry {

/// Far above all that a few operations can lose by underflow.
inline constexpr double underflow_allowance = 0x1p-1000;

/// By Knuth's two-sum.
HEADRACE_HOST_DEVICE inline bool difference_is_exact(double one, double other) {
  const double difference = one - other;
  const double virtual_other = one - difference;
  return (one - (difference + virtual_other)) + (virtual_other - other) == 0;
}

HEADRACE_HOST_DEVICE inline bool difference_is_exact(const Vector3& one, const Vector3& other) {
  return difference_is_exact(one.x, other.x) && difference_is_exact(one.y, other.y) &&
         difference_is_exact(one.z, other.z);
}

/// Twice the signed area of a triangle's shadow on the plane of two axes.
HEADRACE_HOST_DEVICE inline ExactNumber exact_area(const Vector3& a, const Vector3& b, const Vector3& c,
                                                   int first_axis = 0, int second_axis = 1) {
  ExactSum<6> sum;
  const auto add_edge = [&](const Vector3& from, const Vector3& to) {
    sum.add(from[first_axis], to[second_axis]);
    sum.add(-to[first_axis], from[second_axis]);
  };
  add_edge(a, b);
  add_edge(b, c);
  add_edge(c, a);
  return sum.total();
}

/// 1 if the shadows of a, b and c turn left, -1 if they turn right, and 0 if they are on a line.
HEADRACE_HOST_DEVICE inline int turn(const Vector3& a, const Vector3& b, const Vector3& c, int first_axis = 0,
                                     int second_axis = 1) {
  const double left = (b[first_axis] - a[first_axis]) * (c[second_axis] - a[second_axis]);
  const double right = (b[second_axis] - a[second_axis]) * (c[first_axis] - a[first_axis]);
  if (std::abs(left - right) > 0x1p-51 * (std::abs(left) + std::abs(right)) + underflow_allowance) {
    return left > right ? 1 : -1;
  }
  return exact_area(a, b, c, first_axis, second_axis).sign();
}

HEADRACE_HOST_DEVICE inline bool collinear(const Vector3& a, const Vector3& b, const Vector3& c) {
  return turn(a, b, c, 0, 1) == 0 && turn(a, b, c, 1, 2) == 0 && turn(a, b, c, 2, 0) == 0;
}

/// Six times the signed volume of a tetrahedron. It is kept out of line, and out of its callers' registers.
HEADRACE_HOST_DEVICE inline __attribute__((noinline)) ExactNumber exact_volume(Vector3 a, Vector3 b,
                                                                               Vector3 c, Vector3 point) {
  ExactSum<24> sum;
  const auto add_determinant = [&sum](const Vector3& u, const Vector3& v, const Vector3& w) {
    for (int axis = 0; axis < 3; ++axis) {
      sum.add(u[axis], v[(axis + 1) % 3], w[(axis + 2) % 3]);
      sum.add(-u[axis], v[(axis + 2) % 3], w[(axis + 1) % 3]);
    }
  };
  if (difference_is_exact(b, a) && difference_is_exact(c, a) && difference_is_exact(point, a)) {
    add_determinant(b - a, c - a, point - a);
  } else {
    add_determinant(b, c, point);
    add_determinant(c, a, point);
    add_determinant(a, b, point);
    add_determinant(b, a, c);
  }
  return sum.total();
}

/// 1 if the point is on the side from which a, b and c go counterclockwise, -1 on the other, 0 in their
/// plane.
HEADRACE_HOST_DEVICE inline int side(const Vector3& a, const Vector3& b, const Vector3& c,
                                     const Vector3& point) {
  const Vector3 u = b - a;
  const Vector3 v = c - a;
  const Vector3 w = point - a;
  const double volume = dot(cross(u, v), w);
  const Vector3 reach = magnitudes(w);
  if (std::abs(volume) >
      0x1p-50 * dot(cross_bound(u, v), reach) + underflow_allowance * (1 + reach.x + reach.y + reach.z)) {
    return volume > 0 ? 1 : -1;
  }
  // Repeated points, and planes along the axes, are by far the commonest ties.
  const Vector3 spread = {std::abs(u.x) + std::abs(v.x) + reach.x, std::abs(u.y) + std::abs(v.y) + reach.y,
                          std::abs(u.z) + std::abs(v.z) + reach.z};
  if (spread.x == 0 || spread.y == 0 || spread.z == 0 || point == a || point == b || point == c) {
    return 0;
  }
  return exact_volume(a, b, c, point).sign();
}

}  // namespace headrace::geometry

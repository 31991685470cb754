#pragma once

#include <cmath>

#include "headrace/core/view.hpp"

namespace headrace::geometry {

template <class Real>
struct Triple {
  Real x;
  Real y;
  Real z;

  HEADRACE_HOST_DEVICE Real operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
  HEADRACE_HOST_DEVICE bool operator==(const Triple& other) const {
    return x == other.x && y == other.y && z == other.z;
  }
  HEADRACE_HOST_DEVICE Triple operator-(const Triple& other) const {
    return {x - other.x, y - other.y, z - other.z};
  }
  HEADRACE_HOST_DEVICE Triple operator+(const Triple& other) const {
    return {x + other.x, y + other.y, z + other.z};
  }
  /// Axis by axis.
  HEADRACE_HOST_DEVICE Triple operator*(const Triple& other) const {
    return {x * other.x, y * other.y, z * other.z};
  }
};

/// A point in the plane has a z of 0.
using Vector3 = Triple<double>;

template <class Real>
HEADRACE_HOST_DEVICE Real dot(const Triple<Real>& one, const Triple<Real>& other) {
  return one.x * other.x + one.y * other.y + one.z * other.z;
}

template <class Real>
HEADRACE_HOST_DEVICE Triple<Real> cross(const Triple<Real>& one, const Triple<Real>& other) {
  return {one.y * other.z - one.z * other.y, one.z * other.x - one.x * other.z,
          one.x * other.y - one.y * other.x};
}

template <class Real>
HEADRACE_HOST_DEVICE Triple<Real> magnitudes(const Triple<Real>& vector) {
  return {std::abs(vector.x), std::abs(vector.y), std::abs(vector.z)};
}

/// The cross product as it would be if no term cancelled another. Its rounding error is in proportion to
/// this.
template <class Real>
HEADRACE_HOST_DEVICE Triple<Real> cross_bound(const Triple<Real>& one, const Triple<Real>& other) {
  const Triple<Real> a = magnitudes(one);
  const Triple<Real> b = magnitudes(other);
  return {a.y * b.z + a.z * b.y, a.z * b.x + a.x * b.z, a.x * b.y + a.y * b.x};
}

}  // namespace headrace::geometry

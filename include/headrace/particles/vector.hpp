#pragma once

#include <tuple>

#include "headrace/core/fields.hpp"
#include "headrace/core/view.hpp"

namespace headrace::particles {

struct Vector {
  double x = 0;
  double y = 0;
  double z = 0;

  HEADRACE_FIELDS(x, y, z)

  HEADRACE_HOST_DEVICE double& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  HEADRACE_HOST_DEVICE double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  bool operator==(const Vector&) const = default;
};

HEADRACE_HOST_DEVICE inline Vector operator+(const Vector& one, const Vector& other) {
  return {one.x + other.x, one.y + other.y, one.z + other.z};
}
HEADRACE_HOST_DEVICE inline Vector operator-(const Vector& one, const Vector& other) {
  return {one.x - other.x, one.y - other.y, one.z - other.z};
}
HEADRACE_HOST_DEVICE inline Vector operator-(const Vector& vector) {
  return {-vector.x, -vector.y, -vector.z};
}
HEADRACE_HOST_DEVICE inline Vector operator*(double factor, const Vector& vector) {
  return {factor * vector.x, factor * vector.y, factor * vector.z};
}
/// Axis by axis.
HEADRACE_HOST_DEVICE inline Vector operator*(const Vector& one, const Vector& other) {
  return {one.x * other.x, one.y * other.y, one.z * other.z};
}
HEADRACE_HOST_DEVICE inline Vector& operator+=(Vector& one, const Vector& other) {
  return one = one + other;
}
HEADRACE_HOST_DEVICE inline Vector& operator-=(Vector& one, const Vector& other) {
  return one = one - other;
}
HEADRACE_HOST_DEVICE inline double dot(const Vector& one, const Vector& other) {
  return one.x * other.x + one.y * other.y + one.z * other.z;
}
HEADRACE_HOST_DEVICE inline double square(const Vector& vector) {
  return dot(vector, vector);
}
HEADRACE_HOST_DEVICE inline Vector cross(const Vector& one, const Vector& other) {
  return {one.y * other.z - one.z * other.y, one.z * other.x - one.x * other.z,
          one.x * other.y - one.y * other.x};
}

}  // namespace headrace::particles

#pragma once

#include <cstdint>

#include "geometry/vector3.hpp"
#include "headrace/core/view.hpp"

namespace headrace::geometry {

/// Points in an executor's memory.
struct Cloud {
  const double* coordinates;
  std::int64_t size;
  int dimension;

  HEADRACE_HOST_DEVICE Vector3 operator[](std::int64_t index) const {
    const double* const point = coordinates + index * dimension;
    return {point[0], point[1], dimension == 3 ? point[2] : 0};
  }
};

/// Of a Hull or a Mesh.
template <class Shape>
Cloud vertices_of(const Shape& shape) {
  return {shape.coordinates.data(), static_cast<std::int64_t>(shape.vertices.size()), shape.dimension};
}

}  // namespace headrace::geometry

// The quick test of a point against a facet: three multiply-adds, and a bound that holds for the whole cloud.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "geometry/predicates.hpp"
#include "geometry/vector3.hpp"
#include "headrace/core/view.hpp"

namespace headrace::geometry {

/// A point with its index in the input.
struct alignas(16) Site {
  Vector3 at;
  std::int64_t index;
};

struct Bounds {
  Vector3 least;
  Vector3 greatest;

  HEADRACE_HOST_DEVICE void take_in(const Bounds& other) {
    least = {std::min(least.x, other.least.x), std::min(least.y, other.least.y),
             std::min(least.z, other.least.z)};
    greatest = {std::max(greatest.x, other.greatest.x), std::max(greatest.y, other.greatest.y),
                std::max(greatest.z, other.greatest.z)};
  }
};

/// Coordinates in which every point of the cloud is between -1 and 1. The scales are powers of two. So
/// neither a survey's offset nor the size of its unit costs precision, and nothing overflows.
struct Frame {
  Vector3 centre;
  Vector3 scale;

  HEADRACE_HOST_DEVICE Vector3 local(const Vector3& point) const { return (point - centre) * scale; }
};

Frame frame_around(const Bounds& bounds);

/// That of a triangle, in a frame. Its normal is as long as twice the triangle's area.
struct Plane {
  Vector3 normal;
  double offset;
  /// A height of a larger magnitude has the right sign.
  double doubt;

  HEADRACE_HOST_DEVICE double height(const Vector3& local) const { return dot(normal, local) - offset; }
};

/// With u = 2^-53 and B the sum of the cross product's bounds, the normal's error adds 8uB to a height, that
/// of the two local points 2uB, and the two dot products and their difference 8uB. The doubt is 32uB.
HEADRACE_HOST_DEVICE inline Plane plane_through(const Frame& frame, const Vector3& a, const Vector3& b,
                                                const Vector3& c) {
  const Vector3 u = (b - a) * frame.scale;
  const Vector3 v = (c - a) * frame.scale;
  const Vector3 normal = cross(u, v);
  const Vector3 bound = cross_bound(u, v);
  return {normal, dot(normal, frame.local(a)), 0x1p-48 * (bound.x + bound.y + bound.z) + underflow_allowance};
}

/// That through an edge of a counterclockwise polygon in the plane, with the same doubt.
inline Plane upright_plane(const Frame& frame, const Vector3& from, const Vector3& to) {
  const Vector3 along = (to - from) * frame.scale;
  const Vector3 normal{along.y, -along.x, 0};
  return {normal, dot(normal, frame.local(from)),
          0x1p-48 * (std::abs(along.x) + std::abs(along.y)) + underflow_allowance};
}

/// A triangle of a closed surface, counterclockwise from outside. Edge i goes from corner i to the next.
struct Triangle {
  std::int32_t corners[3];
  std::int32_t neighbours[3];

  /// The edge that begins at a corner.
  HEADRACE_HOST_DEVICE int edge_from(std::int32_t corner) const {
    return corners[0] == corner ? 0 : (corners[1] == corner ? 1 : 2);
  }
};

HEADRACE_HOST_DEVICE inline int next_edge(int edge) {
  return edge == 2 ? 0 : edge + 1;
}

struct alignas(16) Facet {
  Plane plane;
  Triangle triangle;

  /// Exactly, given the point's height over the plane and the sites that the corners refer to.
  HEADRACE_HOST_DEVICE bool is_below(const Vector3& point, double height, const Site* sites) const {
    if (std::abs(height) > plane.doubt) {
      return height > 0;
    }
    return side(sites[triangle.corners[0]].at, sites[triangle.corners[1]].at, sites[triangle.corners[2]].at,
                point) > 0;
  }
};

HEADRACE_HOST_DEVICE inline Facet make_facet(const Frame& frame, const Site* sites,
                                             const Triangle& triangle) {
  return {plane_through(frame, sites[triangle.corners[0]].at, sites[triangle.corners[1]].at,
                        sites[triangle.corners[2]].at),
          triangle};
}

}  // namespace headrace::geometry

#include "geometry/reference.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <climits>
#include <cmath>
#include <set>

namespace headrace::geometry::reference {
namespace {

using Integer =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;
using Whole = Triple<Integer>;

/// The points times a power of two that makes all their coordinates whole.
std::vector<Whole> to_integers(const std::vector<Vector3>& points) {
  int lowest = INT_MAX;
  for (const Vector3& point : points) {
    for (const double value : {point.x, point.y, point.z}) {
      lowest = value != 0 ? std::min(lowest, std::ilogb(value)) : lowest;
    }
  }
  const auto whole = [lowest](double value) {
    if (value == 0) {
      return Integer(0);
    }
    const Integer size(static_cast<std::int64_t>(std::scalbn(std::abs(value), 52 - std::ilogb(value))));
    return (size << (std::ilogb(value) - lowest)) * (value < 0 ? -1 : 1);
  };
  std::vector<Whole> wholes;
  wholes.reserve(points.size());
  for (const Vector3& point : points) {
    wholes.push_back({whole(point.x), whole(point.y), whole(point.z)});
  }
  return wholes;
}

/// The sets of points that lie in a face of a solid hull. None if the points are flat.
std::set<std::vector<std::size_t>> faces_of(const std::vector<Whole>& points) {
  std::set<std::vector<std::size_t>> faces;
  for (std::size_t a = 0; a < points.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      for (std::size_t c = 0; c < b; ++c) {
        const Whole normal = cross(points[b] - points[a], points[c] - points[a]);
        std::set<int> sides;
        std::vector<std::size_t> face;
        for (std::size_t other = 0; other < points.size() && sides.size() < 2; ++other) {
          if (const int sign = dot(normal, points[other] - points[a]).sign(); sign != 0) {
            sides.insert(sign);
          } else {
            face.push_back(other);
          }
        }
        if (sides.size() == 1) {
          faces.insert(face);
        }
      }
    }
  }
  return faces;
}

/// Adds a point that is off the line or the plane of the others, if there is such a thing.
bool add_dimension(std::vector<Whole>& points) {
  std::vector<Whole> basis;
  const auto is_new = [&](const Whole& step) {
    const Whole zero{0, 0, 0};
    if (basis.size() < 2) {
      return !((basis.empty() ? step : cross(basis[0], step)) == zero);
    }
    return basis.size() == 2 && dot(cross(basis[0], basis[1]), step) != 0;
  };
  for (const Whole& point : points) {
    if (is_new(point - points[0])) {
      basis.push_back(point - points[0]);
    }
  }
  for (const Whole& step : {Whole{1, 0, 0}, Whole{0, 1, 0}, Whole{0, 0, 1}}) {
    if (is_new(step)) {
      points.push_back(points[0] - step);
      return true;
    }
  }
  return false;
}

}  // namespace

int side(const Vector3& a, const Vector3& b, const Vector3& c, const Vector3& point) {
  const std::vector<Whole> at = to_integers({a, b, c, point});
  return dot(cross(at[1] - at[0], at[2] - at[0]), at[3] - at[0]).sign();
}

int turn(const Vector3& a, const Vector3& b, const Vector3& c) {
  const std::vector<Whole> at = to_integers({a, b, c});
  return cross(at[1] - at[0], at[2] - at[0]).z.sign();
}

Hull hull(const std::vector<Vector3>& points) {
  // A pyramid on a flat hull keeps its corners, and a corner of a solid is in three faces or more.
  std::vector<Whole> solid = to_integers(points);
  Hull hull{.span = 3};
  while (add_dimension(solid)) {
    --hull.span;
  }
  std::vector<int> faces(solid.size());
  for (const std::vector<std::size_t>& face : faces_of(solid)) {
    for (const std::size_t point : face) {
      ++faces[point];
    }
  }
  for (std::int64_t point = 0; point < std::ssize(points); ++point) {
    if (faces[point] >= 3 && std::ranges::find(points, points[point]) - points.begin() == point) {
      hull.vertices.push_back(point);
    }
  }
  return hull;
}

}  // namespace headrace::geometry::reference

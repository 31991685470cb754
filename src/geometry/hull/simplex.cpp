#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "geometry/hull/surface.hpp"
#include "geometry/predicates.hpp"

namespace headrace::geometry {
namespace {

/// The first site of the greatest rough distance among those that are exactly off a line or a plane.
template <class Distance, class IsOff>
const Site* farthest_off(View<const Site> sites, const Distance& distance, const IsOff& is_off) {
  const Site* farthest = nullptr;
  double greatest = 0;
  for (const Site& site : sites) {
    const double own = distance(site.at);
    if ((farthest == nullptr || own > greatest) && is_off(site.at)) {
      farthest = &site;
      greatest = own;
    }
  }
  return farthest;
}

}  // namespace

Surface Simplex::surface() const {
  return {{corners.begin(), corners.end()},
          {{{0, 1, 2}, {1, 2, 3}}, {{1, 0, 3}, {0, 3, 2}}, {{2, 1, 3}, {0, 1, 3}}, {{0, 2, 3}, {0, 2, 1}}}};
}

std::array<int, 2> shadow_axes(const Simplex& simplex) {
  const auto& [a, b, c, unused] = simplex.corners;
  if (turn(a.at, b.at, c.at, 0, 1) != 0) {
    return {0, 1};
  }
  return turn(a.at, b.at, c.at, 2, 0) != 0 ? std::array{2, 0} : std::array{1, 2};
}

Simplex find_simplex(const Frame& frame, View<const Site> sites) {
  const auto in_order = [](const Site& site) { return std::tie(site.at.x, site.at.y, site.at.z); };
  const Site a = *std::ranges::min_element(sites, {}, in_order);
  const Site b = *std::ranges::max_element(sites, {}, in_order);
  if (a.at == b.at) {
    return {0, {a}};
  }

  const Vector3 from = frame.local(a.at);
  const Vector3 along = frame.local(b.at) - from;
  const Site* const c = farthest_off(
      sites,
      [&](const Vector3& point) {
        const Vector3 normal = cross(along, frame.local(point) - from);
        return dot(normal, normal);
      },
      [&](const Vector3& point) { return !collinear(a.at, b.at, point); });
  if (c == nullptr) {
    return {1, {a, b}};
  }

  const Plane plane = plane_through(frame, a.at, b.at, c->at);
  const Site* const d = farthest_off(
      sites, [&](const Vector3& point) { return std::abs(plane.height(frame.local(point))); },
      [&](const Vector3& point) { return side(a.at, b.at, c->at, point) != 0; });
  if (d == nullptr) {
    return {2, {a, b, *c}};
  }
  return side(a.at, b.at, c->at, d->at) < 0 ? Simplex{3, {a, b, *c, *d}} : Simplex{3, {b, a, *c, *d}};
}

}  // namespace headrace::geometry

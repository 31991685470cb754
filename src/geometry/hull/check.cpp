// A closed surface whose triangles each have all points on or below them lies on the hull's boundary. With
// the counts of a sphere and no vertex twice it covers that once. A vertex with three creases is then
// extreme.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <tuple>

#include "geometry/hull/filter.hpp"
#include "geometry/hull/job.hpp"
#include "geometry/hull/plane.hpp"
#include "geometry/hull/sites.hpp"
#include "geometry/hull/surface.hpp"
#include "headrace/core/error.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::geometry {
namespace {

using Flaw = std::optional<std::string>;

auto in_order(const Vector3& point) {
  return std::tuple(point.x, point.y, point.z);
}

/// The first index at which `is_wrong` holds, in a message.
template <class IsWrong>
Flaw first_wrong(CpuExecutor& cpu, std::int64_t count, fmt::format_string<std::int64_t> message,
                 const IsWrong& is_wrong) {
  std::vector<std::uint8_t> wrong(count);
  const auto test = [&](std::int64_t index) {
    cpu.cancellation().throw_if_requested();
    wrong[index] = is_wrong(index) ? 1 : 0;
  };
  kernel::for_each(cpu, count, test, 16);
  const auto found = std::ranges::find(wrong, 1);
  return found == wrong.end() ? Flaw() : fmt::format(message, std::int64_t{found - wrong.begin()});
}

/// A tree of boxes round the points, halved along their longest sides. Node n has the children 2n and 2n + 1.
class Boxes {
 public:
  Boxes(CpuExecutor& cpu, const Cloud& cloud)
      : sites_(cloud.size),
        boxes_(4 * cloud.size / leaf_points + 2),
        frame_(frame_around(survey(cpu, cloud).bounds)) {
    gather_sites(cpu, cloud, {}, view_of(sites_));
    build(cpu, 1, view_of(sites_));
  }

  bool any_above(const Vector3& a, const Vector3& b, const Vector3& c) const {
    return search({a, b, c}, plane_through(frame_, a, b, c), 1, view_of(sites_));
  }

 private:
  static constexpr std::int64_t leaf_points = 8;

  template <class S>
  static View<S> half_of(View<S> sites, std::int64_t half) {
    return half == 0 ? sites.subview(0, sites.size() / 2)
                     : sites.subview(sites.size() / 2, (sites.size() + 1) / 2);
  }

  void build(CpuExecutor& cpu, std::int64_t node, View<Site> sites) {
    cpu.cancellation().throw_if_requested();
    Bounds box{sites[0].at, sites[0].at};
    for (const Site& site : sites) {
      box.take_in({site.at, site.at});
    }
    boxes_[node] = {frame_.local(box.least), frame_.local(box.greatest)};
    if (sites.size() <= leaf_points) {
      return;
    }
    const Vector3 size = boxes_[node].greatest - boxes_[node].least;
    const int axis = size.x > std::max(size.y, size.z) ? 0 : (size.y > size.z ? 1 : 2);
    std::ranges::nth_element(sites, sites.begin() + sites.size() / 2, {},
                             [axis](const Site& site) { return site.at[axis]; });
    const auto build_half = [&](std::int64_t half) { build(cpu, 2 * node + half, half_of(sites, half)); };
    if (sites.size() > kernel::default_grain) {
      kernel::for_each(cpu, 2, build_half, 1);
    } else {
      build_half(0);
      build_half(1);
    }
  }

  bool search(const std::array<Vector3, 3>& corners, const Plane& plane, std::int64_t node,
              View<const Site> sites) const {
    const Vector3 low = plane.normal * boxes_[node].least;
    const Vector3 high = plane.normal * boxes_[node].greatest;
    const double top =
        std::max(low.x, high.x) + std::max(low.y, high.y) + std::max(low.z, high.z) - plane.offset;
    if (top < -2 * plane.doubt) {
      return false;
    }
    if (sites.size() > leaf_points) {
      return search(corners, plane, 2 * node, half_of(sites, 0)) ||
             search(corners, plane, 2 * node + 1, half_of(sites, 1));
    }
    return std::ranges::any_of(sites, [&](const Site& site) {
      return !(plane.height(frame_.local(site.at)) < -plane.doubt) &&
             side(corners[0], corners[1], corners[2], site.at) > 0;
    });
  }

  std::vector<Site> sites_;
  std::vector<Bounds> boxes_;
  Frame frame_;
};

Flaw check_vertices(const Cloud& cloud, const Hull& hull) {
  const Cloud at = vertices_of(hull);
  const bool has_enough = hull.span < 2 ? at.size == hull.span + 1 : at.size > hull.span;
  if (hull.dimension != cloud.dimension || hull.span < 0 || hull.span > hull.dimension || !has_enough ||
      std::ssize(hull.coordinates) != at.size * at.dimension) {
    return "its dimensions do not fit its vertices";
  }
  std::vector<Vector3> sorted;
  for (std::int64_t vertex = 0; vertex < at.size; ++vertex) {
    const std::int64_t index = hull.vertices[vertex];
    if (index < 0 || index >= cloud.size || cloud[index] != at[vertex]) {
      return fmt::format("vertex {} is not the point that it names", vertex);
    }
    sorted.push_back(at[vertex]);
  }
  std::ranges::sort(sorted, {}, in_order);
  return std::ranges::adjacent_find(sorted) == sorted.end() ? Flaw() : "two vertices are one point";
}

Flaw check_segment(CpuExecutor& cpu, const Cloud& cloud, const Cloud& at) {
  const Vector3 low = std::ranges::min(at[0], at[at.size - 1], {}, in_order);
  const Vector3 high = std::ranges::max(at[0], at[at.size - 1], {}, in_order);
  return first_wrong(cpu, cloud.size, "point {} is outside it", [&](std::int64_t index) {
    const Vector3 point = cloud[index];
    return in_order(point) < in_order(low) || in_order(point) > in_order(high) ||
           !collinear(low, high, point);
  });
}

Flaw check_polygon(CpuExecutor& cpu, const Cloud& cloud, const Cloud& at) {
  const std::array axes = shadow_axes({2, {{{at[0], 0}, {at[1], 1}, {at[2], 2}}}});
  const auto turn_of = [&](std::int64_t from, std::int64_t to, const Vector3& point) {
    return turn(at[from], at[to], point, axes[0], axes[1]);
  };
  const std::int64_t last = at.size - 1;
  const auto is_no_corner = [&](std::int64_t vertex) {
    const bool winds_on =
        vertex < 2 || (turn_of(0, 1, at[vertex]) > 0 && turn_of(0, vertex - 1, at[vertex]) > 0);
    return !winds_on || turn_of((vertex + last) % at.size, vertex, at[(vertex + 1) % at.size]) <= 0;
  };
  if (Flaw flaw = first_wrong(cpu, at.size, "it does not turn left at vertex {}", is_no_corner)) {
    return flaw;
  }
  return first_wrong(cpu, cloud.size, "point {} is outside it", [&](std::int64_t index) {
    const Vector3 point = cloud[index];
    std::int64_t before = 1;
    for (std::int64_t after = last; after - before > 1;) {
      const std::int64_t middle = (before + after) / 2;
      (turn_of(0, middle, point) >= 0 ? before : after) = middle;
    }
    return turn_of(0, 1, point) < 0 || turn_of(last, 0, point) < 0 ||
           turn_of(before, before + 1, point) < 0 || side(at[0], at[1], at[2], point) != 0;
  });
}

Flaw check_solid(CpuExecutor& cpu, const Cloud& cloud, const Hull& hull) {
  const Cloud at = vertices_of(hull);
  const std::int64_t triangles = std::ssize(hull.triangles);
  const auto is_broken = [&](std::int64_t index) {
    const auto& [a, b, c] = hull.triangles[index];
    return std::min({a, b, c}) < 0 || std::max({a, b, c}) >= at.size || collinear(at[a], at[b], at[c]);
  };
  if (Flaw flaw = first_wrong(cpu, triangles, "triangle {} has no area", is_broken)) {
    return flaw;
  }
  const std::vector<Hull::Triangle> neighbours = neighbours_of(cpu, hull);
  if (triangles != 2 * at.size - 4 || std::ranges::any_of(neighbours, [](const Hull::Triangle& beyond) {
        return std::ranges::min(beyond) < 0;
      })) {
    return "its surface is not closed like a sphere's";
  }

  const Boxes boxes(cpu, cloud);
  std::vector<std::atomic<std::int32_t>> creases(at.size);
  const auto faces_a_point = [&](std::int64_t index) {
    const Hull::Triangle& own = hull.triangles[index];
    // Of the triangles that make a face, those beside an earlier one need no search of their own.
    bool is_covered = false;
    for (int edge = 0; edge < 3; ++edge) {
      const Hull::Triangle& beyond = hull.triangles[neighbours[index][edge]];
      const auto lies_flat = [&](std::int32_t corner) {
        return side(at[own[0]], at[own[1]], at[own[2]], at[corner]) == 0;
      };
      const auto turns_alike = [&](int axis) {
        return turn(at[own[0]], at[own[1]], at[own[2]], axis, (axis + 1) % 3) ==
               turn(at[beyond[0]], at[beyond[1]], at[beyond[2]], axis, (axis + 1) % 3);
      };
      if (!std::ranges::all_of(beyond, lies_flat)) {
        ++creases[own[edge]];
      } else if (neighbours[index][edge] < index && std::ranges::all_of(std::array{0, 1, 2}, turns_alike)) {
        is_covered = true;
      }
    }
    return !is_covered && boxes.any_above(at[own[0]], at[own[1]], at[own[2]]);
  };
  if (Flaw flaw = first_wrong(cpu, triangles, "a point is outside triangle {}", faces_a_point)) {
    return flaw;
  }
  return first_wrong(cpu, at.size, "vertex {} is not extreme",
                     [&](std::int64_t vertex) { return creases[vertex] < 3; });
}

}  // namespace

Flaw find_flaw(CpuExecutor& cpu, const Points& points, const Hull& hull) {
  validate(points);
  const Cloud cloud{points.coordinates.data(), points.size(), points.dimension};
  if (points.memory != Memory::host || cloud.size == 0 || survey(cpu, cloud).first_not_finite < cloud.size) {
    throw InputError("a hull is checked against finite points on the host");
  }
  if (Flaw flaw = check_vertices(cloud, hull)) {
    return flaw;
  }
  if (hull.span == 3) {
    return check_solid(cpu, cloud, hull);
  }
  return hull.span == 2 ? check_polygon(cpu, cloud, vertices_of(hull))
                        : check_segment(cpu, cloud, vertices_of(hull));
}

}  // namespace headrace::geometry

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "geometry/cloud.hpp"
#include "geometry/precise.hpp"
#include "headrace/core/error.hpp"
#include "headrace/core/sort.hpp"
#include "headrace/geometry/mesh.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::geometry {
namespace {

/// Twice what rounding can add to a point's distance from a plane.
double rounding_tolerance(const Hull& hull) {
  double largest = 0;
  for (const double coordinate : hull.coordinates) {
    largest = std::max(largest, std::abs(coordinate));
  }
  const double terms = hull.dimension * std::sqrt(hull.dimension) + 1;
  return 2 * std::numeric_limits<double>::epsilon() * terms * largest;
}

/// Each face grows from the largest triangle that is left, whose plane is the surest, and stays a disc.
class FaceGrower {
 public:
  FaceGrower(CpuExecutor& cpu, const Hull& hull, double tolerance)
      : cpu_(&cpu),
        triangles_(view_of(hull.triangles)),
        at_(vertices_of(hull)),
        tolerance_(tolerance),
        neighbours_(neighbours_of(cpu, hull)),
        face_of_triangle_(hull.triangles.size(), -1),
        face_of_vertex_(hull.vertices.size(), -1),
        successors_(hull.vertices.size()) {}

  void add_faces(Mesh& mesh) {
    std::vector<double> sizes(triangles_.size());
    kernel::for_each(*cpu_, triangles_.size(), [&](std::int64_t triangle) {
      sizes[triangle] = static_cast<double>(length(normal(triangle)));
    });
    std::vector<std::int64_t> order(sizes.size());
    argsort(*cpu_, view_of(sizes), view_of(order), {.order = Order::descending});
    for (const std::int64_t seed : order) {
      if (face_of_triangle_[seed] < 0) {
        cpu_->cancellation().throw_if_requested();
        grow(static_cast<std::int32_t>(seed));
        trace_rim(mesh);
      }
    }
  }

 private:
  Precise normal(std::int64_t triangle) const {
    return normal_of(at_[triangles_[triangle][0]], at_[triangles_[triangle][1]],
                     at_[triangles_[triangle][2]]);
  }

  void grow(std::int32_t seed) {
    const Precise upward = normal(seed);
    const long double allowed = tolerance_ * length(upward);
    const auto is_level = [&](std::int32_t corner) {
      return std::abs(dot(upward, difference(at_[corner], at_[triangles_[seed][0]]))) <= allowed ||
             (tolerance_ == 0 && side(at_[triangles_[seed][0]], at_[triangles_[seed][1]],
                                      at_[triangles_[seed][2]], at_[corner]) == 0);
    };
    members_.clear();
    join(seed, seed);
    for (std::size_t next = 0; next < members_.size();) {
      for (const std::int32_t other : neighbours_[members_[next++]]) {
        if (face_of_triangle_[other] < 0 && keeps_a_disc(other, seed) &&
            std::ranges::all_of(triangles_[other], is_level) && dot(upward, normal(other)) > 0) {
          join(other, seed);
        }
      }
    }
  }

  void join(std::int32_t triangle, std::int32_t face) {
    members_.push_back(triangle);
    face_of_triangle_[triangle] = face;
    for (const std::int32_t corner : triangles_[triangle]) {
      face_of_vertex_[corner] = face;
    }
  }

  bool keeps_a_disc(std::int32_t triangle, std::int32_t face) const {
    const auto edges =
        std::ranges::count(neighbours_[triangle], face, [&](auto other) { return face_of_triangle_[other]; });
    const auto corners =
        std::ranges::count(triangles_[triangle], face, [&](auto corner) { return face_of_vertex_[corner]; });
    return corners == edges + 1;
  }

  void trace_rim(Mesh& mesh) {
    std::int32_t first = std::numeric_limits<std::int32_t>::max();
    for (const std::int32_t triangle : members_) {
      for (int edge = 0; edge < 3; ++edge) {
        if (face_of_triangle_[neighbours_[triangle][edge]] != face_of_triangle_[triangle]) {
          successors_[triangles_[triangle][edge]] = triangles_[triangle][(edge + 1) % 3];
          first = std::min(first, triangles_[triangle][edge]);
        }
      }
    }
    std::int32_t corner = first;
    do {
      mesh.corners.push_back(corner);
      corner = successors_[corner];
    } while (corner != first);
    mesh.offsets.push_back(std::ssize(mesh.corners));
  }

  CpuExecutor* cpu_;
  View<const Hull::Triangle> triangles_;
  Cloud at_;
  double tolerance_;
  std::vector<Hull::Triangle> neighbours_;
  std::vector<std::int32_t> face_of_triangle_;  ///< A face is named by its seed.
  std::vector<std::int32_t> face_of_vertex_;    ///< The last to have it.
  std::vector<std::int32_t> successors_;
  std::vector<std::int32_t> members_;
};

/// Those where three faces meet, and all of a face that would not have three.
std::vector<bool> find_true_corners(const Mesh& mesh) {
  std::vector<std::int32_t> faces_met(mesh.vertices.size());
  for (const std::int32_t corner : mesh.corners) {
    ++faces_met[corner];
  }
  const auto is_corner = [&](std::int32_t vertex) { return faces_met[vertex] >= 3; };
  std::vector<bool> kept(mesh.vertices.size());
  for (std::int64_t face = 0; face < mesh.faces(); ++face) {
    const bool needs_all = std::ranges::count_if(mesh.face(face), is_corner) < 3;
    for (const std::int32_t corner : mesh.face(face)) {
      kept[corner] = kept[corner] || needs_all || is_corner(corner);
    }
  }
  return kept;
}

/// Of two corners that only rounding sets apart, the later gives way, if its faces keep three edges.
Mesh without_tiny_edges(const Mesh& mesh, double tiny) {
  const Cloud at = vertices_of(mesh);
  std::vector<bool> is_needed(at.size);
  const auto need = [&](View<const std::int32_t> corners) {
    for (const std::int32_t corner : corners) {
      is_needed[corner] = true;
    }
  };
  const auto is_tiny = [&](View<const std::int32_t> face, std::int64_t edge) {
    return length(difference(at[face[edge]], at[face[(edge + 1) % face.size()]])) <= tiny;
  };
  for (std::int64_t index = 0; index < mesh.faces(); ++index) {
    int long_edges = 0;
    for (std::int64_t edge = 0; edge < mesh.face(index).size(); ++edge) {
      long_edges += is_tiny(mesh.face(index), edge) ? 0 : 1;
    }
    if (long_edges < 3) {
      need(mesh.face(index));
    }
  }
  std::vector<std::int32_t> heirs(at.size);
  std::iota(heirs.begin(), heirs.end(), 0);
  for (std::int64_t index = 0; index < mesh.faces(); ++index) {
    const View<const std::int32_t> face = mesh.face(index);
    for (std::int64_t edge = 0; edge < face.size(); ++edge) {
      const std::array ends{face[edge], face[(edge + 1) % face.size()]};
      if (ends[0] < ends[1] && !is_needed[ends[0]] && !is_needed[ends[1]] && is_tiny(face, edge)) {
        heirs[ends[1]] = ends[0];
        need(view_of(ends));
      }
    }
  }
  Mesh welded{mesh.dimension, mesh.span, mesh.vertices, mesh.coordinates};
  for (std::int64_t index = 0; index < mesh.faces(); ++index) {
    const View<const std::int32_t> face = mesh.face(index);
    for (std::int64_t edge = 0; edge < face.size(); ++edge) {
      if (heirs[face[edge]] != heirs[face[(edge + 1) % face.size()]]) {
        welded.corners.push_back(heirs[face[edge]]);
      }
    }
    welded.offsets.push_back(std::ssize(welded.corners));
  }
  return welded;
}

/// It goes round from the vertex farthest from the first, which is a true corner.
std::vector<bool> find_polygon_corners(const Cloud& at, double tolerance) {
  struct Corner {
    std::int64_t vertex;
    long double error;  ///< A bound on how far the vertices that the edge before it replaces are from it.
  };
  std::int64_t start = 0;
  for (std::int64_t vertex = 1; vertex < at.size; ++vertex) {
    start = length(difference(at[vertex], at[0])) > length(difference(at[start], at[0])) ? vertex : start;
  }
  std::vector<Corner> corners{{start, 0}};
  for (std::int64_t step = 1; step <= at.size; ++step) {
    Corner next{(start + step) % at.size, 0};
    while (corners.size() > 1 && std::ssize(corners) + at.size - step > 3) {
      const Vector3 from = at[corners[corners.size() - 2].vertex];
      const Vector3 middle = at[corners.back().vertex];
      const Vector3 to = at[next.vertex];
      const long double error = std::max(next.error, corners.back().error) +
                                length(normal_of(from, middle, to)) / length(difference(to, from));
      if (error > tolerance || dot(difference(middle, from), difference(to, middle)) <= 0) {
        break;
      }
      next.error = error;
      corners.pop_back();
    }
    corners.push_back(next);
  }
  std::vector<bool> kept(at.size);
  for (const Corner& corner : corners) {
    kept[corner.vertex] = true;
  }
  return kept;
}

Mesh with_only(const Mesh& mesh, const std::vector<bool>& kept) {
  Mesh smaller{mesh.dimension, mesh.span};
  std::vector<std::int32_t> places(kept.size());
  for (std::int64_t vertex = 0; vertex < std::ssize(kept); ++vertex) {
    if (kept[vertex]) {
      places[vertex] = static_cast<std::int32_t>(smaller.vertices.size());
      smaller.vertices.push_back(mesh.vertices[vertex]);
      const auto first = mesh.coordinates.begin() + vertex * mesh.dimension;
      smaller.coordinates.insert(smaller.coordinates.end(), first, first + mesh.dimension);
    }
  }
  for (std::int64_t face = 0; face < mesh.faces(); ++face) {
    for (const std::int32_t corner : mesh.face(face)) {
      if (kept[corner]) {
        smaller.corners.push_back(places[corner]);
      }
    }
    smaller.offsets.push_back(std::ssize(smaller.corners));
  }
  return smaller;
}

}  // namespace

Mesh merge_coplanar(CpuExecutor& cpu, const Hull& hull, std::optional<double> tolerance) {
  if (tolerance && !(*tolerance >= 0)) {
    throw InputError(fmt::format("the tolerance must be a distance from 0 up, not {}", *tolerance));
  }
  const double rounding = rounding_tolerance(hull);
  const double distance = tolerance.value_or(rounding);
  Mesh mesh{hull.dimension, hull.span, hull.vertices, hull.coordinates};
  if (hull.span == 3) {
    FaceGrower(cpu, hull, distance).add_faces(mesh);
    mesh = without_tiny_edges(mesh, std::min(distance, rounding));
    return with_only(mesh, find_true_corners(mesh));
  }
  if (hull.span == 2) {
    mesh.corners.resize(hull.vertices.size());
    std::iota(mesh.corners.begin(), mesh.corners.end(), 0);
    mesh.offsets.push_back(std::ssize(mesh.corners));
    return with_only(mesh, find_polygon_corners(vertices_of(hull), distance));
  }
  return mesh;
}

}  // namespace headrace::geometry

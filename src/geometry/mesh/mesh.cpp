#include "headrace/geometry/mesh.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "geometry/cloud.hpp"
#include "geometry/precise.hpp"
#include "headrace/core/sort.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::geometry {
namespace {

/// No corner is outside it.
void write_plane(const Cloud& at, View<const std::int32_t> corners, const Precise& normal, double* plane) {
  const long double size = length(normal);
  for (int axis = 0; axis < at.dimension; ++axis) {
    plane[axis] = static_cast<double>(normal[axis] / size) + 0.0;
  }
  const Precise rounded{plane[0], plane[1], at.dimension == 3 ? plane[2] : 0};
  long double farthest = -HUGE_VALL;
  for (const std::int32_t corner : corners) {
    farthest = std::max(farthest, dot(rounded, difference(at[corner], {})));
  }
  plane[at.dimension] = 0.0 - static_cast<double>(farthest);
}

}  // namespace

Mesh mesh_of(const Hull& hull) {
  Mesh mesh{hull.dimension, hull.span, hull.vertices, hull.coordinates};
  if (hull.dimension == 2 && hull.span == 2) {
    mesh.corners.resize(hull.vertices.size());
    std::iota(mesh.corners.begin(), mesh.corners.end(), 0);
    mesh.offsets.push_back(std::ssize(mesh.corners));
  }
  for (const Hull::Triangle& triangle : hull.triangles) {
    mesh.corners.insert(mesh.corners.end(), triangle.begin(), triangle.end());
    mesh.offsets.push_back(std::ssize(mesh.corners));
  }
  return mesh;
}

std::vector<double> planes_of(CpuExecutor& cpu, const Mesh& mesh) {
  const Cloud at = vertices_of(mesh);
  std::vector<double> planes(mesh.facets() * (mesh.dimension + 1));
  kernel::for_each(cpu, mesh.facets(), [&](std::int64_t facet) {
    cpu.cancellation().throw_if_requested();
    double* const plane = &planes[facet * (mesh.dimension + 1)];
    if (mesh.dimension == 2) {
      const std::array ends{mesh.corners[facet], mesh.corners[(facet + 1) % mesh.facets()]};
      const Precise along = difference(at[ends[1]], at[ends[0]]);
      write_plane(at, view_of(ends), {along.y, -along.x, 0}, plane);
      return;
    }
    const View<const std::int32_t> face = mesh.face(facet);
    Precise normal{};
    for (std::int64_t corner = 2; corner < face.size(); ++corner) {
      normal = normal + normal_of(at[face[0]], at[face[corner - 1]], at[face[corner]]);
    }
    write_plane(at, face, normal, plane);
  });
  return planes;
}

std::vector<Hull::Triangle> neighbours_of(CpuExecutor& cpu, const Hull& hull) {
  // Sorting brings together the two sides of each edge.
  std::vector<std::uint64_t> edges(3 * hull.triangles.size());
  kernel::for_each(cpu, std::ssize(edges), [&](std::int64_t edge) {
    const auto from = static_cast<std::uint64_t>(hull.triangles[edge / 3][edge % 3]);
    const auto to = static_cast<std::uint64_t>(hull.triangles[edge / 3][(edge + 1) % 3]);
    edges[edge] = std::min(from, to) << 33 | std::max(from, to) << 1 | (from < to ? 0 : 1);
  });
  std::vector<std::int64_t> order(edges.size());
  argsort(cpu, view_of(edges), view_of(order));
  std::vector<Hull::Triangle> neighbours(hull.triangles.size(), {-1, -1, -1});
  for (std::size_t place = 1; place < order.size(); ++place) {
    const std::int64_t one = order[place - 1];
    const std::int64_t other = order[place];
    if ((edges[one] ^ edges[other]) == 1) {
      neighbours[one / 3][one % 3] = static_cast<std::int32_t>(other / 3);
      neighbours[other / 3][other % 3] = static_cast<std::int32_t>(one / 3);
    }
  }
  return neighbours;
}

}  // namespace headrace::geometry

#include "geometry/hull/finish.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "geometry/predicates.hpp"
#include "headrace/core/buffer.hpp"
#include "headrace/core/sort.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::geometry {
namespace {

using Corners = Hull::Triangle;

/// For each triangle, a bit for each edge at which its neighbour is in the same plane.
std::vector<std::uint8_t> find_flat_edges(CpuExecutor& cpu, const Surface& surface) {
  std::vector<std::uint8_t> flat(surface.triangles.size());
  kernel::for_each(cpu, std::ssize(flat), [&](std::int64_t index) {
    cpu.cancellation().throw_if_requested();
    const Triangle& triangle = surface.triangles[index];
    const auto at = [&](std::int32_t corner) -> const Vector3& { return surface.vertices[corner].at; };
    for (int edge = 0; edge < 3; ++edge) {
      const Triangle& beyond = surface.triangles[triangle.neighbours[edge]];
      const std::int32_t tip = beyond.corners[next_edge(beyond.edge_from(triangle.corners[edge]))];
      if (side(at(triangle.corners[0]), at(triangle.corners[1]), at(triangle.corners[2]), at(tip)) == 0) {
        flat[index] |= 1 << edge;
      }
    }
  });
  return flat;
}

/// Takes the faces of several triangles apart, and makes fans of their true corners.
class FaceSplitter {
 public:
  FaceSplitter(const Surface& surface, const std::vector<std::uint8_t>& flat)
      : surface_(&surface), flat_(&flat), visited_(flat.size()), successors_(surface.vertices.size()) {}

  /// Does nothing for a face that it has met before.
  void add_fan(std::int32_t triangle, std::vector<Corners>& triangles) {
    if (visited_[triangle]) {
      return;
    }
    const std::int32_t first = trace_rim(triangle);
    corners_.clear();
    std::int32_t previous = first;
    do {
      const std::int32_t vertex = successors_[previous];
      if (!collinear(site(previous).at, site(vertex).at, site(successors_[vertex]).at)) {
        corners_.push_back(vertex);
      }
      previous = vertex;
    } while (previous != first);

    std::ranges::rotate(corners_, std::ranges::min_element(corners_, {}, [this](std::int32_t vertex) {
                          return site(vertex).index;
                        }));
    for (std::size_t corner = 2; corner < corners_.size(); ++corner) {
      triangles.push_back({corners_[0], corners_[corner - 1], corners_[corner]});
    }
  }

 private:
  const Site& site(std::int32_t vertex) const { return surface_->vertices[vertex]; }

  /// Sets the successor of each vertex on the face's rim, and returns one of them.
  std::int32_t trace_rim(std::int32_t first) {
    std::int32_t on_rim = 0;
    visited_[first] = true;
    pending_.assign(1, first);
    while (!pending_.empty()) {
      const std::int32_t index = pending_.back();
      pending_.pop_back();
      const Triangle& triangle = surface_->triangles[index];
      for (int edge = 0; edge < 3; ++edge) {
        if (((*flat_)[index] >> edge & 1) == 0) {
          on_rim = triangle.corners[edge];
          successors_[on_rim] = triangle.corners[next_edge(edge)];
        } else if (!visited_[triangle.neighbours[edge]]) {
          visited_[triangle.neighbours[edge]] = true;
          pending_.push_back(triangle.neighbours[edge]);
        }
      }
    }
    return on_rim;
  }

  const Surface* surface_;
  const std::vector<std::uint8_t>* flat_;
  std::vector<bool> visited_;
  std::vector<std::int32_t> successors_;
  std::vector<std::int32_t> pending_;
  std::vector<std::int32_t> corners_;
};

/// Triangles whose corners are all extreme.
std::vector<Corners> split_faces(CpuExecutor& cpu, const Surface& surface) {
  const std::vector<std::uint8_t> flat = find_flat_edges(cpu, surface);
  FaceSplitter splitter(surface, flat);
  std::vector<Corners> triangles;
  triangles.reserve(flat.size());
  for (std::int32_t index = 0; index < std::ssize(flat); ++index) {
    if (flat[index] == 0) {
      triangles.push_back(std::to_array(surface.triangles[index].corners));
    } else {
      splitter.add_fan(index, triangles);
    }
  }
  return triangles;
}

/// Gives the hull the vertices that the triangles use, in order. Returns each one's place among them.
std::vector<std::int32_t> list_vertices(CpuExecutor& cpu, const Surface& surface, Hull& hull) {
  std::vector<std::int32_t> places(surface.vertices.size());
  for (const Corners& triangle : hull.triangles) {
    for (const std::int32_t corner : triangle) {
      places[corner] = 1;
    }
  }
  std::vector<std::int32_t> used;
  used.reserve(places.size());
  hull.vertices.reserve(places.size());
  for (std::int32_t vertex = 0; vertex < std::ssize(places); ++vertex) {
    if (places[vertex] != 0) {
      used.push_back(vertex);
      hull.vertices.push_back(surface.vertices[vertex].index);
    }
  }
  sort_pairs(cpu, view_of(hull.vertices), view_of(used), view_of(hull.vertices), view_of(used));
  hull.coordinates.resize(3 * used.size());
  kernel::for_each(cpu, std::ssize(used), [&](std::int64_t place) {
    places[used[place]] = static_cast<std::int32_t>(place);
    for (int axis = 0; axis < 3; ++axis) {
      hull.coordinates[3 * place + axis] = surface.vertices[used[place]].at[axis];
    }
  });
  return places;
}

/// No two triangles share their first edge, so it orders them.
void put_in_order(CpuExecutor& cpu, const std::vector<std::int32_t>& places,
                  std::vector<Corners>& triangles) {
  Buffer<std::uint64_t> edges(cpu, std::ssize(triangles));
  Buffer<std::int32_t> tips(cpu, std::ssize(triangles));
  kernel::for_each(cpu, edges.size(), [&](std::int64_t index) {
    Corners corners{places[triangles[index][0]], places[triangles[index][1]], places[triangles[index][2]]};
    std::ranges::rotate(corners, std::ranges::min_element(corners));
    edges.data()[index] =
        static_cast<std::uint64_t>(corners[0]) << 32 | static_cast<std::uint32_t>(corners[1]);
    tips.data()[index] = corners[2];
  });
  sort_pairs(cpu, edges.view(), tips.view(), edges.view(), tips.view());
  kernel::for_each(cpu, edges.size(), [&](std::int64_t index) {
    const std::uint64_t edge = edges.data()[index];
    triangles[index] = {static_cast<std::int32_t>(edge >> 32), static_cast<std::int32_t>(edge),
                        tips.data()[index]};
  });
}

}  // namespace

Hull finish_solid(CpuExecutor& cpu, const Surface& surface) {
  Hull hull{.dimension = 3, .span = 3, .triangles = split_faces(cpu, surface)};
  put_in_order(cpu, list_vertices(cpu, surface, hull), hull.triangles);
  return hull;
}

Hull finish_flat(std::vector<Site> corners, int dimension) {
  std::ranges::rotate(corners, std::ranges::min_element(corners, {}, &Site::index));
  Hull hull{.dimension = dimension, .span = static_cast<int>(std::min<std::size_t>(corners.size() - 1, 2))};
  for (const Site& corner : corners) {
    hull.vertices.push_back(corner.index);
    for (int axis = 0; axis < dimension; ++axis) {
      hull.coordinates.push_back(corner.at[axis]);
    }
  }
  for (std::int32_t corner = 2; dimension == 3 && corner < std::ssize(corners); ++corner) {
    hull.triangles.push_back({0, corner - 1, corner});
  }
  return hull;
}

}  // namespace headrace::geometry

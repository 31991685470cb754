#include "flow/case/surface.hpp"

#include <algorithm>
#include <cmath>

namespace headrace::flow {
namespace {

Vector corner_of(const std::vector<double>& triangles, std::size_t triangle, int corner) {
  const double* const first = &triangles[9 * triangle + 3 * (corner % 3)];
  return {first[0], first[1], first[2]};
}

/// How a ray along x passes a triangle: 1 or -1 by the side that it meets, or else 0. In the plane of y and
/// z, the line is within the triangle if just one edge passes beside it on the side of greater y. Each edge
/// is judged with its ends in one order, so neighbouring triangles agree about a line through their edge or
/// corner.
int crossing_of(const std::vector<double>& triangles, std::size_t triangle, const Vector& point) {
  std::array<Vector, 2> passes{};
  int count = 0;
  int turn = 0;
  for (int edge = 0; edge < 3; ++edge) {
    Vector from = corner_of(triangles, triangle, edge);
    Vector to = corner_of(triangles, triangle, edge + 1);
    const bool falls = from[2] > to[2];
    if (falls) {
      std::swap(from, to);
    }
    if (from[2] <= point[2] && point[2] < to[2]) {
      const double share = (point[2] - from[2]) / (to[2] - from[2]);
      passes[count++] = {from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])};
      turn += passes[count - 1][1] > point[1] ? (falls ? -1 : 1) : 0;
    }
  }
  return count == 2 && turn != 0 &&
                 std::lerp(passes[0][0], passes[1][0],
                           (point[1] - passes[0][1]) / (passes[1][1] - passes[0][1])) > point[0]
             ? turn
             : 0;
}

/// Each has its ends in the order of its triangle.
std::vector<std::array<Vector, 2>> edges_of(const std::vector<double>& triangles) {
  std::vector<std::array<Vector, 2>> edges;
  for (std::size_t triangle = 0; triangle < triangles.size() / 9; ++triangle) {
    for (int edge = 0; edge < 3; ++edge) {
      const Vector from = corner_of(triangles, triangle, edge);
      if (const Vector to = corner_of(triangles, triangle, edge + 1); from != to) {
        edges.push_back({from, to});
      }
    }
  }
  return edges;
}

/// Whether each edge is run through as often one way as the other.
bool faces_one_way(const std::vector<double>& triangles) {
  std::vector<std::array<Vector, 2>> edges = edges_of(triangles);
  std::vector<std::array<Vector, 2>> turned = edges;
  std::ranges::for_each(turned, std::ranges::reverse);
  std::ranges::sort(edges);
  std::ranges::sort(turned);
  return edges == turned;
}

}  // namespace

std::int64_t count_open_edges(const std::vector<double>& triangles) {
  std::vector<std::array<Vector, 2>> edges = edges_of(triangles);
  std::ranges::for_each(edges, std::ranges::sort);
  std::ranges::sort(edges);
  std::int64_t open = 0;
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    if (edge + 1 < edges.size() && edges[edge] == edges[edge + 1]) {
      ++edge;
    } else {
      ++open;
    }
  }
  return open;
}

Surface::Surface(const std::vector<double>& triangles)
    : triangles_(&triangles),
      faces_one_way_(faces_one_way(triangles)),
      low_(corner_of(triangles, 0, 0)),
      high_(low_),
      side_(std::clamp(static_cast<int>(std::sqrt(static_cast<double>(triangles.size()) / 18)), 1, 256)),
      bins_(static_cast<std::size_t>(side_) * side_) {
  for (std::size_t place = 0; place < triangles.size(); ++place) {
    low_[place % 3] = std::min(low_[place % 3], triangles[place]);
    high_[place % 3] = std::max(high_[place % 3], triangles[place]);
  }
  for (std::size_t triangle = 0; triangle < triangles.size() / 9; ++triangle) {
    const auto bounds = [&](int axis) {
      const double* const first = &triangles[9 * triangle + axis];
      return std::minmax({bin_along(axis, first[0]), bin_along(axis, first[3]), bin_along(axis, first[6])});
    };
    const auto [first_column, last_column] = bounds(1);
    for (auto [row, last_row] = bounds(2); row <= last_row; ++row) {
      for (int column = first_column; column <= last_column; ++column) {
        bins_[row * side_ + column].push_back(static_cast<int>(triangle));
      }
    }
  }
}

int Surface::bin_along(int axis, double place) const {
  const double share = (place - low_[axis]) / (high_[axis] - low_[axis]);
  return share > 0 ? std::min(static_cast<int>(share * side_), side_ - 1) : 0;
}

bool Surface::contains(const Vector& point) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (point[axis] < low_[axis] || point[axis] > high_[axis]) {
      return false;
    }
  }
  int winding = 0;
  for (const int triangle : bins_[bin_along(2, point[2]) * side_ + bin_along(1, point[1])]) {
    winding += crossing_of(*triangles_, triangle, point);
  }
  return faces_one_way_ ? winding != 0 : winding % 2 != 0;
}

}  // namespace headrace::flow

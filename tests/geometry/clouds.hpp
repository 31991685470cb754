// Random points for tests and benchmarks.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace headrace::geometry {

enum class Shape : std::uint8_t { cube, ball, sphere };

/// Uniform in or on the shape, which reaches from -1 to 1.
inline std::vector<double> random_cloud(Shape shape, std::int64_t points, int dimension = 3) {
  std::mt19937_64 random(points);
  std::uniform_real_distribution<double> unit(-1, 1);
  std::vector<double> coordinates;
  coordinates.reserve(points * dimension);
  while (std::ssize(coordinates) < points * dimension) {
    const double point[] = {unit(random), unit(random), dimension == 3 ? unit(random) : 0};
    const double radius = std::sqrt(point[0] * point[0] + point[1] * point[1] + point[2] * point[2]);
    for (int axis = 0; axis < dimension && (shape == Shape::cube || radius <= 1); ++axis) {
      coordinates.push_back(shape == Shape::sphere ? point[axis] / radius : point[axis]);
    }
  }
  return coordinates;
}

}  // namespace headrace::geometry

#include "geometry/hull/plane.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace headrace::geometry {

Frame frame_around(const Bounds& bounds) {
  const auto centre = [&](int axis) { return bounds.least[axis] / 2 + bounds.greatest[axis] / 2; };
  const auto scale = [&](int axis) {
    const double reach = std::max({bounds.greatest[axis] - centre(axis), centre(axis) - bounds.least[axis],
                                   std::numeric_limits<double>::min()});
    return std::ldexp(1.0, -std::ilogb(std::min(reach, std::numeric_limits<double>::max())) - 1);
  };
  return {{centre(0), centre(1), centre(2)}, {scale(0), scale(1), scale(2)}};
}

}  // namespace headrace::geometry

#include "terrain/checks.hpp"

#include <fmt/core.h>

#include "headrace/core/error.hpp"

namespace headrace::terrain {

Lattice lattice_of(const io::RasterLayout& layout) {
  layout.check("the raster");
  return {static_cast<std::int32_t>(layout.width), static_cast<std::int32_t>(layout.height)};
}

void check_size(const Lattice& lattice, std::int64_t size, std::string_view array) {
  if (size != lattice.cells()) {
    throw InputError(fmt::format("the raster has {} by {} cells, but its {} have {}", lattice.width,
                                 lattice.height, array, size));
  }
}

void check_points(const Points& points) {
  if (points.dimension != 3 || points.coordinates.size() % 3 != 0) {
    throw InputError("each point must have x, y and a value");
  }
  if (points.size() == 0 || points.size() > INT32_MAX) {
    throw InputError(
        fmt::format("there are {} points, and a grid takes from 1 to {}", points.size(), INT32_MAX));
  }
}

void refuse_infinite(const Lattice& lattice, std::int64_t cell, std::string_view quantity) {
  throw InputError(fmt::format("the {} in row {}, column {} (both from 0) is infinite", quantity,
                               cell / lattice.width, cell % lattice.width));
}

}  // namespace headrace::terrain

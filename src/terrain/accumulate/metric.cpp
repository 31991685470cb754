#include "terrain/accumulate/metric.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "headrace/core/error.hpp"

namespace headrace::terrain {
namespace {

RowMetric metric_of(double width, double height) {
  return {width, height, std::sqrt(width * width + height * height)};
}

/// By the two radii of curvature of WGS 84.
RowMetric on_ellipsoid(const io::RasterLayout& layout, double latitude) {
  constexpr double equator_radius = 6378137;
  constexpr double flattening = 1 / 298.257223563;
  constexpr double eccentricity_squared = flattening * (2 - flattening);
  constexpr double degree = std::numbers::pi / 180;
  // A cell that is centred on a pole has the width of its half that exists.
  const double angle = std::min(std::abs(latitude), 90 - std::min(layout.cell_height, 180.0) / 4) * degree;
  const double squeeze = 1 - eccentricity_squared * std::sin(angle) * std::sin(angle);
  const double across = equator_radius / std::sqrt(squeeze);
  const double along = across * (1 - eccentricity_squared) / squeeze;
  return metric_of(across * std::cos(angle) * layout.cell_width * degree,
                   along * layout.cell_height * degree);
}

}  // namespace

std::vector<RowMetric> measure_rows(const io::RasterLayout& layout, bool planar) {
  std::vector<RowMetric> rows(layout.height, metric_of(layout.cell_width, layout.cell_height));
  if (planar || !layout.crs.is_in_degrees()) {
    return rows;
  }
  if (std::max(layout.north, -layout.south()) > 90 + layout.cell_height) {
    throw InputError(fmt::format(
        "the raster is said to be in degrees, but its rows go from {} to {}: take it as planar, or mend that",
        layout.north, layout.south()));
  }
  for (std::int64_t row = 0; row < layout.height; ++row) {
    rows[row] = on_ellipsoid(layout, layout.north - (static_cast<double>(row) + 0.5) * layout.cell_height);
  }
  return rows;
}

}  // namespace headrace::terrain

#pragma once

#include <vector>

#include "headrace/core/view.hpp"
#include "headrace/io/raster.hpp"

namespace headrace::terrain {

/// The size of the cells of one row.
struct RowMetric {
  double width;
  double height;
  double diagonal;

  HEADRACE_HOST_DEVICE double area() const { return width * height; }
  HEADRACE_HOST_DEVICE double distance(int direction) const {
    return direction % 2 == 0 ? diagonal : (direction % 4 == 1 ? width : height);
  }
};

/// In the map's own unit, or in metres if that is the degree and the map is not to be taken as planar.
std::vector<RowMetric> measure_rows(const io::RasterLayout& layout, bool planar);

}  // namespace headrace::terrain

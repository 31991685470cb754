// A raster as a shaded map with a legend.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"
#include "headrace/io/figure.hpp"
#include "headrace/io/raster.hpp"

namespace headrace::io {

enum class MapTheme : std::uint8_t {
  surface,  ///< The values in colours from low to high.
  raise,    ///< Blue by how far the values are above the relief.
  flow,     ///< Blue by the logarithm of the values.
  field,    ///< A quantity from dark to bright, without light. The relief only says where there are data.
};

struct Map {
  /// On the host, and NaN where there is no data.
  using Cells = std::variant<View<const float>, View<const double>>;

  RasterLayout layout;
  Cells relief;  ///< It is lit from the north-west.
  Cells values;
  MapTheme theme = MapTheme::surface;
  std::string title{};
  std::string legend{};
};

/// Where a pixel covers several cells, it shows their mean, or in the blue themes their greatest.
Figure draw_map(CpuExecutor& cpu, const Map& map);

}  // namespace headrace::io

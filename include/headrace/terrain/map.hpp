// A raster as a shaded map with a legend.
#pragma once

#include "headrace/io/map.hpp"

namespace headrace::terrain {

using io::draw_map;  // NOLINT(misc-unused-using-decls)
using Map = io::Map;
using MapTheme = io::MapTheme;

}  // namespace headrace::terrain

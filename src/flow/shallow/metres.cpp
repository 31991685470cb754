// Whether a terrain's map is in metres of the ground.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "flow/shallow/problem.hpp"
#include "headrace/io/text.hpp"

namespace headrace::flow {
namespace {

// From the GeoTIFF standard, OGC 19-008, and the EPSG's registry.
constexpr int linear_unit_key = 3076;
constexpr int vertical_system_key = 4096;
constexpr int vertical_unit_key = 4099;
constexpr int metre = 9001;
constexpr int user_defined = 32767;
constexpr std::array heights_in_feet{5702, 6360, 8228};  ///< NGVD29 and NAVD88.
constexpr int web_mercator = 3857;
constexpr double earth_radius = 6378137;

bool mentions(const io::Crs& crs, std::string_view words) {
  return io::lower_case(crs.wkt + crs.text).find(words) != std::string::npos;
}

bool has_other_unit(const io::Crs& crs) {
  const auto is_other = [&](int key) {
    return crs.key(key) != 0 && crs.key(key) != metre && crs.key(key) != user_defined;
  };
  return is_other(linear_unit_key) || is_other(vertical_unit_key) ||
         std::ranges::count(heights_in_feet, crs.key(vertical_system_key)) > 0 ||
         mentions(crs, "unit[\"foot") || mentions(crs, "unit[\"us survey foot") || mentions(crs, "(ftus)");
}

/// The map's length of a metre on the ground, where that is known to be far from 1.
double stretch_of(const io::RasterLayout& layout) {
  const bool is_mercator = layout.crs.epsg() == web_mercator || mentions(layout.crs, "pseudo-mercator") ||
                           mentions(layout.crs, "web_mercator");
  return is_mercator ? std::cosh((layout.north + layout.south()) / 2 / earth_radius) : 1;
}

}  // namespace

void require_metres(const io::RasterLayout& layout, double relief, const std::string& name) {
  // A flume has such small cells too, but it is not far higher than it is long.
  const double length = std::max(layout.east() - layout.west, layout.north - layout.south());
  if (layout.crs.is_in_degrees() || (!layout.crs.is_known() && layout.may_be_degrees() &&
                                     layout.cell_height < 0.1 && relief > 3 * length)) {
    throw InputError(fmt::format(
        "{}: its coordinates {} degrees, and a flow needs metres; project it first, as with gdalwarp -t_srs",
        name, layout.crs.is_in_degrees() ? "are" : "look like"));
  }
  if (has_other_unit(layout.crs)) {
    throw InputError(name +
                     ": its coordinates or heights are in feet or another unit, and a flow needs metres; "
                     "convert both first, as with gdalwarp -t_srs");
  }
  if (const double stretch = stretch_of(layout); stretch > 1.01) {
    throw InputError(
        fmt::format("{}: it is in Web Mercator, whose lengths there are {:.3g} times those on the ground; "
                    "project it first, as to UTM with gdalwarp -t_srs",
                    name, stretch));
  }
}

}  // namespace headrace::flow

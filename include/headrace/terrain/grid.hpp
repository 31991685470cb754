// A raster from scattered points, by inverse distance weighting.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/context.hpp"
#include "headrace/core/device.hpp"
#include "headrace/core/points.hpp"
#include "headrace/core/view.hpp"
#include "headrace/io/raster.hpp"

namespace headrace::terrain {

/// A point's weight is (distance^2 + smoothing^2)^(-power / 2). The names are gdal_grid's.
struct Weighting {
  double power = 2;
  double smoothing = 0;
  /// The half axes of the ellipse that is searched: both 0 for no limit.
  double radius1 = 0;
  double radius2 = 0;
  double angle = 0;              ///< Of the first axis, in degrees counterclockwise from east.
  std::int64_t max_points = 12;  ///< The nearest. 0 for all.
  std::int64_t min_points = 0;   ///< With fewer, or none, a cell has no data.

  /// Throws InputError, naming the field that is out of range.
  void check() const;
};

/// What one of gdal_grid's algorithm strings asks for.
struct GridAlgorithm {
  Weighting weighting{};
  std::optional<double> nodata{};    ///< For the file.
  std::vector<std::string> notes{};  ///< What the user should know.

  /// Such as `invdistnn:power=2:radius=300`. Throws InputError, naming the part that is wrong.
  static GridAlgorithm parse(std::string_view text);
};

/// The raster that is wanted.
struct GridRequest {
  /// The outer edges, in either order. Without them, those of the points.
  std::optional<std::array<double, 2>> x_extent{};
  std::optional<std::array<double, 2>> y_extent{};
  /// Columns and rows. Without it or a resolution, 256 of each.
  std::optional<std::array<std::int64_t, 2>> size{};
  /// The side of a cell. An extent that is given grows east and south to whole cells, and that of the points
  /// to multiples of this.
  std::optional<double> resolution{};
};

/// Throws InputError if that makes no raster.
io::RasterLayout plan_grid(Context& context, const Points& points, const GridRequest& request);

struct GridReport {
  std::int64_t cells = 0;  ///< With data. Without any, the three figures are NaN.
  double min = 0;
  double max = 0;
  double mean = 0;
  Device device = Device::cpu();
};

/// Gives each cell the weighted mean of z at its centre, or NaN. A point on the centre gives its own z. The
/// cells lie in the same kind of memory as the points, and go row by row from the north-west. Throws
/// InputError unless the points have three finite coordinates.
GridReport grid(Context& context, const Points& points, const io::RasterLayout& layout, View<double> cells,
                const Weighting& weighting = {});

}  // namespace headrace::terrain

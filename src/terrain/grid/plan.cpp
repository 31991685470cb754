#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "headrace/core/error.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "headrace/terrain/grid.hpp"
#include "terrain/checks.hpp"
#include "terrain/grid/index.hpp"

namespace headrace::terrain {
namespace {

struct Side {
  double low;
  double high;
  std::int64_t cells;
  double cell;
};

Side plan_side(const GridRequest& request, int axis, const Summary& points) {
  constexpr std::int64_t usual_cells = 256;
  const std::optional<std::array<double, 2>>& given = axis == 0 ? request.x_extent : request.y_extent;
  double low = given ? std::ranges::min(*given) : points.least;
  double high = given ? std::ranges::max(*given) : points.greatest;
  if (request.resolution && !given) {
    low = std::floor(low / *request.resolution) * *request.resolution;
    high = std::max(std::ceil(high / *request.resolution) * *request.resolution, low + *request.resolution);
  }
  if (!(high > low && std::isfinite(high - low))) {
    throw InputError(fmt::format("the {} of {} goes from {} to {}, and a raster needs some room",
                                 given ? "extent" : "points' extent", "xy"[axis], low, high));
  }
  if (!request.resolution) {
    const std::int64_t cells = request.size ? (*request.size)[axis] : usual_cells;
    return {low, high, cells, (high - low) / static_cast<double>(std::max<std::int64_t>(cells, 1))};
  }
  // Rounding in the extent must not add a cell.
  constexpr double slack = 1e-6;
  const double cells = std::clamp(std::ceil((high - low) / *request.resolution - slack), 1.0, 1e18);
  return {low, high, static_cast<std::int64_t>(cells), *request.resolution};
}

}  // namespace

io::RasterLayout plan_grid(Context& context, const Points& points, const GridRequest& request) {
  if (request.size && request.resolution) {
    throw InputError("give a size or a resolution, not both");
  }
  if (request.resolution && !(*request.resolution > 0 && std::isfinite(*request.resolution))) {
    throw InputError(fmt::format("the resolution must be above 0, not {}", *request.resolution));
  }
  Extent extent{};
  if (!request.x_extent || !request.y_extent) {
    check_points(points);
    Executor& holder = points.memory == Memory::gpu ? choose(context, points.memory, {}) : context.cpu();
    extent = kernel::dispatch(holder, [&](auto& device) { return extent_of(device, points.coordinates); });
  }
  const Side x = plan_side(request, 0, extent.x);
  const Side y = plan_side(request, 1, extent.y);
  io::RasterLayout layout{.width = x.cells,
                          .height = y.cells,
                          .west = x.low,
                          .north = y.high,
                          .cell_width = x.cell,
                          .cell_height = y.cell,
                          .is_placed = true};
  layout.check("the raster");
  return layout;
}

}  // namespace headrace::terrain

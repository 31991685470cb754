#include "headrace/terrain/grid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "headrace/core/integers.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "terrain/checks.hpp"
#include "terrain/grid/cell.hpp"

namespace headrace::terrain {
namespace {

Rule rule_of(const Weighting& weighting, const io::RasterLayout& layout, std::int64_t points) {
  // The first is gdal_grid's. On a map in degrees it would be 3 cm, and so it shrinks with small cells.
  constexpr double usual_on_centre = 1e-13;
  const double thousandth = 1e-3 * std::min(layout.cell_width, layout.cell_height);
  const double radius = std::max(weighting.radius1, weighting.radius2);
  const bool is_ellipse = weighting.radius1 != weighting.radius2;
  const double angle = weighting.angle * (std::numbers::pi / 180);
  return {.power = weighting.power,
          .smoothing = weighting.smoothing * weighting.smoothing,
          .reach = radius > 0 ? radius * radius : infinity<double>,
          .is_ellipse = is_ellipse,
          .cosine = std::cos(angle),
          .sine = std::sin(angle),
          .first_axis = weighting.radius1 * weighting.radius1,
          .second_axis = weighting.radius2 * weighting.radius2,
          .nearest = weighting.max_points < points ? static_cast<std::int32_t>(weighting.max_points) : 0,
          .least_points = weighting.min_points,
          .on_centre = std::min(usual_on_centre, thousandth * thousandth)};
}

/// About how many points a cell meets, were they spread evenly over the raster.
double work_a_cell(const Rule& rule, const io::RasterLayout& layout, std::int64_t points) {
  constexpr double searching = 30;
  const double area = layout.cell_width * layout.cell_height * static_cast<double>(layout.cells());
  const double within = static_cast<double>(points) * std::min(std::numbers::pi * rule.reach / area, 1.0);
  return searching + (rule.nearest > 0 ? std::min(within, 8.0 * rule.nearest) : within);
}

/// Enough to keep a device busy, and few enough for progress and a prompt stop.
std::int64_t rows_at_a_time(const Executor& executor, const Lattice& lattice, double work) {
  constexpr double work_at_a_time = 2e9;
  constexpr std::int64_t whole_tiles = 16;
  const double cells = std::max(work_at_a_time / work, executor.on_gpu() ? 1e5 : 1);
  return round_up(static_cast<std::int64_t>(cells / lattice.width) + 1, whole_tiles);
}

}  // namespace

GridReport grid(Context& context, const Points& points, const io::RasterLayout& layout, View<double> cells,
                const Weighting& weighting) {
  const Lattice lattice = lattice_of(layout);
  check_size(lattice, cells.size(), "values");
  check_points(points);
  weighting.check();
  const Rule rule = rule_of(weighting, layout, points.size());
  const double work = work_a_cell(rule, layout, points.size());
  const auto count = static_cast<double>(points.size());
  const double all_work = work * static_cast<double>(cells.size());
  Executor& executor = choose(context, points.memory,
                              {.cpu_thread_seconds = 1e-7 * count + 1e-9 * all_work,
                               .gpu_seconds = 0.01 + 2e-9 * count + 1e-11 * all_work});

  const InputArray<double> coordinates(context, executor, points.coordinates, points.memory);
  OutputArray<double> result(context, executor, cells, points.memory);
  const Summary values = kernel::dispatch(executor, [&](auto& device) {
    context.checkpoint("index", 0);
    const IndexArrays index = build_index(device, coordinates.view(), extent_of(device, coordinates.view()));
    const Gridding job{
        index.view(),       rule,         lattice, {layout.west, layout.north}, layout.cell_width,
        layout.cell_height, result.view()};
    const std::int64_t rows = rows_at_a_time(device, lattice, work);
    for (std::int64_t row = 0; row < lattice.height; row += rows) {
      context.checkpoint("grid", static_cast<double>(row) / lattice.height);
      interpolate(device, job, static_cast<std::int32_t>(row),
                  static_cast<std::int32_t>(std::min(rows, lattice.height - row)));
      device.synchronize();
    }
    return summarize_cells(device, result.view());
  });
  result.deliver();
  return {.cells = values.count,
          .min = values.least,
          .max = values.greatest,
          .mean = values.count > 0 ? values.sum / static_cast<double>(values.count) : no_number<double>,
          .device = executor.device()};
}

}  // namespace headrace::terrain

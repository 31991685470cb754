#include "headrace/terrain/grid.hpp"

#include <fmt/core.h>

#include <memory>

#include "frame/point_flags.hpp"
#include "frame/values.hpp"
#include "terrain/commands.hpp"
#include "terrain/rasters.hpp"

namespace headrace::cli {
namespace {

constexpr Choices<io::NumberType, 2> types{
    {{"float64", io::NumberType::float64}, {"float32", io::NumberType::float32}}};

class Grid : public Command {
 public:
  Usage usage() override {
    return {.description =
                "Gives each cell of a raster the mean of the points near its centre, weighted by inverse "
                "distance, "
                "in double precision. Points with an empty value are skipped and counted.",
            .arguments = {points_.argument()},
            .groups = {grid_flags(), points_.group(), rasters_.group()},
            .examples = {
                "headrace terrain grid examples/terrain/survey.csv -a invdistnn:radius=150 --plot dem.png"}};
  }

  ExitStatus run(Invocation& invocation) override {
    if (request_.size && request_.resolution) {
      throw UsageError("give --outsize or --resolution, not both");
    }
    RasterOutputs outputs(invocation, rasters_, points_.files);
    invocation.warn(algorithm_.notes);
    points_.options.dimension = 3;
    points_.options.skip_empty = true;
    const io::PointCloud cloud = points_.read(invocation);

    Context& context = invocation.begin_compute();
    io::RasterLayout layout = plan_grid(context, cloud.points(), request_);
    layout.crs = cloud.crs;
    rasters_.place(layout);
    io::Cells<double> cells(layout.cells());
    const terrain::GridReport report =
        grid(context, cloud.points(), layout, cells.view(), algorithm_.weighting);

    invocation.begin_write();
    if (report.cells == 0) {
      invocation.warn("no cell has data: the radius may be too small, or the extent away from the points");
    }
    const View<const double> values = cells.view();
    outputs.write(outputs.result(), layout, values, {type_, algorithm_.nodata});
    const std::string& column = points_.options.columns[2];
    outputs.plot({layout, values, values, terrain::MapTheme::surface, points_.files.front().filename(),
                  column.empty() ? "z" : column});
    Figures& figures = invocation.figures();
    figures.add("points", cloud.points().size());
    figures.add("skipped", cloud.skipped);
    figures.add("filtered", cloud.filtered);
    figures.add("width", layout.width);
    figures.add("height", layout.height);
    figures.add("cells", report.cells);
    figures.add("min", report.min);
    figures.add("max", report.max);
    figures.add("mean", report.mean);
    invocation.set_device(report.device);
    return ExitStatus::done;
  }

 private:
  FlagGroup grid_flags() {
    const auto parse_cells = [](std::string_view text) { return std::int64_t{parse_count(text, INT32_MAX)}; };
    return {
        .title = "Grid",
        .flags = {
            {.name = "--algorithm",
             .letter = 'a',
             .value = "STRING",
             .help = "As for gdal_grid, with options such as :power=2\n"
                     "invdist: power, smoothing, radius, radius1, radius2, angle, max_points, min_points, "
                     "nodata\n"
                     "invdistnn: power, smoothing, radius, max_points, min_points, nodata",
             .by_default = "the 12 nearest points, at any distance, with power 2",
             .set = store(algorithm_, terrain::GridAlgorithm::parse)},
            {.name = "--txe",
             .alias = "-txe",
             .value = "A B",
             .help = "The outer edges in x",
             .by_default = "those of the points",
             .set = store(request_.x_extent, both(parse_number))},
            {.name = "--tye",
             .alias = "-tye",
             .value = "A B",
             .help = "The same in y, in either order",
             .by_default = "those of the points",
             .set = store(request_.y_extent, both(parse_number))},
            {.name = "--outsize",
             .alias = "-outsize",
             .value = "W H",
             .help = "Columns and rows",
             .by_default = "256 256",
             .set = store(request_.size, both(parse_cells))},
            {.name = "--resolution",
             .value = "SIZE",
             .help = "The side of a cell in the map's unit, in place of --outsize. The extent grows to whole "
                     "cells",
             .by_default = "none",
             .set = store(request_.resolution, parse_number)},
            {.name = "--type",
             .alias = "-ot",
             .value = "TYPE",
             .help = "float64 or float32, for the file",
             .by_default = "float64",
             .set = store(type_, one_of(types))}}};
  }

  PointFlags points_;
  terrain::GridAlgorithm algorithm_;
  terrain::GridRequest request_;
  io::NumberType type_ = io::NumberType::float64;
  RasterFlags rasters_;
};

}  // namespace

std::unique_ptr<Command> make_terrain_grid() {
  return std::make_unique<Grid>();
}

}  // namespace headrace::cli

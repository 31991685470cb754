#include "headrace/terrain/fill.hpp"

#include <fmt/core.h>

#include <memory>
#include <variant>

#include "terrain/commands.hpp"
#include "terrain/rasters.hpp"

namespace headrace::cli {
namespace {

class Fill : public Command {
 public:
  Usage usage() override {
    return {.description =
                "Raises each cell to the lowest level from which it drains, over eight neighbours, to the "
                "raster's edge or to cells without data that touch the edge. The result has the input's "
                "type, and "
                "every device gives the same.",
            .arguments = {dem_argument(dem_)},
            .groups = {{.title = "Filling", .flags = {holes_flag(options_.holes)}}, rasters_.group()},
            .examples = {"headrace terrain fill examples/terrain/valley.asc -o filled.tif --plot lakes.png"}};
  }

  ExitStatus run(Invocation& invocation) override {
    RasterOutputs outputs(invocation, rasters_, {dem_});
    io::Raster dem = read_raster(invocation, dem_);
    rasters_.place(dem.layout);
    const terrain::FillReport report = std::visit(
        [&](auto& cells) { return fill_and_write(invocation, outputs, dem, cells.view()); }, dem.cells);
    if (report.cells_cut_off > 0) {
      invocation.warn(
          fmt::format("{} cells are on islands within holes, and are not filled; --holes outlet drains them "
                      "into the holes",
                      report.cells_cut_off));
    }
    Figures& figures = invocation.figures();
    figures.add("cells", report.cells);
    figures.add("cells_raised", report.cells_raised);
    figures.add("total_raise", report.total_raise);
    figures.add("largest_raise", report.largest_raise);
    invocation.set_device(report.device);
    return ExitStatus::done;
  }

 private:
  template <class T>
  terrain::FillReport fill_and_write(Invocation& invocation, RasterOutputs& outputs, const io::Raster& dem,
                                     View<T> heights) const {
    // Only a map needs the old heights too.
    io::Cells<T> copy(rasters_.plot ? heights.size() : 0);
    const View<T> filled = rasters_.plot ? copy.view() : heights;
    const terrain::FillReport report =
        terrain::fill<T>(invocation.begin_compute(), {heights, dem.layout}, filled, options_);
    invocation.begin_write();
    outputs.write<T>(outputs.result(), dem.layout, filled, dem.storage);
    outputs.plot({dem.layout, View<const T>(heights), View<const T>(filled), terrain::MapTheme::raise,
                  "Depressions of " + dem_.filename().string(), "depth of fill"});
    return report;
  }

  std::filesystem::path dem_;
  terrain::FillOptions options_;
  RasterFlags rasters_;
};

}  // namespace

std::unique_ptr<Command> make_terrain_fill() {
  return std::make_unique<Fill>();
}

}  // namespace headrace::cli

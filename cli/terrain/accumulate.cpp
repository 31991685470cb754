#include "headrace/terrain/accumulate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <variant>

#include "frame/values.hpp"
#include "terrain/commands.hpp"
#include "terrain/rasters.hpp"

namespace headrace::cli {
namespace {

using terrain::DirectionCodes;
using terrain::FlowAlgorithm;
using terrain::FlowMethod;
using terrain::FlowUnits;

constexpr Choices<FlowMethod, 2> methods{{{"d8", FlowMethod::d8}, {"mfd", FlowMethod::mfd}}};
constexpr Choices<FlowUnits, 3> units{
    {{"cells", FlowUnits::cells}, {"area", FlowUnits::area}, {"sca", FlowUnits::sca}}};
constexpr Choices<DirectionCodes, 2> codes{
    {{"esri", DirectionCodes::esri}, {"taudem", DirectionCodes::taudem}}};
constexpr Choices<FlowAlgorithm, 4> algorithms{{{"auto", FlowAlgorithm::automatic},
                                                {"chains", FlowAlgorithm::chains},
                                                {"indegree", FlowAlgorithm::indegree},
                                                {"matrix", FlowAlgorithm::matrix}}};

io::Cells<double> read_weights(Invocation& invocation, const std::filesystem::path& path,
                               const io::RasterLayout& layout) {
  io::Raster raster = read_raster(invocation, path);
  layout.check_same_cells(raster.layout, path);
  if (const auto* const narrow = std::get_if<io::Cells<float>>(&raster.cells)) {
    io::Cells<double> wide(layout.cells());
    std::ranges::copy(narrow->view(), wide.view().begin());
    return wide;
  }
  return std::get<io::Cells<double>>(std::move(raster.cells));
}

void tell(Invocation& invocation, const terrain::FlowReport& report, bool was_filled) {
  if (report.pits > 0) {
    invocation.warn(fmt::format("water ends in {} cells that have no way out, {}", report.pits,
                                was_filled
                                    ? "on islands within holes; --holes outlet drains them into the holes"
                                    : "since the depressions are not filled"));
  }
  if (report.blurred_weights > 0) {
    invocation.warn(
        fmt::format("{} weights are so small beside the total that they keep fewer than four digits",
                    report.blurred_weights));
  }
  if (report.handed_over) {
    invocation.warn("the water's paths are too long and thin for a GPU, so the CPU followed them");
  }
  Figures& figures = invocation.figures();
  figures.add("cells", report.cells);
  figures.add("max", report.max);
  figures.add("sum", report.sum);
  figures.add("outlets", report.outlets);
  figures.add("pits", report.pits);
  figures.add("outflow", report.outflow);
  invocation.set_device(report.device);
}

class Accumulate : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "From a raw elevation model to the flow through each cell, as Float64: it fills the depressions, "
            "routes the flats without changing a height, and accumulates. A cell counts itself. Every device "
            "gives the same result.",
        .arguments = {dem_argument(dem_)},
        .groups = {flow_flags(), further_rasters(), rasters_.group()},
        .examples = {
            "headrace terrain accumulate examples/terrain/valley.asc --method d8 --basins -o flow.tif"}};
  }

  ExitStatus run(Invocation& invocation) override {
    RasterOutputs outputs(invocation, rasters_, {dem_, weights_.value_or(dem_)});
    const auto directions_file = codes_ ? outputs.open_beside("--directions") : RasterOutputs::File();
    const auto streams_file = threshold_ ? outputs.open_beside("--streams") : RasterOutputs::File();
    const auto basins_file = wants_basins_ ? outputs.open_beside("--basins") : RasterOutputs::File();
    io::Raster dem = read_raster(invocation, dem_);
    rasters_.place(dem.layout);
    const io::RasterLayout& layout = dem.layout;
    if (!options_.planar && layout.looks_like_degrees()) {
      invocation.warn(
          "the raster seems to be in degrees, but no reference system says so, and it is taken as planar; "
          "--crs EPSG:4326 would give true distances");
    }
    const io::Cells<double> weights =
        weights_ ? read_weights(invocation, *weights_, layout) : io::Cells<double>();
    options_.weights = weights.view();
    options_.fill = !no_fill_;
    options_.codes = codes_.value_or(DirectionCodes::esri);
    options_.stream_threshold = threshold_.value_or(0);

    io::Cells<double> flow(layout.cells());
    io::Cells<std::uint8_t> directions(codes_ ? layout.cells() : 0);
    io::Cells<std::uint8_t> streams(threshold_ ? layout.cells() : 0);
    io::Cells<std::int32_t> basins(wants_basins_ ? layout.cells() : 0);
    terrain::Map::Cells relief;
    const auto compute = [&]<class T>(const io::Cells<T>& heights) {
      relief = heights.view();
      return terrain::accumulate<T>(invocation.begin_compute(), {heights.view(), layout},
                                    {flow.view(), directions.view(), streams.view(), basins.view()},
                                    options_);
    };
    const terrain::FlowReport report = std::visit(compute, dem.cells);

    invocation.begin_write();
    tell(invocation, report, options_.fill);
    constexpr io::RasterStorage bytes{io::NumberType::uint8, terrain::FlowRasters::no_data};
    outputs.write<double>(outputs.result(), layout, flow.view(), {.nodata = dem.storage.nodata});
    outputs.write<std::uint8_t>(directions_file, layout, directions.view(), bytes);
    outputs.write<std::uint8_t>(streams_file, layout, streams.view(), bytes);
    outputs.write<std::int32_t>(basins_file, layout, basins.view(), {io::NumberType::int32, 0});
    outputs.plot(
        {layout, relief, View<const double>(flow.view()), terrain::MapTheme::flow,
         "Flow on " + dem_.filename().string(),
         fmt::format("accumulation ({}{})", weights_ ? "weighted " : "", name_of(options_.units, units))});
    return ExitStatus::done;
  }

 private:
  FlagGroup flow_flags() {
    return {
        .title = "Flow",
        .flags = {{.name = "--method",
                   .value = "METHOD",
                   .help = "d8: all goes down the steepest slope\n"
                           "mfd: all lower neighbours share it, by a power of the slope",
                   .by_default = "mfd",
                   .set = store(options_.method, one_of(methods))},
                  {.name = "--exponent",
                   .value = "P",
                   .help = "That power",
                   .by_default = "1.1",
                   .set = store(options_.exponent, parse_number)},
                  {.name = "--no-fill", .help = "Let water end in the depressions", .set = enable(no_fill_)},
                  holes_flag(options_.holes),
                  {.name = "--weights",
                   .value = "FILE",
                   .help = "A raster of what falls on each cell. No data counts as 0",
                   .by_default = "1 on each",
                   .set = store(weights_)},
                  {.name = "--units",
                   .value = "UNITS",
                   .help = "cells, area, or sca for the area over the cell's side",
                   .by_default = "cells",
                   .set = store(options_.units, one_of(units))},
                  {.name = "--planar",
                   .help = "Take degrees for lengths, and do not measure in metres on the ellipsoid",
                   .set = enable(options_.planar)},
                  {.name = "--algorithm",
                   .value = "NAME",
                   .help = "chains, or the slower published methods indegree and matrix",
                   .by_default = "auto: chains, and on the CPU if paths are too long and thin for a GPU",
                   .set = store(options_.algorithm, one_of(algorithms))}}};
  }

  FlagGroup further_rasters() {
    return {.title = "Further rasters",
            .flags = {{.name = "--directions",
                       .value = "CODES",
                       .help = "The steepest directions, in the codes of esri or taudem",
                       .by_default = "none",
                       .set = store(codes_, one_of(codes))},
                      {.name = "--streams",
                       .value = "THRESHOLD",
                       .help = "1 where the accumulation is at least this, else 0",
                       .by_default = "none",
                       .set = store(threshold_, parse_number)},
                      {.name = "--basins",
                       .help = "The number of the outlet that each cell's steepest path leads to",
                       .set = enable(wants_basins_)}},
            .note = "With -o flow.tif they are flow.directions.tif, flow.streams.tif and flow.basins.tif."};
  }

  std::filesystem::path dem_;
  std::optional<std::filesystem::path> weights_;
  terrain::AccumulateOptions options_;
  std::optional<DirectionCodes> codes_;
  std::optional<double> threshold_;
  bool wants_basins_ = false;
  bool no_fill_ = false;
  RasterFlags rasters_;
};

}  // namespace

std::unique_ptr<Command> make_terrain_accumulate() {
  return std::make_unique<Accumulate>();
}

}  // namespace headrace::cli

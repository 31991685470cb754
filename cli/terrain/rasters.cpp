#include "terrain/rasters.hpp"

#include <fmt/core.h>

#include <system_error>
#include <utility>

#include "frame/values.hpp"

namespace headrace::cli {
namespace {

using io::RasterCompression;
using io::RasterFormat;

constexpr Choices<terrain::Holes, 2> hole_choices{
    {{"ignore", terrain::Holes::ignore}, {"outlet", terrain::Holes::outlet}}};
constexpr Choices<RasterFormat, 4> formats{{{"geotiff", RasterFormat::geotiff},
                                            {"ascii", RasterFormat::ascii},
                                            {"gtiff", RasterFormat::geotiff},
                                            {"aaigrid", RasterFormat::ascii}}};
constexpr Choices<RasterCompression, 3> compressions{{{"none", RasterCompression::none},
                                                      {"deflate", RasterCompression::deflate},
                                                      {"zstd", RasterCompression::zstd}}};

RasterFormat format_for(const RasterFlags& flags, const CommonOptions& common) {
  if (flags.format || common.output.value_or("-") == "-") {
    return flags.format.value_or(RasterFormat::ascii);
  }
  const std::optional<RasterFormat> named = io::raster_format_of(*common.output);
  if (!named && !output_extension(common).empty()) {
    throw UsageError(
        fmt::format("the extension {} names no format of a raster: use .tif or .asc, or give --format",
                    output_extension(common)));
  }
  return named.value_or(RasterFormat::geotiff);
}

}  // namespace

Argument dem_argument(std::filesystem::path& path) {
  return {.name = "DEM", .help = "GeoTIFF or an ESRI ASCII grid; - is standard input", .set = store(path)};
}

Flag holes_flag(terrain::Holes& holes) {
  return {.name = "--holes",
          .value = "WHAT",
          .help =
              "For cells without data that valid cells enclose:\n"
              "ignore: water flows round them\n"
              "outlet: water leaves by them",
          .by_default = "ignore",
          .set = store(holes, one_of(hole_choices))};
}

io::Raster read_raster(Invocation& invocation, const std::filesystem::path& path) {
  io::Raster raster = io::read_raster(invocation.cpu(), path);
  invocation.warn(raster.notes);
  return raster;
}

FlagGroup RasterFlags::group() {
  const auto checked_code = [](std::string_view text) {
    io::Crs::from_epsg(std::string(text), false);
    return std::string(text);
  };
  return {
      .title = "Output",
      .flags = {{.name = "--format",
                 .alias = "-of",
                 .value = "FORMAT",
                 .help = "geotiff, or ascii for an ESRI grid. GDAL's names for them work too",
                 .by_default = "as the extension of --output says; ascii on standard output",
                 .set = store(format, one_of(formats))},
                {.name = "--compress",
                 .value = "METHOD",
                 .help = "For a GeoTIFF: none, deflate or zstd",
                 .by_default = "none",
                 .set = store(compression, one_of(compressions))},
                {.name = "--crs",
                 .alias = "-a_srs",
                 .value = "CODE",
                 .help = "The reference system that the coordinates are in, such as EPSG:32632. Nothing is "
                         "reprojected",
                 .by_default = "the input's",
                 .set = store(crs, checked_code)},
                {.name = "--plot",
                 .value = "FILE",
                 .help = "Draw a shaded map, as .png or .svg. The raster then goes only to --output",
                 .by_default = "none",
                 .set = store(plot)}}};
}

void RasterFlags::place(io::RasterLayout& layout) const {
  if (crs) {
    layout.crs = io::Crs::from_epsg(*crs, layout.may_be_degrees());
  }
}

RasterOutputs::RasterOutputs(Invocation& invocation, const RasterFlags& flags,
                             std::vector<std::filesystem::path> inputs)
    : invocation_(&invocation),
      inputs_(std::move(inputs)),
      encoding_{format_for(flags, invocation.options()), flags.compression} {
  if (encoding_.format == RasterFormat::ascii && flags.compression != RasterCompression::none) {
    throw UsageError("--compress is for a GeoTIFF; a name that ends in .asc.gz compresses an ASCII grid");
  }
  if (invocation.options().output || !flags.plot) {
    result_ = {invocation.open_result(inputs_), invocation.options().output.value_or("-")};
  }
  if (flags.plot) {
    io::image_format_of(*flags.plot);
    plot_ = {&invocation.open_output(*flags.plot, inputs_), *flags.plot};
  }
}

RasterOutputs::File RasterOutputs::open_beside(const std::string& flag) {
  std::error_code no_such_file;
  if (result_.output == nullptr || result_.path == "-" ||
      std::filesystem::is_other(result_.path, no_such_file)) {
    throw UsageError(fmt::format("{} writes a file beside that of --output, which must name one", flag));
  }
  const std::filesystem::path path = io::raster_beside(result_.path, flag.substr(2));
  return {&invocation_->open_output(path, inputs_), path};
}

void RasterOutputs::write_reference_system(const File& file, const io::Crs& crs) {
  const io::Sidecars sidecars = io::sidecars_for(file.path, encoding_.format, crs);
  if (sidecars.prj) {
    invocation_->open_output(*sidecars.prj, inputs_).write(crs.wkt);
  }
  invocation_->warn(sidecars.notes);
}

void RasterOutputs::plot(const terrain::Map& map) {
  if (plot_.output != nullptr) {
    plot_.output->write(render(draw_map(invocation_->cpu(), map), io::image_format_of(plot_.path)));
  }
}

}  // namespace headrace::cli

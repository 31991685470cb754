// The files that lie beside a raster.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "headrace/core/error.hpp"
#include "headrace/io/file_names.hpp"
#include "io/raster/formats.hpp"
#include "io/words.hpp"

namespace headrace::io {
namespace {

using Path = std::filesystem::path;

bool is_there(const Path& path) {
  std::error_code no_such_file;
  return std::filesystem::is_regular_file(path, no_such_file);
}

Path with_extension(const Path& path, const char* extension) {
  return without_compression(path).replace_extension(extension);
}

/// Empty if there is no such file.
std::string text_of(const Path& path, const Cancellation& cancellation) {
  std::string text;
  if (is_there(path)) {
    LineReader lines(Input(path, cancellation));
    while (const std::optional<std::string_view> line = lines.next()) {
      text.append(text.empty() ? "" : "\n").append(*line);
    }
  }
  return text;
}

/// Its six numbers are the steps of a column and of a row, and the centre of the first cell.
void read_world_file(const Path& path, RasterLayout& layout, const Cancellation& cancellation) {
  LineReader lines(Input(path, cancellation));
  Words words(lines);
  std::array<double, 6> numbers{};
  std::ranges::generate(numbers, [&] { return words.number("one of six numbers"); });
  const auto [width, east_rise, south_shift, step, x, y] = numbers;
  if (east_rise != 0 || south_shift != 0 || step > 0) {
    throw InputError(path.string() +
                     ": its grid is rotated or upside down. Resample it first: `gdalwarp IN.tif OUT.tif`");
  }
  layout.cell_width = width;
  layout.cell_height = -step;
  layout.west = x - width / 2;
  layout.north = y - step / 2;
  layout.is_placed = true;
  layout.check(path);
}

}  // namespace

void read_sidecars(const Path& path, Raster& raster, const Cancellation& cancellation) {
  if (!raster.layout.crs.is_known()) {
    raster.layout.crs.wkt = text_of(with_extension(path, ".prj"), cancellation);
  }
  for (const char* extension : {".tfw", ".TFW", ".tifw", ".wld"}) {
    if (!raster.layout.is_placed && is_there(with_extension(path, extension))) {
      read_world_file(with_extension(path, extension), raster.layout, cancellation);
    }
  }
  const std::string extras = text_of(path.string() + ".aux.xml", cancellation);
  const auto has = [&](const char* element) { return extras.find(element) != std::string::npos; };
  if (has("<NoDataValue") || has("<Scale") || has("<Offset") || has("<GeoTransform") ||
      (has("<SRS") && !raster.layout.crs.is_known())) {
    raster.notes.push_back(
        fmt::format("{0}: the nodata, scale or place in {0}.aux.xml is not read; `gdal_translate IN.tif "
                    "OUT.tif` takes it in",
                    path.string()));
  }
  if (is_there(path.string() + ".msk")) {
    raster.notes.push_back(path.string() + std::string(unread_mask));
  }
}

Sidecars sidecars_for(const Path& path, RasterFormat format, const Crs& crs) {
  Sidecars sidecars;
  const bool is_ascii = format == RasterFormat::ascii;
  const Path prj = with_extension(path, ".prj");
  if (is_ascii && !crs.wkt.empty() && raster_format_of(path) == format) {
    sidecars.prj = prj;
  } else if (is_ascii && crs.is_known()) {
    sidecars.notes.emplace_back("an ASCII grid does not carry this reference system; a GeoTIFF would");
  }
  const bool would_take_prj = !sidecars.prj && (is_ascii || !crs.is_known());
  for (const Path& old :
       {would_take_prj ? prj : Path(), Path(path.string() + ".aux.xml"), Path(path.string() + ".ovr")}) {
    if (is_there(old)) {
      sidecars.notes.push_back(fmt::format(
          "{} is from an earlier raster, and will be taken for this one's: remove it", old.string()));
    }
  }
  return sidecars;
}

}  // namespace headrace::io

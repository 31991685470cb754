#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/raster.hpp"

namespace headrace::io {

inline constexpr std::string_view unread_mask =
    ": its mask is not read; `gdalwarp -dstnodata VALUE IN.tif OUT.tif` turns it into nodata";

Raster read_geotiff(CpuExecutor& cpu, View<const char> bytes, const std::string& name,
                    std::int64_t most_cells);
Raster read_ascii_grid(LineReader lines, std::int64_t most_cells);

/// Adds what a .prj and a world file beside a raster tell, and notes the files that are not read.
void read_sidecars(const std::filesystem::path& path, Raster& raster, const Cancellation& cancellation);

/// Fills in a row's values as they are to be stored, its nodata too. Several threads call it at once.
using RowSource = std::function<void(std::int64_t row, View<double> values)>;

void write_geotiff(CpuExecutor& cpu, Output& output, const RasterLayout& layout, const RasterStorage& storage,
                   RasterCompression compression, const RowSource& source);
void write_ascii_grid(CpuExecutor& cpu, Output& output, const RasterLayout& layout,
                      const RasterStorage& storage, const RowSource& source);

}  // namespace headrace::io

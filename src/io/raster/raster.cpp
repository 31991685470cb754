// What the formats of rasters share: names, checks, and the treatment of nodata.
#include "headrace/io/raster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <limits>
#include <utility>

#include "headrace/io/file_names.hpp"
#include "io/raster/formats.hpp"

namespace headrace::io {
namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
constexpr double usual_nodata = -9999;

template <class T, class Test>
std::int64_t count_cells(CpuExecutor& cpu, View<const T> cells, Test test) {
  std::atomic<std::int64_t> count = 0;
  cpu.parallel_for(cells.size(), 1 << 18, [&](std::int64_t begin, std::int64_t end) {
    count += std::count_if(cells.begin() + begin, cells.begin() + end, test);
  });
  return count;
}

/// libtiff wants to move about in a file, which a pipe does not allow.
Raster read_whole_geotiff(CpuExecutor& cpu, Input& input, std::int64_t most_cells) {
  constexpr std::int64_t most_at_once = std::int64_t{64} << 20;
  Cells<char> bytes(input.size().value_or(1 << 16) + 1);
  std::int64_t size = 0;
  for (std::size_t count = 1; count > 0; size += static_cast<std::int64_t>(count)) {
    if (size == bytes.view().size()) {
      Cells<char> larger(2 * size);
      std::ranges::copy(bytes.view(), larger.view().begin());
      bytes = std::move(larger);
    }
    const auto room = static_cast<std::size_t>(std::min(bytes.view().size() - size, most_at_once));
    count = input.read({bytes.view().data() + size, room}, cpu);
  }
  return read_geotiff(cpu, bytes.view().subview(0, size), input.name(), most_cells);
}

void note_undeclared_nodata(CpuExecutor& cpu, Raster& raster, const std::string& name) {
  const auto scaled = [&](double stored) { return stored * raster.storage.scale + raster.storage.offset; };
  const std::array suspects{scaled(usual_nodata), scaled(-32767), scaled(-32768)};
  const auto is_suspect = [suspects](double value) {
    return value == suspects[0] || value == suspects[1] || value == suspects[2] || std::abs(value) > 3e38;
  };
  const auto look_at = [&](const auto& cells) {
    if (const std::int64_t count = count_cells(cpu, cells.view(), is_suspect); count > 0) {
      const double first = *std::find_if(cells.view().begin(), cells.view().end(), is_suspect);
      raster.notes.push_back(
          fmt::format("{}: {} cells are {:g} or the like, which it does not declare as nodata, so they are "
                      "taken as values",
                      name, count, (first - raster.storage.offset) / raster.storage.scale));
    }
  };
  std::visit(look_at, raster.cells);
}

Raster read_with_sidecars(CpuExecutor& cpu, Input input, std::int64_t most_cells,
                          const std::filesystem::path& path) {
  const std::string name = input.name();
  const std::string start = input.peek(2);
  Raster raster = start == "II" || start == "MM" ? read_whole_geotiff(cpu, input, most_cells)
                                                 : read_ascii_grid(LineReader(std::move(input)), most_cells);
  if (path != "-") {
    read_sidecars(path, raster, cpu.cancellation());
  }
  if (!raster.layout.is_placed) {
    raster.notes.push_back(name + ": it has no georeferencing, so its cells are taken to be 1 by 1");
  }
  note_undeclared_nodata(cpu, raster, name);
  return raster;
}

template <class T>
std::optional<double> choose_nodata(CpuExecutor& cpu, View<const T> cells, const RasterStorage& storage,
                                    RasterFormat format) {
  const auto serves = [&](double nodata) {
    if (std::isnan(nodata)) {
      return is_real(storage.type) && format == RasterFormat::geotiff;
    }
    const double scaled = nodata * storage.scale + storage.offset;
    const bool fits = with_type(storage.type, [nodata](auto zero) {
      using Limits = std::numeric_limits<decltype(zero)>;
      return !Limits::is_integer ||
             (nodata >= static_cast<double>(Limits::lowest()) &&
              nodata < static_cast<double>(Limits::max()) + 1 && nodata == std::floor(nodata));
    });
    return fits && count_cells(cpu, cells, [scaled](double value) { return value == scaled; }) == 0;
  };
  if (storage.nodata && serves(*storage.nodata)) {
    return storage.nodata;
  }
  if (count_cells(cpu, cells, [](T value) { return std::isnan(value); }) == 0) {
    return std::nullopt;
  }
  constexpr std::array others{no_number,    usual_nodata, -32768.0, -128.0,
                              4294967295.0, 65535.0,      255.0,    -0x1p127};
  const auto* const found = std::ranges::find_if(others, serves);
  if (found == others.end()) {
    throw InputError("the raster's type has no value to spare for its cells without data");
  }
  return *found;
}

}  // namespace

void RasterLayout::check(const std::string& name, std::int64_t most_cells) const {
  if (width < 1 || height < 1 || width > most_cells / height) {
    throw InputError(fmt::format("{}: it has {} by {} cells, and a raster must have from 1 to {}", name,
                                 width, height, most_cells));
  }
  if (!(cell_width > 0 && cell_height > 0 && std::isfinite(east() - south()))) {
    throw InputError(
        fmt::format("{}: its cells are {} by {} from ({}, {}), which is no grid from west to east", name,
                    cell_width, cell_height, west, north));
  }
}

void RasterLayout::check_same_cells(const RasterLayout& other, const std::string& name) const {
  if (other.width != width || other.height != height) {
    throw InputError(fmt::format("{}: it has {} by {} cells, and must have {} by {}", name, other.width,
                                 other.height, width, height));
  }
  const double across = std::max(std::abs(other.west - west), std::abs(other.east() - east())) / cell_width;
  const double along =
      std::max(std::abs(other.north - north), std::abs(other.south() - south())) / cell_height;
  if (is_placed && other.is_placed && std::max(across, along) > 0.1) {
    throw InputError(fmt::format("{}: it goes from ({}, {}) to ({}, {}), and must from ({}, {}) to ({}, {})",
                                 name, other.west, other.south(), other.east(), other.north, west, south(),
                                 east(), north));
  }
}

Raster read_raster(CpuExecutor& cpu, Input input, std::int64_t most_cells) {
  return read_with_sidecars(cpu, std::move(input), most_cells, "-");
}

Raster read_raster(CpuExecutor& cpu, const std::filesystem::path& path) {
  return read_with_sidecars(cpu, Input(path, cpu.cancellation()), most_raster_cells, path);
}

std::optional<RasterFormat> raster_format_of(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".tif" || extension == ".tiff") {
    return RasterFormat::geotiff;
  }
  return extension == ".asc" || extension == ".txt" ? std::optional(RasterFormat::ascii) : std::nullopt;
}

std::filesystem::path raster_beside(const std::filesystem::path& path, const std::string& ending) {
  const std::string stem = without_compression(path).replace_extension();
  return stem + '.' + ending + path.string().substr(stem.size());
}

template <class T>
void write_raster(CpuExecutor& cpu, Output& output, const RasterLayout& layout, View<const T> cells,
                  RasterStorage storage, RasterEncoding encoding) {
  layout.check(output.name());
  if (cells.size() != layout.cells()) {
    throw InputError(
        fmt::format("{} cells are not those of {} by {}", cells.size(), layout.width, layout.height));
  }
  if (encoding.format == RasterFormat::ascii && (storage.scale != 1 || storage.offset != 0)) {
    storage = {.type = NumberType::float64, .nodata = storage.nodata};
  }
  if constexpr (std::is_floating_point_v<T>) {
    storage.nodata = choose_nodata(cpu, cells, storage, encoding.format);
  }
  const bool is_scaled = storage.scale != 1 || storage.offset != 0;
  const double nodata = storage.nodata.value_or(0);
  const RowSource source = [&](std::int64_t row, View<double> values) {
    std::ranges::transform(
        cells.subview(row * layout.width, layout.width), values.begin(), [=](double value) {
          const double stored = is_scaled ? (value - storage.offset) / storage.scale : value;
          return std::isnan(value) ? nodata : stored;
        });
  };
  if (encoding.format == RasterFormat::geotiff) {
    write_geotiff(cpu, output, layout, storage, encoding.compression, source);
  } else {
    write_ascii_grid(cpu, output, layout, storage, source);
  }
}

template void write_raster(CpuExecutor&, Output&, const RasterLayout&, View<const float>, RasterStorage,
                           RasterEncoding);
template void write_raster(CpuExecutor&, Output&, const RasterLayout&, View<const double>, RasterStorage,
                           RasterEncoding);
template void write_raster(CpuExecutor&, Output&, const RasterLayout&, View<const std::int32_t>,
                           RasterStorage, RasterEncoding);
template void write_raster(CpuExecutor&, Output&, const RasterLayout&, View<const std::uint8_t>,
                           RasterStorage, RasterEncoding);

}  // namespace headrace::io

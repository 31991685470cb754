// Each thread decodes its own strips or tiles, through a handle of its own.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "headrace/core/integers.hpp"
#include "headrace/io/text.hpp"
#include "io/raster/formats.hpp"
#include "io/raster/tiff.hpp"

namespace headrace::io {
namespace {

template <class T>
T field(const Tiff& tiff, std::uint32_t tag) {
  T value{};
  TIFFGetFieldDefaulted(tiff.handle(), tag, &value);
  return value;
}

NumberType type_of(const Tiff& tiff) {
  const int bits = field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
  const int format = field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT);
  for (int code = 0; code <= static_cast<int>(NumberType::float64); ++code) {
    const auto type = static_cast<NumberType>(code);
    const int integer_format = code % 2 == 0 ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
    if (8 * bytes_in(type) == bits && format == (is_real(type) ? SAMPLEFORMAT_IEEEFP : integer_format)) {
      return type;
    }
  }
  tiff.fail(
      fmt::format("its samples have {} bits and format {}, which is not read. Convert it with "
                  "`gdal_translate -ot Float32`",
                  bits, format));
}

/// From GDAL's XML, in which an item is `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
std::optional<double> item_of(std::string_view metadata, const std::string& role) {
  for (std::size_t start = metadata.find("<Item"); start != std::string_view::npos;
       start = metadata.find("<Item", start + 1)) {
    const std::string_view item = metadata.substr(start, metadata.find("</Item", start) - start);
    if (item.find("role=\"" + role + '"') != std::string_view::npos &&
        item.find("sample=\"0\"") != std::string_view::npos) {
      return to_number(trim(item.substr(item.find('>') + 1)));
    }
  }
  return std::nullopt;
}

RasterStorage storage_of(const Tiff& tiff, const Crs& crs) {
  const std::string metadata = tiff.get_text(GeoTag::metadata);
  RasterStorage storage{.type = type_of(tiff)};
  // With a vertical reference system, GDAL keeps the two in the third place of the georeferencing.
  constexpr int vertical_code_key = 4096;
  const std::vector<double> scale = tiff.get<double>(GeoTag::pixel_scale);
  const std::vector<double> ties = tiff.get<double>(GeoTag::tie_points);
  if (crs.key(vertical_code_key) != 0 && scale.size() >= 3 && ties.size() >= 6 && scale[2] != 0) {
    storage.scale = scale[2];
    storage.offset = ties[5] - ties[2] * scale[2];
  }
  storage.scale = item_of(metadata, "scale").value_or(storage.scale);
  storage.offset = item_of(metadata, "offset").value_or(storage.offset);
  if (storage.scale == 0 || !std::isfinite(storage.scale + storage.offset)) {
    tiff.fail(fmt::format("its scale is {} and its offset {}", storage.scale, storage.offset));
  }
  if (const std::string text = tiff.get_text(GeoTag::nodata); !trim(text).empty()) {
    storage.nodata = to_number(trim(text));
    if (!storage.nodata) {
      tiff.fail("its nodata value is not a number: " + quote(text));
    }
  }
  // The tag may have more digits than the cells, or too few for the lowest float.
  if (storage.type == NumberType::float32 && std::isfinite(storage.nodata.value_or(NAN))) {
    constexpr double most = std::numeric_limits<float>::max();
    storage.nodata = std::abs(*storage.nodata) > most * (1 - 1e-6) ? std::copysign(most, *storage.nodata)
                                                                   : static_cast<float>(*storage.nodata);
  }
  return storage;
}

RasterLayout layout_of(const Tiff& tiff) {
  RasterLayout layout{.width = field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH),
                      .height = field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH),
                      .crs = {.keys = tiff.get<std::uint16_t>(GeoTag::keys),
                              .numbers = tiff.get<double>(GeoTag::numbers),
                              .text = tiff.get_text(GeoTag::text)}};
  const std::vector<double> scale = tiff.get<double>(GeoTag::pixel_scale);
  const std::vector<double> ties = tiff.get<double>(GeoTag::tie_points);
  const std::vector<double> matrix = tiff.get<double>(GeoTag::transformation);
  double first_y = 0;
  double row_step = 0;
  if (scale.size() >= 2 && ties.size() >= 6) {
    // As for GDAL, a negative scale is a writer's mistake.
    layout.cell_width = scale[0];
    row_step = -std::abs(scale[1]);
    layout.west = ties[3] - ties[0] * layout.cell_width;
    first_y = ties[4] - ties[1] * row_step;
  } else if (matrix.size() == 16 && matrix[1] == 0 && matrix[4] == 0) {
    layout.cell_width = matrix[0];
    row_step = matrix[5];
    layout.west = matrix[3];
    first_y = matrix[7];
  } else if (!matrix.empty() || !ties.empty()) {
    tiff.fail(
        "its grid is rotated, or placed by control points. Resample it first: `gdalwarp IN.tif OUT.tif`");
  } else {
    layout.north = static_cast<double>(layout.height);
    return layout;
  }
  if (layout.crs.key(raster_type_key) == 2) {
    layout.west -= layout.cell_width / 2;
    first_y -= row_step / 2;
  }
  layout.is_placed = true;
  layout.south_first = row_step > 0;
  layout.cell_height = std::abs(row_step);
  layout.north = layout.south_first ? first_y + static_cast<double>(layout.height) * row_step : first_y;
  return layout;
}

/// It leaves the file at another image.
bool has_mask(const Tiff& tiff) {
  while (TIFFReadDirectory(tiff.handle()) != 0) {
    if ((field<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_MASK) != 0) {
      return true;
    }
  }
  return false;
}

/// Strips are blocks as wide as the raster. Those of the first band come first.
struct Blocks {
  bool are_tiles;
  std::int64_t width;
  std::int64_t height;
  std::int64_t stride;  ///< Samples from one cell to the next.
};

Blocks blocks_of(const Tiff& tiff, const RasterLayout& layout, std::int64_t most_cells) {
  const bool tiled = TIFFIsTiled(tiff.handle()) != 0;
  const bool interleaved = field<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
  const Blocks blocks{.are_tiles = tiled,
                      .width = tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : layout.width,
                      .height = tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILELENGTH)
                                      : std::min<std::int64_t>(
                                            field<std::uint32_t>(tiff, TIFFTAG_ROWSPERSTRIP), layout.height),
                      .stride = interleaved ? field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL) : 1};
  if (blocks.width < 1 || blocks.height < 1 || blocks.stride < 1 ||
      blocks.width * blocks.stride > most_cells / blocks.height) {
    tiff.fail(fmt::format("its blocks have {} by {} cells of {} samples", blocks.width, blocks.height,
                          blocks.stride));
  }
  return blocks;
}

template <class Stored, class T>
void convert_row(const char* samples, std::int64_t stride, const RasterStorage& storage, View<T> cells) {
  const double nodata = storage.nodata.value_or(NAN);
  const double scale = storage.scale;
  const double offset = storage.offset;
  for (std::int64_t column = 0; column < cells.size(); ++column) {
    const auto stored =
        static_cast<double>(load<Stored>(samples + column * stride * sizeof(Stored), std::endian::native));
    cells[column] = static_cast<T>(stored == nodata ? NAN : stored * scale + offset);
  }
}

template <class T>
void decode_block(const Tiff& tiff, const Raster& raster, const Blocks& blocks, std::uint32_t block,
                  View<char> buffer, View<T> cells) {
  const RasterLayout& layout = raster.layout;
  const std::int64_t across = ceil_div(layout.width, blocks.width);
  const std::int64_t left = block % across * blocks.width;
  const std::int64_t top = block / across * blocks.height;
  const std::int64_t rows = std::min(blocks.height, layout.height - top);
  const std::int64_t row_bytes = buffer.size() / blocks.height;
  // GDAL leaves out blocks that have no data.
  int unknown = 0;
  const bool is_absent = TIFFGetStrileByteCountWithErr(tiff.handle(), block, &unknown) == 0;
  tiff.check(unknown == 0);
  if (!is_absent) {
    const auto decode = blocks.are_tiles ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    tiff.check(decode(tiff.handle(), block, buffer.data(), buffer.size()) >= rows * row_bytes);
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t place = layout.south_first ? layout.height - 1 - top - row : top + row;
    const View<T> part =
        cells.subview(place * layout.width + left, std::min(blocks.width, layout.width - left));
    if (is_absent) {
      std::ranges::fill(part, static_cast<T>(raster.storage.nodata ? NAN : raster.storage.offset));
      continue;
    }
    with_type(raster.storage.type, [&](auto zero) {
      convert_row<decltype(zero)>(buffer.data() + row * row_bytes, blocks.stride, raster.storage, part);
    });
  }
}

}  // namespace

Raster read_geotiff(CpuExecutor& cpu, View<const char> bytes, const std::string& name,
                    std::int64_t most_cells) {
  const Tiff tiff(bytes, name);
  Raster raster{.layout = layout_of(tiff)};
  raster.storage = storage_of(tiff, raster.layout.crs);
  const RasterLayout& layout = raster.layout;
  layout.check(name, most_cells);
  const Blocks blocks = blocks_of(tiff, layout, most_cells);
  if (has_mask(Tiff(bytes, name))) {
    raster.notes.push_back(name + std::string(unread_mask));
  }
  if (const int bands = field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL); bands > 1) {
    raster.notes.push_back(fmt::format("{}: only the first of its {} bands is read", name, bands));
  }

  const RasterStorage& storage = raster.storage;
  const int sample_bytes = bytes_in(storage.type);
  if ((sample_bytes <= 2 || storage.type == NumberType::float32) && storage.scale == 1 &&
      storage.offset == 0) {
    raster.cells.emplace<Cells<float>>(layout.cells());
  } else {
    raster.cells.emplace<Cells<double>>(layout.cells());
  }
  const std::int64_t count = ceil_div(layout.width, blocks.width) * ceil_div(layout.height, blocks.height);
  const std::int64_t block_cells = blocks.width * blocks.height;
  const std::int64_t grain = std::max(ceil_div(1 << 18, block_cells), count / (8 * cpu.threads()));
  cpu.parallel_for(count, grain, [&](std::int64_t begin, std::int64_t end) {
    const Tiff own(bytes, name);
    Cells<char> buffer(block_cells * blocks.stride * sample_bytes);
    for (std::int64_t block = begin; block < end; ++block) {
      cpu.cancellation().throw_if_requested();
      std::visit([&](auto& cells) { decode_block(own, raster, blocks, block, buffer.view(), cells.view()); },
                 raster.cells);
    }
  });
  return raster;
}

}  // namespace headrace::io

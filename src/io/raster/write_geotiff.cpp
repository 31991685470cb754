// libtiff writes the header and the directory. The strips between them are made by all threads, and go
// straight to the output, which may be a pipe.
#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <type_traits>
#include <utility>

#include "headrace/core/integers.hpp"
#include "headrace/io/pieces.hpp"
#include "io/raster/formats.hpp"
#include "io/raster/tiff.hpp"

namespace headrace::io {
namespace {

template <class Stored>
void store_row(const std::vector<double>& values, char* bytes) {
  using Limits = std::numeric_limits<Stored>;
  for (double value : values) {
    if constexpr (Limits::is_integer) {
      value = std::nearbyint(value);
      if (!(value >= static_cast<double>(Limits::lowest()) &&
            value < static_cast<double>(Limits::max()) + 1)) {
        throw InputError(
            fmt::format("the raster's integers of {} bits cannot hold {}", 8 * sizeof(Stored), value));
      }
    }
    const auto stored = static_cast<Stored>(value);
    std::memcpy(std::exchange(bytes, bytes + sizeof(Stored)), &stored, sizeof(Stored));
  }
}

std::string compressed(const std::string& plain, RasterCompression compression) {
  uLongf size = std::max<std::size_t>(compressBound(plain.size()), ZSTD_compressBound(plain.size()));
  std::string packed(size, '\0');
  bool failed = false;
  if (compression == RasterCompression::zstd) {
    size = ZSTD_compress(packed.data(), size, plain.data(), plain.size(), ZSTD_CLEVEL_DEFAULT);
    failed = ZSTD_isError(size) != 0;
  } else {
    failed = compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                       reinterpret_cast<const Bytef*>(plain.data()), plain.size(), Z_BEST_SPEED) != Z_OK;
  }
  if (failed) {
    throw MemoryError("there is no memory for compressing the raster");
  }
  return packed.substr(0, size);
}

void describe_samples(Tiff& tiff, const RasterStorage& storage, RasterCompression compression) {
  const int format = with_type(storage.type, [](auto zero) {
    using Stored = decltype(zero);
    return std::is_floating_point_v<Stored>
               ? SAMPLEFORMAT_IEEEFP
               : (std::is_signed_v<Stored> ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT);
  });
  const int packed = compression == RasterCompression::zstd ? COMPRESSION_ZSTD : COMPRESSION_ADOBE_DEFLATE;
  for (const auto& [tag, value] :
       {std::pair{TIFFTAG_BITSPERSAMPLE, 8 * bytes_in(storage.type)},
        {TIFFTAG_SAMPLEFORMAT, format},
        {TIFFTAG_SAMPLESPERPIXEL, 1},
        {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
        {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
        {TIFFTAG_COMPRESSION, compression == RasterCompression::none ? COMPRESSION_NONE : packed}}) {
    tiff.check(TIFFSetField(tiff.handle(), tag, value) != 0);
  }
  if (storage.nodata) {
    tiff.set_text(GeoTag::nodata, std::isnan(*storage.nodata) ? "nan" : fmt::format("{}", *storage.nodata));
  }
  if (storage.scale != 1 || storage.offset != 0) {
    tiff.set_text(GeoTag::metadata,
                  fmt::format(R"(<GDALMetadata><Item name="OFFSET" sample="0" role="offset">{}</Item>)"
                              R"(<Item name="SCALE" sample="0" role="scale">{}</Item></GDALMetadata>)",
                              storage.offset, storage.scale));
  }
}

void describe_place(Tiff& tiff, const RasterLayout& layout) {
  const Crs crs = layout.crs.with_keys();
  tiff.set(GeoTag::keys, crs.keys);
  tiff.set(GeoTag::numbers, crs.numbers);
  tiff.set_text(GeoTag::text, crs.text);
  if (!layout.is_placed) {
    return;
  }
  const double inset = crs.key(raster_type_key) == 2 ? 0.5 : 0;
  const double x = layout.west + inset * layout.cell_width;
  if (layout.south_first) {
    const double y = layout.south() + inset * layout.cell_height;
    tiff.set<double>(GeoTag::transformation,
                     {layout.cell_width, 0, 0, x, 0, layout.cell_height, 0, y, 0, 0, 0, 0, 0, 0, 0, 1});
  } else {
    tiff.set<double>(GeoTag::pixel_scale, {layout.cell_width, layout.cell_height, 0});
    tiff.set<double>(GeoTag::tie_points, {0, 0, 0, x, layout.north - inset * layout.cell_height, 0});
  }
}

}  // namespace

void write_geotiff(CpuExecutor& cpu, Output& output, const RasterLayout& layout, const RasterStorage& storage,
                   RasterCompression compression, const RowSource& source) {
  const std::int64_t row_bytes = layout.width * bytes_in(storage.type);
  const std::int64_t strip_rows = std::min(ceil_div(1 << 18, row_bytes), layout.height);
  const std::int64_t strips = ceil_div(layout.height, strip_rows);
  const auto rows_in = [&](std::int64_t strip) {
    return std::min(strip_rows, layout.height - strip * strip_rows);
  };
  const auto make_strip = [&](std::int64_t strip) {
    std::string bytes(rows_in(strip) * row_bytes, '\0');
    std::vector<double> values(layout.width);
    for (std::int64_t row = 0; row < rows_in(strip); ++row) {
      const std::int64_t place = strip * strip_rows + row;
      source(layout.south_first ? layout.height - 1 - place : place, view_of(values));
      with_type(storage.type, [&](auto zero) { store_row<decltype(zero)>(values, &bytes[row * row_bytes]); });
    }
    return compression == RasterCompression::none ? std::move(bytes) : compressed(bytes, compression);
  };

  // The header tells where the strips end, so compressed ones must be made first.
  std::vector<std::string> held;
  if (compression != RasterCompression::none) {
    for_pieces_in_order(cpu, strips, make_strip,
                        [&](std::string& bytes) { held.push_back(std::move(bytes)); });
  }
  std::vector<std::int64_t> sizes(strips);
  for (std::int64_t strip = 0; strip < strips; ++strip) {
    sizes[strip] = held.empty() ? rows_in(strip) * row_bytes : std::ssize(held[strip]);
  }

  constexpr std::int64_t most_in_plain_tiff = 4'200'000'000;
  Tiff tiff(std::reduce(sizes.begin(), sizes.end()) > most_in_plain_tiff, output.name());
  for (const auto& [tag, value] : {std::pair{TIFFTAG_IMAGEWIDTH, layout.width},
                                   {TIFFTAG_IMAGELENGTH, layout.height},
                                   {TIFFTAG_ROWSPERSTRIP, strip_rows}}) {
    tiff.check(TIFFSetField(tiff.handle(), tag, static_cast<std::uint32_t>(value)) != 0);
  }
  describe_samples(tiff, storage, compression);
  describe_place(tiff, layout);
  const std::string frame = tiff.finish(sizes);

  const auto write = [&](const std::string& bytes) { output.write(bytes); };
  write(frame.substr(0, tiff.head_bytes()));
  std::ranges::for_each(held, write);
  for_pieces_in_order(cpu, held.empty() ? strips : 0, make_strip, write);
  write(frame.substr(tiff.head_bytes()));
}

}  // namespace headrace::io

// Rasters of one band, in GeoTIFF and ESRI ASCII files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"
#include "headrace/io/crs.hpp"
#include "headrace/io/input.hpp"
#include "headrace/io/number_type.hpp"
#include "headrace/io/output.hpp"

namespace headrace::io {

inline constexpr std::int64_t most_raster_cells = INT32_MAX;

/// A raster's size and its place on the map. In memory its rows go from north to south.
struct RasterLayout {
  std::int64_t width = 0;
  std::int64_t height = 0;
  double west = 0;  ///< Of the outer edge.
  double north = 0;
  double cell_width = 1;  ///< Both are positive.
  double cell_height = 1;
  bool is_placed = false;    ///< Whether a file has told those four.
  bool south_first = false;  ///< Whether a GeoTIFF has its rows the other way round.
  Crs crs{};

  std::int64_t cells() const { return width * height; }
  double east() const { return west + static_cast<double>(width) * cell_width; }
  double south() const { return north - static_cast<double>(height) * cell_height; }
  /// Whether the coordinates are within the range of longitudes and latitudes.
  bool may_be_degrees() const { return west >= -361 && east() <= 361 && south() >= -91 && north <= 91; }
  /// Throws InputError, beginning with the name, unless the size is allowed and the place makes sense.
  void check(const std::string& name, std::int64_t most_cells = most_raster_cells) const;
  /// The same unless another raster has this size and, if both are placed, this place within a tenth of a
  /// cell.
  void check_same_cells(const RasterLayout& other, const std::string& name) const;
  /// Whether it has the place and the small cells of a map in degrees, though its reference system has not.
  bool looks_like_degrees() const { return !crs.is_in_degrees() && may_be_degrees() && cell_height < 0.01; }
};

/// How a file holds the values. Each is what is stored, times `scale`, plus `offset`.
struct RasterStorage {
  NumberType type = NumberType::float64;
  std::optional<double> nodata{};  ///< As it is stored. It may be NaN.
  double scale = 1;
  double offset = 0;
};

/// An array on the host whose memory is first touched by the threads that fill it.
template <class T>
class Cells {
 public:
  explicit Cells(std::int64_t size = 0) : values_(std::make_unique_for_overwrite<T[]>(size)), size_(size) {}

  View<T> view() { return {values_.get(), size_}; }
  View<const T> view() const { return {values_.get(), size_}; }

 private:
  std::unique_ptr<T[]> values_;
  std::int64_t size_;
};

struct Raster {
  RasterLayout layout{};
  RasterStorage storage{};
  /// Scaled, and NaN where there is no data. They are floats if that loses nothing.
  std::variant<Cells<float>, Cells<double>> cells{};
  std::vector<std::string> notes{};  ///< What the user should know.
};

/// The first band. The format is told by content. Throws InputError for a file that is damaged, rotated, or
/// of more than `most_cells`.
Raster read_raster(CpuExecutor& cpu, Input input, std::int64_t most_cells = most_raster_cells);
/// The same, with what a .prj or a world file beside it adds.
Raster read_raster(CpuExecutor& cpu, const std::filesystem::path& path);

enum class RasterFormat : std::uint8_t { geotiff, ascii };
enum class RasterCompression : std::uint8_t { none, deflate, zstd };

struct RasterEncoding {
  RasterFormat format = RasterFormat::geotiff;
  RasterCompression compression = RasterCompression::none;  ///< Of a GeoTIFF.
};

/// What a name's extension stands for, from under a compressor's.
std::optional<RasterFormat> raster_format_of(const std::filesystem::path& path);
/// The name with another ending before its extension: `a.basins.tif` for `a.tif`.
std::filesystem::path raster_beside(const std::filesystem::path& path, const std::string& ending);

/// What else it takes to save a raster under a name.
struct Sidecars {
  std::optional<std::filesystem::path> prj{};  ///< Where the reference system's text is to be written.
  std::vector<std::string> notes{};            ///< Of what is lost, and of old files that would mislead.
};

Sidecars sidecars_for(const std::filesystem::path& path, RasterFormat format, const Crs& crs);

/// NaN stands for no data. In cells that are integers, `storage.nodata` does. If real cells need a nodata
/// value and have none, or one that a cell equals, another is chosen. For float, double, int32 and uint8.
template <class T>
void write_raster(CpuExecutor& cpu, Output& output, const RasterLayout& layout, View<const T> cells,
                  RasterStorage storage, RasterEncoding encoding = {});

}  // namespace headrace::io

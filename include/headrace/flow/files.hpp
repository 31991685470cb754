// The files of the jobs on grids. Each reader throws InputError, with the file and the cause.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "headrace/core/fields.hpp"
#include "headrace/core/view.hpp"
#include "headrace/io/input.hpp"
#include "headrace/io/output.hpp"

namespace headrace::flow {

struct Array {
  std::vector<std::int64_t> shape{};
  /// With the last axis the fastest. Only float32 stays so.
  std::variant<std::vector<float>, std::vector<double>> values{};

  /// Takes the values, as float or double.
  template <class T>
  std::vector<T> take();
};

/// From .npy.
Array read_array(io::Input input);
template <class T>
void write_array(io::Output& output, const std::vector<std::int64_t>& shape, View<const T> values);

/// Cells of one size, for VTK's format of images, `.vti`.
struct Image {
  using Values = std::variant<View<const float>, View<const double>, View<const std::uint8_t>>;
  struct Quantity {
    std::string name;
    std::vector<Values> components;  ///< One, or the two or three of a vector. Each has x the fastest.
  };

  int dimensions = 2;
  std::array<int, 3> cells{1, 1, 1};
  std::array<double, 3> origin{};
  std::array<double, 3> spacing{1, 1, 1};
  bool north_first = false;  ///< Whether y falls from row to row, as a raster's does.
  bool in_single = false;    ///< Writes doubles as floats.
  double time = 0;
  std::vector<Quantity> quantities{};
};

void write_image(io::Output& output, const Image& image);

/// A quantity that is linear between its times, and keeps its first and last values beyond them.
struct TimeSeries {
  std::vector<double> times{};
  std::vector<double> values{};

  static TimeSeries constant(double value) { return {{0}, {value}}; }

  HEADRACE_FIELDS(times, values)
};

/// From a table of two columns, the first of rising times: in seconds, unless its name has another unit.
TimeSeries read_series(io::Input input, std::vector<std::string>& notes);

struct Polygon {
  /// Each has the x and y of its corners in turn. A point within an odd number of rings is inside.
  std::vector<std::vector<double>> rings{};
  std::optional<double> thickness{};
};

/// From a shapefile, whose .shx and .dbf are beside it, or from GeoJSON.
std::vector<Polygon> read_polygons(const std::filesystem::path& path);
std::vector<Polygon> read_geojson(io::Input input);
/// Whether `read_polygons` is the reader for this file, and not that of rasters.
bool has_polygons(const std::filesystem::path& path);

}  // namespace headrace::flow

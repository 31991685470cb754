// From polygons to thicknesses. Each row of cells is cut by a few lines, along which the cover is exact.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "flow/shallow/problem.hpp"
#include "headrace/io/text.hpp"

namespace headrace::flow {
namespace {

constexpr int lines_in_row = 16;

struct Cover {
  std::vector<double> shares;
  std::vector<double> thickness;  ///< Times the shares.
  bool is_cut = false;
};

/// In cells from the western edge, sorted.
std::vector<double> crossings_of(const Polygon& polygon, const io::RasterLayout& layout, double y) {
  std::vector<double> crossings;
  for (const std::vector<double>& ring : polygon.rings) {
    for (std::size_t to = 0; to + 1 < ring.size(); to += 2) {
      const std::size_t from = (to == 0 ? ring.size() / 2 * 2 : to) - 2;
      if ((ring[from + 1] > y) != (ring[to + 1] > y)) {
        const double x =
            std::lerp(ring[from], ring[to], (y - ring[from + 1]) / (ring[to + 1] - ring[from + 1]));
        crossings.push_back(
            std::clamp((x - layout.west) / layout.cell_width, 0.0, static_cast<double>(layout.width)));
      }
    }
  }
  std::ranges::sort(crossings);
  return crossings;
}

void add_polygon(const Polygon& polygon, double thickness, const io::RasterLayout& layout, Cover& cover) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const std::vector<double>& ring : polygon.rings) {
    for (std::size_t corner = 0; corner + 1 < ring.size(); corner += 2) {
      low = std::min(low, ring[corner + 1]);
      high = std::max(high, ring[corner + 1]);
      cover.is_cut = cover.is_cut || ring[corner] < layout.west - layout.cell_width ||
                     ring[corner] > layout.east() + layout.cell_width;
    }
  }
  cover.is_cut =
      cover.is_cut || low < layout.south() - layout.cell_height || high > layout.north + layout.cell_height;
  const auto row_at = [&](double y) {
    return static_cast<std::int64_t>(
        std::clamp((layout.north - y) / layout.cell_height, 0.0, static_cast<double>(layout.height - 1)));
  };
  for (std::int64_t line = row_at(high) * lines_in_row; line < (row_at(low) + 1) * lines_in_row; ++line) {
    const std::vector<double> crossings =
        crossings_of(polygon, layout,
                     layout.north - (static_cast<double>(line) + 0.5) / lines_in_row * layout.cell_height);
    for (std::size_t entry = 0; entry + 1 < crossings.size(); entry += 2) {
      for (auto column = static_cast<std::int64_t>(crossings[entry]);
           static_cast<double>(column) < crossings[entry + 1]; ++column) {
        const auto west = static_cast<double>(column);
        const double share =
            (std::min(crossings[entry + 1], west + 1) - std::max(crossings[entry], west)) / lines_in_row;
        cover.shares[line / lines_in_row * layout.width + column] += share;
        cover.thickness[line / lines_in_row * layout.width + column] += share * thickness;
      }
    }
  }
}

}  // namespace

std::vector<double> thickness_of(const Terrain& terrain, const std::vector<Polygon>& polygons,
                                 std::optional<double> thickness, const std::string& name,
                                 std::vector<std::string>& notes) {
  const io::RasterLayout& layout = terrain.layout;
  check_terrain(terrain, "the terrain");
  Cover cover{std::vector<double>(layout.cells()), std::vector<double>(layout.cells())};
  for (std::size_t number = 0; number < polygons.size(); ++number) {
    const Polygon& polygon = polygons[number];
    const std::optional<double> own = thickness ? thickness : polygon.thickness;
    if (!own || !(*own >= 0 && *own < HUGE_VAL)) {
      throw InputError(fmt::format(
          "{}: polygon {} has {}; give it a field 'thickness' of 0 or more, or give one thickness for all",
          name, number + 1, own ? fmt::format("the thickness {}", *own) : "no thickness"));
    }
    for (const std::vector<double>& ring : polygon.rings) {
      if (!std::ranges::all_of(ring, [](double value) { return std::abs(value) < 1e100; })) {
        throw InputError(fmt::format("{}: a corner of polygon {} is not finite", name, number + 1));
      }
    }
    add_polygon(polygon, *own, layout, cover);
  }
  bool has_any = false;
  for (std::int64_t cell = 0; cell < layout.cells(); ++cell) {
    const bool has_data = !std::isnan(terrain.bed[cell]);
    has_any = has_any || (has_data && cover.shares[cell] > 0);
    cover.is_cut = cover.is_cut || (!has_data && cover.shares[cell] > 0);
    cover.thickness[cell] = has_data ? cover.thickness[cell] / std::max(cover.shares[cell], 1.0) : 0;
  }
  if (!has_any) {
    throw InputError(
        fmt::format("{}: no polygon covers a cell with data. The terrain has x from {:.10g} to {:.10g} and y "
                    "from {:.10g} to "
                    "{:.10g}, and polygons must be in its reference system",
                    name, layout.west, layout.east(), layout.south(), layout.north));
  }
  if (cover.is_cut) {
    notes.push_back(name + ": a part of it is outside the terrain or on cells without data, and is left out");
  }
  return std::move(cover.thickness);
}

std::vector<double> read_thickness(CpuExecutor& cpu, const Terrain& terrain,
                                   const std::filesystem::path& path, std::optional<double> thickness,
                                   std::vector<std::string>& notes) {
  if (has_polygons(path)) {
    return thickness_of(terrain, read_polygons(path), thickness, path.string(), notes);
  }
  // A pipe can be opened only once.
  std::optional<io::Input> piped;
  if (!std::filesystem::is_regular_file(path)) {
    piped.emplace(path, cpu.cancellation());
    if (io::trim(piped->peek(256)).starts_with('{')) {
      return thickness_of(terrain, read_geojson(std::move(*piped)), thickness, path.string(), notes);
    }
  }
  const io::Raster raster = piped ? io::read_raster(cpu, std::move(*piped)) : io::read_raster(cpu, path);
  notes.insert(notes.end(), raster.notes.begin(), raster.notes.end());
  std::vector<double> cells = values_on(terrain, raster, path.string());
  for (double& value : cells) {
    value = thickness && value > 0 ? *thickness : value;
  }
  return cells;
}

}  // namespace headrace::flow

#include "flow/terrain_flags.hpp"

#include <fmt/core.h>

#include "frame/values.hpp"
#include "headrace/io/points.hpp"

namespace headrace::cli {
namespace {

using flow::Opening;

constexpr Choices<Opening::Side, 4> sides{{{"west", Opening::Side::west},
                                           {"east", Opening::Side::east},
                                           {"north", Opening::Side::north},
                                           {"south", Opening::Side::south}}};
constexpr Choices<Opening::Kind, 2> kinds{{{"wall", Opening::Kind::wall}, {"free", Opening::Kind::free}}};

}  // namespace

Placed parse_placed(std::string_view text) {
  const std::size_t sign = text.find('=');
  if (sign == std::string_view::npos || sign == 0 || sign + 1 == text.size()) {
    throw InputError(fmt::format("'{}' must be a place, then =, then a value", text));
  }
  return {std::string(text.substr(0, sign)), std::string(text.substr(sign + 1))};
}

Opening parse_side(std::string_view text, Opening::Kind kind) {
  const std::size_t first = text.find(':');
  Opening opening{one_of(sides)(text.substr(0, first)), kind};
  if (first != std::string_view::npos) {
    const std::size_t second = text.find(':', first + 1);
    if (second == std::string_view::npos) {
      throw InputError(fmt::format("'{}' must be a side, or a part of one such as west:100:250", text));
    }
    opening.span = {parse_number(text.substr(first + 1, second - first - 1)),
                    parse_number(text.substr(second + 1))};
  }
  return opening;
}

std::array<double, 2> parse_point(std::string_view text) {
  const std::vector<std::string_view> parts = split_list(text);
  if (parts.size() != 2) {
    throw InputError(fmt::format("'{}' is not a point, X,Y", text));
  }
  return {parse_number(parts[0]), parse_number(parts[1])};
}

Flag TerrainFlags::dem_flag() {
  return {.name = "--dem",
          .value = "FILE",
          .help = "GeoTIFF or an ESRI ASCII grid, in metres. Cells without data are walls",
          .by_default = "required",
          .set = store(dem_)};
}

std::vector<Flag> TerrainFlags::edge_flags() {
  const auto add_edge = [this](std::string_view text) {
    const Placed given = parse_placed(text);
    edges_.push_back(parse_side(given.place, one_of(kinds)(given.value)));
  };
  return {{.name = "--edges",
           .value = "KIND",
           .help = "wall, or free to let the flow leave",
           .by_default = "wall",
           .set = store(all_edges_, one_of(kinds))},
          {.name = "--edge",
           .value = "SIDE=KIND",
           .help = "The same for west, east, north or south, or for a part in the map's coordinates, as in "
                   "east:100:250=free. It may be repeated",
           .by_default = "as --edges",
           .repeats = true,
           .set = add_edge}};
}

FlagGroup TerrainFlags::records_group() {
  const auto add_gauge = [this](std::string_view text) {
    const Placed given = text.find('=') != std::string_view::npos
                             ? parse_placed(text)
                             : Placed{fmt::format("gauge{}", options_->gauges.size() + 1), std::string(text)};
    const auto [x, y] = parse_point(given.value);
    options_->gauges.push_back({given.place, x, y});
  };
  return {.title = "Records",
          .flags = {
              {.name = "--gauge",
               .value = "NAME=X,Y",
               .help = "Record this point's cell in gauges.csv. The name may be left out. It may be repeated",
               .by_default = "none",
               .repeats = true,
               .set = add_gauge},
              {.name = "--gauges",
               .value = "FILE",
               .help = "The same for a table of points with x and y, which are numbered",
               .by_default = "none",
               .set = store(gauges_)},
              {.name = "--gauge-every",
               .value = "TIME",
               .help = "Between the rows of gauges.csv",
               .by_default = "every step",
               .set = store(options_->gauge_every, parse_seconds)},
              {.name = "--snapshot-every",
               .value = "TIME",
               .help = "Write a GeoTIFF, a VTK file and a row of balance.csv this often",
               .by_default = "never",
               .set = store(options_->snapshot_every, parse_seconds)},
              {.name = "--wet-depth",
               .value = "METRES",
               .help = "Speeds and arrival times count where the flow is deeper",
               .by_default = fmt::format("{}", options_->wet_depth),
               .set = store(options_->wet_depth, parse_number)}}};
}

const flow::Terrain& TerrainFlags::read(Invocation& invocation) {
  if (dem_.empty()) {
    throw UsageError("--dem is required");
  }
  const io::Raster dem = io::read_raster(invocation.cpu(), inputs_.emplace_back(dem_));
  invocation.warn(dem.notes);
  terrain_ = flow::terrain_of(dem, dem_.string());
  if (!gauges_.empty()) {
    const io::PointCloud cloud =
        io::read_points({inputs_.emplace_back(gauges_)}, {.dimension = 2}, invocation.cancellation());
    invocation.warn(cloud.notes);
    for (std::size_t first = 0; first < cloud.coordinates.size(); first += 2) {
      options_->gauges.push_back({fmt::format("gauge{}", options_->gauges.size() + 1),
                                  cloud.coordinates[first], cloud.coordinates[first + 1]});
    }
  }
  for (std::size_t side = 0; all_edges_ && side < sides.size(); ++side) {
    options_->openings.push_back({sides[side].value, *all_edges_});
  }
  options_->openings.insert(options_->openings.end(), edges_.begin(), edges_.end());
  return terrain_;
}

void TerrainFlags::begin(Invocation& invocation, RunFlags& run) {
  options_->run = run.begin(invocation, inputs_);
  if (!options_->gauges.empty() && options_->run.folder.empty()) {
    invocation.warn("the gauges are recorded only in a folder: give -o");
  }
}

std::vector<double> TerrainFlags::read_cells(Invocation& invocation, const std::filesystem::path& path) {
  const io::Raster raster = io::read_raster(invocation.cpu(), inputs_.emplace_back(path));
  invocation.warn(raster.notes);
  return flow::values_on(terrain_, raster, path.string());
}

void add_figures(Figures& figures, const flow::ShallowResult& result) {
  figures.add("volume_initial", result.volume_initial);
  figures.add("volume_final", result.volume_final);
  figures.add("inflow", result.inflow);
  figures.add("outflow", result.outflow);
  figures.add("balance_error", result.balance_error);
  figures.add("max_speed", result.max_speed);
}

}  // namespace headrace::cli

#include "headrace/geometry/hull.hpp"

#include <fmt/core.h>

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "frame/command.hpp"
#include "frame/point_flags.hpp"
#include "frame/values.hpp"
#include "headrace/geometry/mesh.hpp"

namespace headrace::cli {
namespace {

using geometry::HullAlgorithm;
using geometry::MeshFormat;

constexpr Choices<int, 2> dimensions{{{"2", 2}, {"3", 3}}};
constexpr Choices<HullAlgorithm, 3> algorithms{{{"auto", HullAlgorithm::automatic},
                                                {"quickhull", HullAlgorithm::quickhull},
                                                {"rounds", HullAlgorithm::rounds}}};
constexpr Choices<MeshFormat, 8> formats{{{"off", MeshFormat::off},
                                          {"ply", MeshFormat::ply},
                                          {"stl", MeshFormat::stl},
                                          {"obj", MeshFormat::obj},
                                          {"indices", MeshFormat::indices},
                                          {"planes", MeshFormat::planes},
                                          {"geojson", MeshFormat::geojson},
                                          {"wkt", MeshFormat::wkt}}};

void add_figures(Figures& figures, std::int64_t points, const geometry::Hull& hull,
                 const geometry::Mesh& mesh) {
  figures.add("points", points);
  figures.add("dimension", hull.dimension);
  figures.add("span", hull.span);
  figures.add("vertices", mesh.vertices.size());
  figures.add("facets", mesh.facets());
  if (hull.dimension == 3) {
    figures.add("volume", hull.volume);
  }
  figures.add("area", hull.area);
  if (hull.span < 3) {
    figures.add("perimeter", hull.perimeter);
  }
  figures.add("discarded", hull.discarded);
}

class HullCommand : public Command {
 public:
  Usage usage() override {
    return {
        .description =
            "The exact convex hull of points: only extreme points, and a closed surface of outward "
            "triangles. Flat or collinear points give a polygon or a segment, with a warning. Every device "
            "gives the same result.",
        .arguments = {points_.argument()},
        .groups = {hull_flags(), points_.group()},
        .examples = {"headrace geometry hull examples/geometry/bracket.xyz --check -o hull.ply",
                     "headrace geometry hull examples/geometry/bracket.xyz --dim 2 --format wkt"}};
  }

  ExitStatus run(Invocation& invocation) override {
    const MeshFormat format = format_for(invocation.options());
    if (format == MeshFormat::geojson || format == MeshFormat::wkt) {
      if (points_.options.dimension == 3) {
        throw UsageError("GeoJSON and WKT are for hulls in two dimensions, and --dim is 3");
      }
      points_.options.dimension = 2;
    }
    io::Output* const output = invocation.open_result(points_.files);
    const io::PointCloud cloud = points_.read(invocation);

    Context& context = invocation.begin_compute();
    const geometry::Hull hull = geometry::hull(context, cloud.points(), {!no_filter_, algorithm_});
    if (const auto flaw = check_ ? find_flaw(context.cpu(), cloud.points(), hull) : std::nullopt) {
      throw Error("the hull failed its check: " + *flaw);
    }
    const geometry::Mesh mesh =
        merge_ || tolerance_ ? merge_coplanar(context.cpu(), hull, tolerance_) : mesh_of(hull);

    invocation.begin_write();
    if (hull.span < hull.dimension) {
      constexpr std::array sayings{"all the same, so the hull is one point",
                                   "collinear, so the hull is a segment",
                                   "flat (coplanar), so the hull is a polygon"};
      invocation.warn(fmt::format("the points are {}", sayings.at(hull.span)));
    }
    if (format == MeshFormat::geojson && cloud.crs.is_known() && cloud.crs.epsg() == 0) {
      invocation.warn("the points' reference system has no EPSG code, so the GeoJSON cannot name it");
    }
    if (output != nullptr) {
      write_mesh(invocation.cpu(), *output, mesh, format, cloud.crs);
    }
    add_figures(invocation.figures(), cloud.points().size(), hull, mesh);
    invocation.figures().add("checked", check_);
    invocation.set_device(hull.device);
    return ExitStatus::done;
  }

 private:
  FlagGroup hull_flags() {
    return {.title = "Hull",
            .flags = {{.name = "--dim",
                       .value = "N",
                       .help = "2 takes x and y alone",
                       .by_default = "3, but 2 for two columns, GeoJSON or WKT",
                       .set = store(points_.options.dimension, one_of(dimensions))},
                      {.name = "--format",
                       .value = "FORMAT",
                       .help = "off, ply, stl, obj: a mesh\n"
                               "indices: the vertices' places among the points, from 0\n"
                               "planes: each facet's outward normal and offset\n"
                               "geojson, wkt: the outline in two dimensions",
                       .by_default = "as the extension of --output says (.txt: indices), else off",
                       .set = store(format_, one_of(formats))},
                      {.name = "--merge-coplanar",
                       .help = "Join triangles that lie in one plane into polygons, as Qhull does",
                       .set = enable(merge_)},
                      {.name = "--tolerance",
                       .value = "DISTANCE",
                       .help = "Merge what is this near to one plane",
                       .by_default = "that of rounding",
                       .set = store(tolerance_, parse_number)},
                      {.name = "--check",
                       .help = "Verify the hull against every point, in exact arithmetic",
                       .set = enable(check_)},
                      {.name = "--no-filter",
                       .help = "Do not first discard the points that are surely inside",
                       .set = enable(no_filter_)},
                      {.name = "--algorithm",
                       .value = "NAME",
                       .help = "quickhull adds one vertex at a time, on the CPU; rounds adds many",
                       .by_default = "auto: rounds on a GPU",
                       .set = store(algorithm_, one_of(algorithms))}}};
  }

  MeshFormat format_for(const CommonOptions& common) const {
    if (format_ || output_extension(common).empty()) {
      return format_.value_or(MeshFormat::off);
    }
    if (const std::optional<MeshFormat> named = geometry::mesh_format_of(*common.output)) {
      return *named;
    }
    throw UsageError(
        fmt::format("the extension {} names no format of a hull: give --format", output_extension(common)));
  }

  PointFlags points_;
  std::optional<MeshFormat> format_;
  std::optional<double> tolerance_;
  HullAlgorithm algorithm_ = HullAlgorithm::automatic;
  bool merge_ = false;
  bool check_ = false;
  bool no_filter_ = false;
};

}  // namespace

std::vector<CommandEntry> geometry_commands() {
  return {{.name = "geometry hull",
           .summary = "Find the exact convex hull of points, in space or in the plane",
           .example = "headrace geometry hull examples/geometry/bracket.xyz --json",
           .make = []() -> std::unique_ptr<Command> { return std::make_unique<HullCommand>(); }}};
}

}  // namespace headrace::cli

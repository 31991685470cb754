// A hull goes to Python as a dict of arrays, and comes back so for what is asked of it later.
#include <fmt/core.h>
#include <nanobind/nanobind.h>

#include <optional>
#include <utility>
#include <vector>

#include "frame/keywords.hpp"
#include "frame/points.hpp"
#include "frame/results.hpp"
#include "frame/session.hpp"
#include "headrace/geometry/hull.hpp"
#include "headrace/geometry/mesh.hpp"

namespace headrace::python {
namespace {

using geometry::Hull;
using geometry::Mesh;
using geometry::MeshFormat;

/// About the most that any step takes for one.
constexpr double seconds_a_point = 3e-6;

nb::object to_rows(const std::vector<Hull::Triangle>& triangles) {
  std::vector<std::int32_t> corners;
  corners.reserve(3 * triangles.size());
  for (const Hull::Triangle& triangle : triangles) {
    corners.insert(corners.end(), triangle.begin(), triangle.end());
  }
  return to_array(std::move(corners), 3);
}

/// The hulls' arrays one after another, with where each one's begin.
nb::dict to_parts(const std::vector<Hull>& hulls, int dimension) {
  Hull all;
  std::vector<std::int64_t> starts{0, 0};
  std::vector<double> figures;
  for (const Hull& hull : hulls) {
    all.vertices.insert(all.vertices.end(), hull.vertices.begin(), hull.vertices.end());
    all.coordinates.insert(all.coordinates.end(), hull.coordinates.begin(), hull.coordinates.end());
    all.triangles.insert(all.triangles.end(), hull.triangles.begin(), hull.triangles.end());
    all.device = hull.device.needs_gpu() ? hull.device : all.device;
    starts.insert(starts.end(), {std::ssize(all.vertices), std::ssize(all.triangles)});
    figures.insert(figures.end(), {static_cast<double>(hull.span), hull.volume, hull.area, hull.perimeter,
                                   static_cast<double>(hull.discarded)});
  }
  nb::dict parts;
  parts["vertices"] = to_array(std::move(all.vertices));
  parts["coordinates"] = to_array(std::move(all.coordinates), dimension);
  parts["triangles"] = to_rows(all.triangles);
  parts["starts"] = to_array(std::move(starts), 2);
  parts["figures"] = to_array(std::move(figures), 5);
  parts["device"] = to_str(to_string(all.device));
  return parts;
}

Hull hull_of(const nb::dict& parts) {
  const Array vertices(parts["vertices"], false);
  const Array coordinates(parts["coordinates"], false);
  const Array triangles(parts["triangles"], false);
  Hull hull{.dimension = static_cast<int>(coordinates.extent(1)),
            .span = nb::cast<int>(parts["span"]),
            .vertices = {vertices.view<std::int64_t>().begin(), vertices.view<std::int64_t>().end()},
            .coordinates = {coordinates.view<double>().begin(), coordinates.view<double>().end()}};
  const View<const std::int32_t> corners = triangles.view<std::int32_t>();
  for (std::int64_t first = 0; first < corners.size(); first += 3) {
    hull.triangles.push_back({corners[first], corners[first + 1], corners[first + 2]});
  }
  return hull;
}

double seconds_for(const Hull& hull) {
  return seconds_a_point * static_cast<double>(hull.vertices.size());
}

nb::dict find_hulls(Session& session, const Array& array, const Array* offsets, nb::dict arguments) {
  using enum geometry::HullAlgorithm;
  const Keywords keywords(std::move(arguments));
  const geometry::HullOptions options{
      .filter = !keywords.flag("no_filter"),
      .algorithm = keywords.choice<geometry::HullAlgorithm>(
          "algorithm", {{"auto", automatic}, {"quickhull", quickhull}, {"rounds", rounds}})};
  const bool checks = offsets == nullptr && keywords.flag("check");
  const Points points = points_of(array);
  std::vector<Hull> hulls;
  session.run(seconds_a_point * static_cast<double>(array.extent(0)), [&](Context& context) {
    if (offsets != nullptr) {
      HostArray starts(context, offsets->view<std::int64_t>(), offsets->memory());
      hulls = geometry::hulls(context, points, starts.fetched(), options);
    } else {
      hulls.push_back(geometry::hull(context, points, options));
    }
    if (checks) {
      HostArray on_host(context, points.coordinates, points.memory);
      if (const auto flaw = find_flaw(context.cpu(), {on_host.fetched(), points.dimension}, hulls.front())) {
        throw Error("the hull failed its check: " + *flaw);
      }
    }
  });
  return to_parts(hulls, points.dimension);
}

nb::object neighbours(Session& session, const nb::dict& parts) {
  const Hull hull = hull_of(parts);
  std::vector<Hull::Triangle> found;
  session.run(seconds_for(hull), [&](Context& context) { found = neighbours_of(context.cpu(), hull); });
  return to_rows(found);
}

nb::object planes(Session& session, const nb::dict& parts) {
  const Hull hull = hull_of(parts);
  std::vector<double> found;
  session.run(seconds_for(hull), [&](Context& context) { found = planes_of(context.cpu(), mesh_of(hull)); });
  return to_array(std::move(found), hull.dimension + 1);
}

nb::tuple merge(Session& session, const nb::dict& parts, nb::dict keywords) {
  const Hull hull = hull_of(parts);
  const std::optional<double> tolerance = Keywords(std::move(keywords)).number_if_given("tolerance");
  Mesh mesh;
  session.run(seconds_for(hull),
              [&](Context& context) { mesh = merge_coplanar(context.cpu(), hull, tolerance); });
  return nb::make_tuple(to_array(std::move(mesh.vertices)), to_array(std::move(mesh.corners)),
                        to_array(std::move(mesh.offsets)));
}

MeshFormat format_of(const Keywords& keywords) {
  using enum MeshFormat;
  if (keywords.has("format")) {
    return keywords.choice<MeshFormat>("format", {{"off", off},
                                                  {"ply", ply},
                                                  {"stl", stl},
                                                  {"obj", obj},
                                                  {"indices", indices},
                                                  {"planes", MeshFormat::planes},
                                                  {"geojson", geojson},
                                                  {"wkt", wkt}});
  }
  if (const std::optional<MeshFormat> named = geometry::mesh_format_of(keywords.path("path"))) {
    return *named;
  }
  throw InputError(
      fmt::format("the extension of {} names no format of a hull: give format", keywords.path("path")));
}

void write(Session& session, const nb::dict& parts, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  const Hull hull = hull_of(parts);
  const io::Crs crs = crs_of(nb::object(parts["crs"]));
  const MeshFormat format = format_of(keywords);
  const std::string path = keywords.path("path");
  const std::optional<double> tolerance = keywords.number_if_given("tolerance");
  const bool merges = keywords.flag("merge_coplanar") || tolerance;
  session.run(Session::unknown_seconds, [&](Context& context) {
    io::Output output(path, {.cancellation = context.options().cancellation});
    write_mesh(context.cpu(), output, merges ? merge_coplanar(context.cpu(), hull, tolerance) : mesh_of(hull),
               format, crs);
    output.commit();
  });
}

}  // namespace

void bind_geometry(nb::module_& module) {
  using nb::literals::operator""_a;
  module.def("hulls", find_hulls, "session"_a, "points"_a, "offsets"_a.none(), "keywords"_a);
  module.def("neighbours", neighbours, "session"_a, "parts"_a);
  module.def("planes", planes, "session"_a, "parts"_a);
  module.def("merge", merge, "session"_a, "parts"_a, "keywords"_a);
  module.def("write", write, "session"_a, "parts"_a, "keywords"_a);
}

}  // namespace headrace::python

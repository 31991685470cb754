#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string>

#include "geometry/cloud.hpp"
#include "headrace/core/error.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/geometry/mesh.hpp"
#include "headrace/io/file_names.hpp"
#include "headrace/io/pieces.hpp"

namespace headrace::geometry {
namespace {

template <class... Values>
void add(std::string& text, fmt::format_string<Values...> form, Values&&... values) {
  fmt::format_to(std::back_inserter(text), form, std::forward<Values>(values)...);
}

class Writer {
 public:
  Writer(CpuExecutor& cpu, io::Output& output, const Mesh& mesh)
      : cpu_(&cpu), output_(&output), mesh_(&mesh), at_(vertices_of(mesh)) {}

  void off() const {
    output_->write(fmt::format("OFF\n{} {} 0\n", at_.size, mesh_->faces()));
    vertices("");
    counted_faces();
  }

  void ply() const {
    bool has_large_face = false;
    for (std::int64_t face = 0; face < mesh_->faces(); ++face) {
      has_large_face = has_large_face || mesh_->face(face).size() > UINT8_MAX;
    }
    output_->write(fmt::format(
        "ply\nformat ascii 1.0\nelement vertex {}\nproperty double x\nproperty double y\nproperty double z\n"
        "element face {}\nproperty list {} int vertex_indices\nend_header\n",
        at_.size, mesh_->faces(), has_large_face ? "int" : "uchar"));
    vertices("");
    counted_faces();
  }

  void obj() const {
    vertices("v ");
    each(mesh_->faces(), [&](std::string& text, std::int64_t face) {
      text += 'f';
      for (const std::int32_t corner : mesh_->face(face)) {
        add(text, " {}", std::int64_t{corner} + 1);
      }
      text += '\n';
    });
    output_->write(mesh_->span == 1 ? "l 1 2\n" : "");
  }

  /// Its binary form has only floats, which would break a surface at survey coordinates.
  void stl() const {
    if (mesh_->faces() == 0) {
      throw InputError("STL holds only triangles, and a point or a segment has none: choose another format");
    }
    const std::vector<double> planes =
        mesh_->dimension == 3 ? planes_of(*cpu_, *mesh_) : std::vector{0.0, 0.0, 1.0};
    output_->write("solid hull\n");
    each(mesh_->faces(), [&](std::string& text, std::int64_t index) {
      const View<const std::int32_t> face = mesh_->face(index);
      for (std::int64_t last = 2; last < face.size(); ++last) {
        add(text, "facet normal {}\n outer loop\n", fmt::join(view_of(planes).subview(4 * index, 3), " "));
        for (const std::int32_t corner : {face[0], face[last - 1], face[last]}) {
          add(text, "  vertex {} {} {}\n", at_[corner].x, at_[corner].y, at_[corner].z);
        }
        text += " endloop\nendfacet\n";
      }
    });
    output_->write("endsolid hull\n");
  }

  void indices() const {
    each(at_.size,
         [&](std::string& text, std::int64_t vertex) { add(text, "{}\n", mesh_->vertices[vertex]); });
  }

  void planes() const {
    const std::vector<double> all = planes_of(*cpu_, *mesh_);
    const int size = mesh_->dimension + 1;
    each(mesh_->facets(), [&](std::string& text, std::int64_t facet) {
      add(text, "{}\n", fmt::join(view_of(all).subview(size * facet, size), " "));
    });
  }

  void geojson(const io::Crs& crs) const {
    output_->write(R"({"type": "FeatureCollection", )");
    if (crs.epsg() != 0) {
      output_->write(
          fmt::format(R"("crs": {{"type": "name", "properties": {{"name": "urn:ogc:def:crs:EPSG::{}"}}}}, )",
                      crs.epsg()));
    }
    constexpr std::array kinds{"Point", "LineString", "Polygon"};
    output_->write(fmt::format(
        R"("features": [{{"type": "Feature", "properties": {{}}, "geometry": {{"type": "{}", "coordinates": {})",
        kinds.at(mesh_->span), std::string(mesh_->span, '[')));
    outline("[{}, {}]");
    output_->write(std::string(mesh_->span, ']') + "}}]}\n");
  }

  void wkt() const {
    output_->write(std::array{"POINT (", "LINESTRING (", "POLYGON (("}.at(mesh_->span));
    outline("{} {}");
    output_->write(mesh_->span == 2 ? "))\n" : ")\n");
  }

 private:
  template <class Add>
  void each(std::int64_t count, const Add& add_item) const {
    constexpr std::int64_t items_a_piece = 4096;
    const auto make = [&](std::int64_t piece) {
      std::string text;
      for (std::int64_t item = piece * items_a_piece; item < std::min(count, (piece + 1) * items_a_piece);
           ++item) {
        add_item(text, item);
      }
      return text;
    };
    io::for_pieces_in_order(*cpu_, ceil_div(count, items_a_piece), make,
                            [&](const std::string& text) { output_->write(text); });
  }

  void vertices(std::string_view prefix) const {
    each(at_.size, [&](std::string& text, std::int64_t vertex) {
      add(text, "{}{} {} {}\n", prefix, at_[vertex].x, at_[vertex].y, at_[vertex].z);
    });
  }

  void counted_faces() const {
    each(mesh_->faces(), [&](std::string& text, std::int64_t face) {
      add(text, "{} {}\n", mesh_->face(face).size(), fmt::join(mesh_->face(face), " "));
    });
  }

  /// A polygon's ends where it began.
  void outline(fmt::format_string<double, double> form) const {
    each(at_.size + (mesh_->span == 2 ? 1 : 0), [&](std::string& text, std::int64_t step) {
      text += step > 0 ? ", " : "";
      add<double, double>(text, form, at_[step % at_.size].x, at_[step % at_.size].y);
    });
  }

  CpuExecutor* cpu_;
  io::Output* output_;
  const Mesh* mesh_;
  Cloud at_;
};

}  // namespace

std::optional<MeshFormat> mesh_format_of(const std::filesystem::path& path) {
  using enum MeshFormat;
  constexpr auto extensions = std::to_array<std::pair<std::string_view, MeshFormat>>({{".off", off},
                                                                                      {".ply", ply},
                                                                                      {".stl", stl},
                                                                                      {".obj", obj},
                                                                                      {".txt", indices},
                                                                                      {".geojson", geojson},
                                                                                      {".json", geojson},
                                                                                      {".wkt", wkt}});
  const auto* const found =
      std::ranges::find(extensions, io::extension_of(path), [](const auto& known) { return known.first; });
  return found == extensions.end() ? std::nullopt : std::optional(found->second);
}

void write_mesh(CpuExecutor& cpu, io::Output& output, const Mesh& mesh, MeshFormat format,
                const io::Crs& crs) {
  if ((format == MeshFormat::geojson || format == MeshFormat::wkt) && mesh.dimension != 2) {
    throw InputError("GeoJSON and WKT are for hulls in two dimensions");
  }
  const Writer writer(cpu, output, mesh);
  switch (format) {
    case MeshFormat::off:
      return writer.off();
    case MeshFormat::ply:
      return writer.ply();
    case MeshFormat::stl:
      return writer.stl();
    case MeshFormat::obj:
      return writer.obj();
    case MeshFormat::indices:
      return writer.indices();
    case MeshFormat::planes:
      return writer.planes();
    case MeshFormat::geojson:
      return writer.geojson(crs);
    case MeshFormat::wkt:
      return writer.wkt();
  }
}

}  // namespace headrace::geometry

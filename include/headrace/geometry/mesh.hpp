// A hull as faces of any number of corners, their planes, and the files that hold them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"
#include "headrace/geometry/hull.hpp"
#include "headrace/io/crs.hpp"
#include "headrace/io/output.hpp"

namespace headrace::geometry {

struct Mesh {
  // These four are as in a Hull.
  int dimension = 3;
  int span = 0;
  std::vector<std::int64_t> vertices{};
  std::vector<double> coordinates{};

  /// Indices into `vertices`, face after face, and counterclockwise from outside. A polygon in the plane is
  /// one face.
  std::vector<std::int32_t> corners{};
  /// Where each face's corners begin, and where the last one's end.
  std::vector<std::int64_t> offsets{0};

  std::int64_t faces() const { return std::ssize(offsets) - 1; }
  View<const std::int32_t> face(std::int64_t index) const {
    return view_of(corners).subview(offsets[index], offsets[index + 1] - offsets[index]);
  }
  /// Faces in space, and edges in the plane.
  std::int64_t facets() const { return dimension == 2 ? std::ssize(corners) : faces(); }
};

Mesh mesh_of(const Hull& hull);

/// Joins triangles whose corners are within a distance of one plane, and drops the vertices that are then no
/// corners. In a polygon it joins edges. Without a tolerance it takes that of rounding, as Qhull does: about
/// 3e-15 of the largest coordinate.
Mesh merge_coplanar(CpuExecutor& cpu, const Hull& hull, std::optional<double> tolerance = {});

/// For each facet its outward unit normal and an offset, so that `normal . point + offset` is the distance
/// outside it. They are rounded.
std::vector<double> planes_of(CpuExecutor& cpu, const Mesh& mesh);

enum class MeshFormat : std::uint8_t { off, ply, stl, obj, indices, planes, geojson, wkt };

/// What a name's extension stands for, from under a compressor's. `.txt` is for indices.
std::optional<MeshFormat> mesh_format_of(const std::filesystem::path& path);

/// All are text, with the fewest digits that give back each double. GeoJSON names the reference system if
/// that has an EPSG code. It and WKT throw InputError for a mesh in space.
void write_mesh(CpuExecutor& cpu, io::Output& output, const Mesh& mesh, MeshFormat format,
                const io::Crs& crs = {});

}  // namespace headrace::geometry

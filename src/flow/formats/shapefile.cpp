#include <fmt/core.h>
#include <shapefil.h>

#include <cmath>
#include <memory>

#include "headrace/core/error.hpp"
#include "headrace/flow/files.hpp"
#include "headrace/io/file_names.hpp"

namespace headrace::flow {
namespace {

/// The library's own would print its errors.
SAHooks quiet_hooks() {
  SAHooks hooks;
  SASetupDefaultHooks(&hooks);
  hooks.Error = [](const char* /*message*/) {};
  return hooks;
}

Polygon polygon_of(const SHPObject& shape) {
  Polygon polygon;
  for (int part = 0; part < shape.nParts; ++part) {
    std::vector<double>& ring = polygon.rings.emplace_back();
    const int end = part + 1 < shape.nParts ? shape.panPartStart[part + 1] : shape.nVertices;
    for (int corner = shape.panPartStart[part]; corner < end; ++corner) {
      ring.insert(ring.end(), {shape.padfX[corner], shape.padfY[corner]});
    }
  }
  return polygon;
}

std::vector<Polygon> read_shapefile(const std::filesystem::path& path) {
  const auto fail = [&](std::string_view cause) {
    throw InputError(fmt::format("{}: {}", path.string(), cause));
  };
  SAHooks hooks = quiet_hooks();
  const std::unique_ptr<SHPInfo, decltype(&SHPClose)> shapes(SHPOpenLL(path.c_str(), "rb", &hooks), SHPClose);
  if (shapes == nullptr) {
    fail("a shapefile needs its .shx beside it, and neither may be damaged, compressed or cut off");
  }
  const std::unique_ptr<DBFInfo, decltype(&DBFClose)> table(DBFOpenLL(path.c_str(), "rb", &hooks), DBFClose);
  if (table != nullptr && DBFGetRecordCount(table.get()) != shapes->nRecords) {
    fail(fmt::format("it has {} shapes, and its .dbf has {} records", shapes->nRecords,
                     DBFGetRecordCount(table.get())));
  }
  const int field = table != nullptr ? DBFGetFieldIndex(table.get(), "thickness") : -1;
  std::vector<Polygon> polygons;
  for (int record = 0; record < shapes->nRecords; ++record) {
    const std::unique_ptr<SHPObject, decltype(&SHPDestroyObject)> shape(SHPReadObject(shapes.get(), record),
                                                                        SHPDestroyObject);
    const char* const text = field < 0 ? "" : DBFReadStringAttribute(table.get(), record, field);
    if (shape == nullptr || text == nullptr) {
      fail(fmt::format("it or its .dbf is damaged or cut off at shape {}", record + 1));
    }
    const std::string thickness(io::trim(text));
    if (shape->nSHPType == SHPT_NULL || (table != nullptr && DBFIsRecordDeleted(table.get(), record) != 0)) {
      continue;
    }
    if (shape->nSHPType != SHPT_POLYGON && shape->nSHPType != SHPT_POLYGONZ &&
        shape->nSHPType != SHPT_POLYGONM) {
      fail(fmt::format("shape {} is of the type {}, and must be a polygon", record + 1,
                       SHPTypeName(shape->nSHPType)));
    }
    polygons.push_back(polygon_of(*shape));
    polygons.back().thickness = io::to_number<double>(thickness);
    if (!polygons.back().thickness && !thickness.empty() && thickness[0] != '*' && thickness != "None") {
      fail(fmt::format("the thickness of shape {} is '{}', which is no number", record + 1, thickness));
    }
  }
  return polygons;
}

bool is_shapefile(io::Input& input) {
  return input.peek(4) == std::string_view("\0\0\x27\x0a", 4);
}

}  // namespace

bool has_polygons(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) {
    return false;  // A pipe can be read only once.
  }
  io::Input input(path);
  if (is_shapefile(input)) {
    return true;
  }
  input.decode_text();
  return io::trim(input.peek(256)).starts_with('{');
}

std::vector<Polygon> read_polygons(const std::filesystem::path& path) {
  io::Input input(path);
  return is_shapefile(input) ? read_shapefile(path) : read_geojson(std::move(input));
}

}  // namespace headrace::flow

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "headrace/core/error.hpp"
#include "headrace/flow/files.hpp"
#include "headrace/io/text.hpp"
#include "io/whole_text.hpp"

namespace headrace::flow {
namespace {

using Json = nlohmann::json;

std::optional<double> thickness_of(const Json& feature) {
  const auto properties = feature.find("properties");
  if (properties == feature.end() || !properties->is_object()) {
    return std::nullopt;
  }
  for (const auto& [key, value] : properties->items()) {
    if (io::lower_case(key) == "thickness" && !value.is_null()) {
      const std::optional<double> written =
          value.is_string() ? io::to_number<double>(value.get<std::string>()) : std::nullopt;
      return written ? *written : value.get<double>();
    }
  }
  return std::nullopt;
}

Polygon polygon_of(const Json& rings, std::optional<double> thickness) {
  Polygon polygon{.thickness = thickness};
  for (const Json& corners : rings) {
    std::vector<double>& ring = polygon.rings.emplace_back();
    for (const Json& corner : corners) {
      ring.insert(ring.end(), {corner.at(0).get<double>(), corner.at(1).get<double>()});
    }
  }
  return polygon;
}

void collect(const Json& object, std::optional<double> thickness, int depth, std::vector<Polygon>& polygons) {
  const std::string type = object.at("type").get<std::string>();
  if (type == "Polygon") {
    polygons.push_back(polygon_of(object.at("coordinates"), thickness));
  } else if (type == "MultiPolygon") {
    for (const Json& rings : object.at("coordinates")) {
      polygons.push_back(polygon_of(rings, thickness));
    }
  } else if (type == "Feature" && depth < 2) {
    if (!object.at("geometry").is_null()) {
      collect(object.at("geometry"), thickness_of(object), 2, polygons);
    }
  } else if ((type == "FeatureCollection" || type == "GeometryCollection") && depth < 8) {
    for (const Json& part : object.at(type == "FeatureCollection" ? "features" : "geometries")) {
      collect(part, thickness, depth + 1, polygons);
    }
  } else {
    throw InputError(fmt::format("it has a {} where a polygon must be", io::quote(type)));
  }
}

}  // namespace

std::vector<Polygon> read_geojson(io::Input input) {
  const std::string name = input.name();
  const std::string text = io::whole_text(std::move(input));
  std::vector<Polygon> polygons;
  try {
    collect(Json::parse(text), std::nullopt, 0, polygons);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(fmt::format("{}: it is not GeoJSON: {}", name, message.substr(message.find("] ") + 2)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
  return polygons;
}

}  // namespace headrace::flow

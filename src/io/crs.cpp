#include "headrace/io/crs.hpp"

#include <algorithm>
#include <string_view>

#include "headrace/core/error.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/text.hpp"

namespace headrace::io {
namespace {

// From the GeoTIFF standard, OGC 19-008. A key is its id, the tag that holds it or 0, a count and a value.
constexpr std::uint16_t model_key = 1024;
constexpr std::uint16_t raster_type_key = 1025;
constexpr std::uint16_t geographic_code_key = 2048;
constexpr std::uint16_t projected_code_key = 3072;
constexpr std::uint16_t projected_citation_key = 3073;
constexpr std::uint16_t text_tag = 34737;
constexpr std::uint16_t projected_model = 1;
constexpr std::uint16_t geographic_model = 2;
constexpr std::uint16_t user_defined = 32767;

/// After this, GDAL and ArcGIS take a citation for well-known text.
constexpr std::string_view wkt_citation = "ESRI PE String = ";

/// The EPSG has given these numbers to both kinds. Projected coordinates are hardly ever as small as degrees.
bool may_be_geographic(int code) {
  constexpr int web_mercator = 3857;
  return code >= 3800 && code < 11000 && code != web_mercator;
}

/// That of the horizontal system itself, and not of one of its parts.
int code_in(std::string_view wkt) {
  const std::string text = lower_case(wkt);
  const std::size_t start =
      std::min({text.find("projcs["), text.find("projcrs["), text.find("geogcs["), text.find("geogcrs[")});
  int depth = 0;
  for (std::size_t place = text.find('[', start); place < text.size(); ++place) {
    depth += (text[place] == '[' ? 1 : 0) - (text[place] == ']' ? 1 : 0);
    if (depth == 0) {
      break;
    }
    constexpr std::string_view authority = "[\"epsg\",";
    if (depth == 2 && text.compare(place, authority.size(), authority) == 0) {
      const std::size_t first = std::min(text.find_first_of("0123456789", place), text.size());
      return to_number<int>(text.substr(first, text.find_first_not_of("0123456789", first) - first))
          .value_or(0);
    }
  }
  return 0;
}

bool describes_degrees(std::string_view wkt) {
  const std::string text = lower_case(wkt);
  const auto has = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  // ArcInfo's older form begins with these two words.
  std::string_view rest = text;
  const bool is_old_form = take_word(rest) == "projection" && take_word(rest) == "geographic";
  return is_old_form || ((has("geogcs[") || has("geogcrs[")) && !has("projcs[") && !has("projcrs["));
}

}  // namespace

Crs Crs::from_epsg(const std::string& code, bool may_be_degrees) {
  const std::string name = lower_case(code);
  const int number = to_number<int>(name.starts_with("epsg:") ? name.substr(5) : name).value_or(0);
  if (number < 1024 || number >= user_defined) {
    throw InputError(quote(code) + " is not an EPSG code, such as EPSG:32632");
  }
  const bool degrees = number == 4326 || (may_be_degrees && may_be_geographic(number));
  Crs crs{.keys = {1, 1, 0, 3}};
  const auto add = [&](std::uint16_t id, int value) {
    crs.keys.insert(crs.keys.end(), {id, 0, 1, static_cast<std::uint16_t>(value)});
  };
  add(model_key, degrees ? geographic_model : projected_model);
  add(raster_type_key, 1);
  add(degrees ? geographic_code_key : projected_code_key, number);
  return crs;
}

bool Crs::is_known() const {
  return !wkt.empty() || key(model_key) != 0 || key(projected_code_key) != 0 || key(geographic_code_key) != 0;
}

bool Crs::is_in_degrees() const {
  return key(model_key) == geographic_model || describes_degrees(wkt) ||
         (key(model_key) == user_defined && describes_degrees(text));
}

int Crs::epsg() const {
  const int code = key(key(model_key) == geographic_model ? geographic_code_key : projected_code_key);
  return code > 0 && code < user_defined ? code : code_in(wkt);
}

int Crs::key(int id) const {
  for (std::size_t first = 4; first + 4 <= keys.size(); first += 4) {
    if (keys[first] == id && keys[first + 1] == 0) {
      return keys[first + 3];
    }
  }
  return 0;
}

Crs Crs::with_keys() const {
  const std::string citation = std::string(wkt_citation) + wkt + '|';
  if (!keys.empty() || wkt.empty() || citation.size() > UINT16_MAX) {
    return *this;
  }
  const auto length = static_cast<std::uint16_t>(citation.size());
  return {.keys = {1, 1, 0, 3, model_key, 0, 1, user_defined, raster_type_key, 0, 1, 1,
                   projected_citation_key, text_tag, length, 0},
          .text = citation,
          .wkt = wkt};
}

}  // namespace headrace::io

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace headrace::io {

/// A coordinate reference system in the form in which a file gave it. It is carried along, and not
/// understood.
struct Crs {
  // GeoTIFF's keys, with the numbers and the text that they refer to. LAS has them too.
  std::vector<std::uint16_t> keys{};
  std::vector<double> numbers{};
  std::string text{};

  std::string wkt{};  ///< Well-known text, as in a .prj file.

  /// From `EPSG:32632` or `32632`. A code does not tell whether its units are degrees: those of a known range
  /// are taken so if the coordinates `may_be_degrees`. Throws InputError for any other text.
  static Crs from_epsg(const std::string& code, bool may_be_degrees);

  bool is_known() const;
  bool is_in_degrees() const;
  /// The code of its horizontal system, or 0.
  int epsg() const;
  /// The value of one of GeoTIFF's short keys, or 0.
  int key(int id) const;
  /// The same system with keys, which hold the well-known text if that is all there is.
  Crs with_keys() const;

  bool operator==(const Crs&) const = default;
};

}  // namespace headrace::io

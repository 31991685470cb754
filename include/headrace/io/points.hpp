// Points from the files of scanners, lidar, CAD and spreadsheets.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "headrace/core/cancellation.hpp"
#include "headrace/core/points.hpp"
#include "headrace/io/crs.hpp"
#include "headrace/io/input.hpp"

namespace headrace::io {

/// Which of the echoes of a lidar pulse.
enum class Returns : std::uint8_t { all, first, last, single };

struct PointOptions {
  /// 2 leaves z out. With 0 it is 3, unless the first file has only x and y.
  int dimension = 0;
  /// For x, y and z: the name of a column or of a PLY property, or a column's number from 1. For z in a LAS
  /// file, `intensity`. Empty for the usual one.
  std::array<std::string, 3> columns{};
  /// Counts and passes over a point with an empty field or a NaN, which is otherwise an error.
  bool skip_empty = false;
  /// These two need LAS files. With no classes, all are kept.
  std::vector<int> classes{};
  Returns returns = Returns::all;
};

struct PointCloud {
  int dimension = 0;
  std::vector<double> coordinates{};  ///< All are finite.
  std::int64_t skipped = 0;           ///< For an empty value.
  std::int64_t filtered = 0;          ///< For their class or return.
  Crs crs{};                          ///< Of the first LAS file that has one.
  std::vector<std::string> notes{};   ///< What the user should know.

  Points points() const { return {view_of(coordinates), dimension}; }
};

/// Adds the points of PLY, STL, OBJ, OFF, LAS, .npy, Qhull's text or a table, which are told by content.
/// Throws InputError, with the line or the point's number, for a file that is damaged or cut off.
void read_points(Input input, const PointOptions& options, PointCloud& cloud);

/// The points of all the files, in order. Throws InputError if there is none.
PointCloud read_points(const std::vector<std::filesystem::path>& paths, const PointOptions& options = {},
                       const Cancellation& cancellation = {});

}  // namespace headrace::io

// The readers of each format, and where they put their points.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/io/byte_reader.hpp"
#include "headrace/io/line_reader.hpp"
#include "headrace/io/points.hpp"

namespace headrace::io {

using Coordinates = std::array<double, 3>;

/// One file's way into a cloud. Its reader first calls `choose_columns` or `expect_plain_points`.
class PointSink {
 public:
  PointSink(const Input& input, const PointOptions& options, PointCloud& cloud);

  /// Which of `count` columns hold x, y and z. `names` may be empty. In the plane, z's is that of y.
  std::array<std::size_t, 3> choose_columns(const std::vector<std::string>& names, std::size_t count);
  /// For a format whose points have x, y and z alone.
  void expect_plain_points(std::string_view format);

  /// Makes room for points that a header announces, if a file of its size can hold them.
  void expect(std::uint64_t points, std::size_t least_bytes_each);

  /// `place.fail(cause)` must throw an error that says where in the file the point is.
  template <class Place>
  void add(const Coordinates& point, const Place& place) {
    const int dimension = cloud_->dimension;
    if (std::isfinite(point[0]) && std::isfinite(point[1]) && (dimension == 2 || std::isfinite(point[2]))) {
      cloud_->coordinates.insert(cloud_->coordinates.end(), point.begin(), point.begin() + dimension);
    } else if (const std::string cause = skip_or_explain(point); !cause.empty()) {
      place.fail(cause);
    }
  }

  /// The same for point `index` of a binary file, from 0.
  void add_record(const Coordinates& point, std::uint64_t index) { add(point, Record{this, index}); }

  const PointOptions& options() const { return *options_; }
  PointCloud& cloud() { return *cloud_; }
  void note(std::string_view text);
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct Record {
    const PointSink* sink;
    std::uint64_t index;

    [[noreturn]] void fail(const std::string& cause) const {
      sink->fail("point " + std::to_string(index + 1) + ": " + cause);
    }
  };

  std::string skip_or_explain(const Coordinates& point);
  std::size_t given_column(int axis, const std::vector<std::string>& names, std::size_t count) const;
  std::size_t choose_height(const std::vector<std::string>& names, std::size_t count, std::size_t x,
                            std::size_t y);

  std::string name_;
  std::int64_t file_bytes_;  ///< 0 if unknown.
  const PointOptions* options_;
  PointCloud* cloud_;
};

void read_ascii_ply(LineReader lines, PointSink& sink);
void read_binary_ply(ByteReader bytes, PointSink& sink);
void read_ascii_stl(LineReader lines, PointSink& sink);
void read_binary_stl(ByteReader bytes, PointSink& sink);
void read_obj(LineReader lines, PointSink& sink);
void read_off(LineReader lines, PointSink& sink);
void read_las(ByteReader bytes, PointSink& sink);
void read_npy(ByteReader bytes, PointSink& sink);
void read_qhull(LineReader lines, PointSink& sink);
/// Qhull's text in two dimensions may begin with `2 COUNT`, which only the number of rows tells from a point.
void read_table(LineReader lines, PointSink& sink, bool may_be_qhull);

}  // namespace headrace::io

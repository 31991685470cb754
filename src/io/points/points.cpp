// Which format a file is in.
#include "headrace/io/points.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "headrace/io/npy.hpp"
#include "headrace/io/text.hpp"
#include "io/points/formats.hpp"

namespace headrace::io {
namespace {

constexpr std::size_t bytes_looked_at = 1 << 16;
constexpr std::string_view is_a_raster =
    "it is a raster, and points are wanted; `gdal_translate -of XYZ` makes them";

using Line = std::vector<std::string_view>;

/// The words of the first lines that are neither empty nor comments. Missing lines have none.
std::array<Line, 3> first_lines(std::string_view text) {
  std::array<Line, 3> lines;
  for (auto* line = lines.begin(); line != lines.end() && !text.empty();) {
    std::string_view rest = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(rest.size() + 1, text.size()));
    for (std::string_view word = take_word(rest); !word.empty() && word.front() != '#';
         word = take_word(rest)) {
      line->push_back(word);
    }
    line += line->empty() ? 0 : 1;
  }
  return lines;
}

bool is_among(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    if (take_word(words) == word) {
      return true;
    }
  }
  return false;
}

/// The dimension, perhaps a comment, and the number of points: on one line or on two.
bool is_qhull(const std::array<Line, 3>& lines) {
  const auto whole = [](std::string_view word) { return to_number<std::uint64_t>(word); };
  if (!whole(lines[0][0]) || lines[1].empty()) {
    return false;
  }
  if (lines[0].size() == 2 && whole(lines[0][1])) {
    return lines[0][0] == "3" && lines[1].size() % 3 == 0;
  }
  return (lines[0].size() == 1 || !to_number(lines[0][1])) && lines[1].size() == 1 && whole(lines[1][0]);
}

bool is_obj(const std::array<Line, 3>& lines) {
  return std::ranges::all_of(lines, [](const Line& line) {
    return line.empty() || is_among(line[0], "v vn vt vp f l p o g s mtllib usemtl");
  });
}

void read_text(Input input, PointSink& sink) {
  const std::string start = lower_case(input.peek(bytes_looked_at));
  const std::array<Line, 3> lines = first_lines(start);
  const std::string_view word = lines[0].empty() ? "" : lines[0][0];
  const bool has_obj_name = lower_case(input.name()).ends_with(".obj");
  LineReader reader(std::move(input));
  if (word == "ply") {
    read_ascii_ply(std::move(reader), sink);
  } else if (word == "solid") {
    read_ascii_stl(std::move(reader), sink);
  } else if (is_among(word.substr(0, word.find_first_of("0123456789")),
                      "off coff noff cnoff ncoff stoff stcoff stnoff stcnoff")) {
    read_off(std::move(reader), sink);
  } else if (has_obj_name || (!word.empty() && is_obj(lines))) {
    read_obj(std::move(reader), sink);
  } else if (!word.empty() && is_qhull(lines)) {
    read_qhull(std::move(reader), sink);
  } else if (word == "ncols") {
    sink.fail(is_a_raster);
  } else {
    read_table(std::move(reader), sink, word == "2" && lines[0].size() == 2);
  }
}

/// Binary STL has no signature, and may even begin with `solid`. But its count has a zero byte, or else each
/// record ends with two.
bool is_binary(std::string_view start) {
  const bool is_wide_text = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ||
                            start.starts_with(std::string_view("\0\0\xFE\xFF", 4));
  return !is_wide_text && start.substr(0, 1024).find('\0') != std::string_view::npos;
}

}  // namespace

void read_points(Input input, const PointOptions& options, PointCloud& cloud) {
  if (options.dimension != 0 && options.dimension != 2 && options.dimension != 3) {
    throw InputError(fmt::format("points must have 2 or 3 dimensions, not {}", options.dimension));
  }
  PointSink sink(input, options, cloud);
  const std::string start = input.peek(bytes_looked_at);
  if (start.starts_with("LASF")) {
    read_las(ByteReader(std::move(input)), sink);
  } else if (!options.classes.empty() || options.returns != Returns::all) {
    sink.fail("only LAS files have classes and returns to choose by");
  } else if (start.starts_with(npy_signature)) {
    read_npy(ByteReader(std::move(input)), sink);
  } else if (start.starts_with("ply") && start.find("format binary_") < start.find("end_header")) {
    read_binary_ply(ByteReader(std::move(input)), sink);
  } else if (start.starts_with("PK\3\4")) {
    sink.fail("it is a zip archive, as .npz and .xlsx are: unpack it, or save the points as CSV");
  } else if (start.starts_with("II*") || start.starts_with("II+") ||
             start.starts_with(std::string_view("MM\0", 3))) {
    sink.fail(is_a_raster);
  } else if (is_binary(start)) {
    read_binary_stl(ByteReader(std::move(input)), sink);
  } else {
    input.decode_text();
    read_text(std::move(input), sink);
  }
}

PointCloud read_points(const std::vector<std::filesystem::path>& paths, const PointOptions& options,
                       const Cancellation& cancellation) {
  PointCloud cloud;
  std::string first_empty;
  for (const std::filesystem::path& path : paths) {
    Input input(path, cancellation);
    const std::string name = input.name();
    const std::size_t before = cloud.coordinates.size();
    const int dimension = cloud.dimension;
    // A z must not be dropped only because an earlier file had none.
    cloud.dimension = dimension == 2 ? options.dimension : dimension;
    read_points(std::move(input), options, cloud);
    if (dimension == 2 && cloud.dimension == 3) {
      throw InputError(name +
                       ": its points have three dimensions, and those before it two: choose 2 for all");
    }
    cloud.dimension = cloud.dimension == 0 ? dimension : cloud.dimension;
    if (cloud.coordinates.size() == before) {
      cloud.notes.push_back(name + ": it gives no points");
      if (first_empty.empty()) {
        first_empty = name + ": ";
      }
    }
  }
  if (cloud.coordinates.empty()) {
    const bool had_some = cloud.skipped + cloud.filtered > 0;
    throw InputError(first_empty +
                     (had_some ? fmt::format("no point is left: {} have an empty value, and {} another "
                                             "class or return",
                                             cloud.skipped, cloud.filtered)
                               : "there are no points"));
  }
  std::int64_t suspects = 0;
  for (std::size_t z = 2; cloud.dimension == 3 && z < cloud.coordinates.size(); z += 3) {
    suspects += cloud.coordinates[z] == -9999 ? 1 : 0;
  }
  if (suspects > 0) {
    cloud.notes.push_back(fmt::format("{} points have a z of -9999, which is taken as a value", suspects));
  }
  if (cloud.skipped > 0) {
    cloud.notes.push_back(fmt::format("points skipped for an empty value: {}", cloud.skipped));
  }
  return cloud;
}

}  // namespace headrace::io

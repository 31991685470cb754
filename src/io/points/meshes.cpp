// The vertices of STL, OBJ and OFF. Faces are read only as far as it takes to tell that the file is whole.
#include <fmt/core.h>

#include <algorithm>

#include "io/points/formats.hpp"
#include "io/words.hpp"

namespace headrace::io {
namespace {

Coordinates rest_of_point(double x, Words& words) {
  const double y = words.number_in_line("y");
  return {x, y, words.number_in_line("z")};
}

}  // namespace

void read_binary_stl(ByteReader bytes, PointSink& sink) {
  constexpr std::size_t header_bytes = 84;
  constexpr std::size_t record_bytes = 50;
  constexpr std::size_t corner_bytes = 12;
  const std::string doubt =
      "what is taken for binary STL, as it is neither text nor another format of points";
  const std::uint64_t triangles = load<std::uint32_t>(bytes.take(header_bytes, doubt) + header_bytes - 4);
  const std::optional<std::int64_t> size = bytes.input().size();
  if (size && std::cmp_less(*size, header_bytes + triangles * record_bytes)) {
    bytes.fail(fmt::format("the file is cut off in {}: it has {} bytes, and announces {} triangles", doubt,
                           *size, triangles));
  }
  sink.expect_plain_points("STL");
  sink.expect(3 * triangles, record_bytes / 3);
  for (std::uint64_t triangle = 0; triangle < triangles; ++triangle) {
    const char* const normal = bytes.take(record_bytes, doubt);
    for (std::size_t corner = 0; corner < 3; ++corner) {
      const char* const at = normal + (corner + 1) * corner_bytes;
      sink.add_record({load<float>(at), load<float>(at + 4), load<float>(at + 8)}, 3 * triangle + corner);
    }
  }
  if (const std::uint64_t left = bytes.skip_rest(); left >= record_bytes) {
    bytes.fail(fmt::format("{} bytes follow the {} triangles of {}", left, triangles, doubt));
  }
}

void read_ascii_stl(LineReader lines, PointSink& sink) {
  sink.expect_plain_points("STL");
  Words words(lines);
  bool within_solid = false;
  for (std::string word = lower_case(words.next()); !word.empty(); word = lower_case(words.next())) {
    if (word == "vertex") {
      sink.add(rest_of_point(words.number("x"), words), lines);
    } else if (word == "normal") {
      // Programs spell a degenerate facet's normal in many ways.
      for (int axis = 0; axis < 3; ++axis) {
        words.next();
      }
    } else if (word == "solid" || word == "endsolid" || word == "end" || word == "color") {
      const bool ends = word == "end" && lower_case(words.next()) == "solid";
      within_solid = word != "endsolid" && !ends;
      if (lower_case(words.rest_of_line()).find("facet normal") != std::string::npos) {
        lines.fail("a solid's name must be on a line of its own");
      }
    } else if (word != "facet" && word != "outer" && word != "loop" && word != "endloop" &&
               word != "endfacet") {
      lines.fail(quote(word) + " is not a word of STL");
    }
  }
  if (within_solid) {
    lines.fail("the file is cut off: it has no endsolid");
  }
}

void read_obj(LineReader lines, PointSink& sink) {
  sink.expect_plain_points("OBJ");
  Words words(lines);
  std::int64_t vertices = 0;
  std::int64_t last_used = 0;
  for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
    if (word == "v" || word == "V") {
      sink.add(rest_of_point(words.number_in_line("x"), words), lines);
      ++vertices;
    }
    const bool is_face = word == "f";
    for (std::string_view corners = words.rest_of_line(); is_face && !corners.empty();) {
      const std::string_view corner = take_word(corners);
      last_used =
          std::max(last_used, to_number<std::int64_t>(corner.substr(0, corner.find('/'))).value_or(0));
    }
  }
  if (last_used > vertices) {
    sink.fail(
        fmt::format("the file is not whole: a face uses vertex {}, and there are {}", last_used, vertices));
  }
}

void read_off(LineReader lines, PointSink& sink) {
  sink.expect_plain_points("OFF");
  Words words(lines);
  // ModelNet's files have no blank before the first count.
  const std::string_view keyword = words.next();
  const std::string_view joined =
      keyword.substr(std::min(keyword.find_first_of("0123456789"), keyword.size()));
  const auto vertices =
      words.value_of<std::uint64_t>(joined.empty() ? words.next() : joined, "the number of vertices");
  const std::uint64_t faces = words.count("the number of faces");
  words.rest_of_line();
  sink.expect(vertices, 6);
  for (std::uint64_t vertex = 0; vertex < vertices; ++vertex) {
    sink.add(rest_of_point(words.number("a vertex"), words), lines);
    words.rest_of_line();
  }
  for (std::uint64_t face = 0; face < faces; ++face) {
    for (std::uint64_t corners = words.count("a face"); corners > 0; --corners) {
      words.count("a face's corner");
    }
    words.rest_of_line();
  }
  if (!words.next().empty()) {
    sink.note(fmt::format("what follows its {} vertices and {} faces is not read", vertices, faces));
  }
}

}  // namespace headrace::io

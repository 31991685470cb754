// The graph files of METIS 5, section 4.1.1 of its manual: a header, and a line of neighbours for each
// vertex.
#include <fmt/core.h>

#include <string>

#include "headrace/io/text.hpp"
#include "linalg/formats/numbers.hpp"
#include "linalg/formats/readers.hpp"

namespace headrace::linalg {
namespace {

struct Header {
  SparseShape shape{};
  std::int64_t vertex_numbers = 0;  ///< The size and the weights, before the neighbours.
  bool has_edge_weights = false;
};

Header read_header(io::LineReader& lines) {
  std::optional<std::string_view> line = lines.next();
  while (line && !has_data(*line)) {
    line = lines.next();
  }
  const Place place{.name = lines.input().name(), .line = lines.line_number()};
  std::string_view rest = line.value_or("");
  const std::int64_t vertices = take_count(place, rest, "the number of vertices of a METIS graph");
  const std::int64_t edges = take_count(place, rest, "the number of edges of a METIS graph");
  const std::int64_t flags = has_data(rest) ? take_count(place, rest, "the format of a METIS graph") : 0;
  const std::int64_t weights = has_data(rest) ? take_count(place, rest, "the number of vertex weights") : 0;
  const bool has_weights = flags / 10 % 10 == 1;
  if (has_data(rest) || flags > 111 || flags / 10 % 10 > 1 || flags % 10 > 1 ||
      (weights > 0 && !has_weights) || weights > most_rows || edges > most_rows * most_rows) {
    place.fail(
        "a METIS graph begins with its vertices and edges, and perhaps three binary digits and the "
        "number of vertex weights, but this has " +
        io::quote(*line));
  }
  check_sizes(place, vertices, vertices);
  check_file_size(place, lines.input(), vertices + 4.0 * edges,
                  fmt::format("{} vertices and {} edges", vertices, edges));
  return {.shape = {.rows = vertices, .columns = vertices, .entries = 2 * edges},
          .vertex_numbers = flags / 100 + (has_weights ? std::max<std::int64_t>(weights, 1) : 0),
          .has_edge_weights = flags % 10 == 1};
}

void read_vertex(const Place& place, std::string_view line, Index vertex, const Header& header,
                 std::vector<Triplet>& entries) {
  for (std::int64_t index = 0; index < header.vertex_numbers; ++index) {
    finite_real(place, io::take_word(line));
  }
  while (!io::trim(line).empty()) {
    const std::int64_t neighbour = take_count(place, line, "a neighbour");
    if (neighbour < 1 || neighbour > header.shape.rows) {
      place.fail(fmt::format("a neighbour is {}, and must be from 1 to {}", neighbour, header.shape.rows));
    }
    if (std::ssize(entries) == header.shape.entries) {
      place.fail(fmt::format("there are more than the {} edges that the header announces",
                             header.shape.entries / 2));
    }
    const double weight = header.has_edge_weights ? finite_real(place, io::take_word(line)) : 1;
    entries.push_back({.row = vertex, .column = static_cast<Index>(neighbour - 1), .value = weight});
  }
}

void require_symmetry(const CpuExecutor& cpu, const Place& place, const SparseMatrix<double>& matrix) {
  for (Index row = 0; row < matrix.rows; ++row) {
    cpu.cancellation().throw_if_requested();
    for (Offset entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      if (value_at(matrix, matrix.indices[entry], row) != matrix.values[entry]) {
        place.fail(fmt::format("vertex {0} lists {1}, and {1} does not list {0} with the same weight",
                               row + 1, matrix.indices[entry] + 1));
      }
    }
  }
}

}  // namespace

Contents read_metis(CpuExecutor& cpu, io::LineReader lines) {
  const Header header = read_header(lines);
  const Place whole{.name = lines.input().name()};
  std::vector<Triplet> entries = room_for_entries(cpu, whole, header.shape);
  Index vertex = 0;
  while (const std::optional<std::string_view> line = lines.next()) {
    cpu.cancellation().throw_if_requested();
    // A blank line is a vertex without neighbours.
    if (vertex < header.shape.rows && (has_data(*line) || io::trim(*line).empty())) {
      read_vertex({.name = whole.name, .line = lines.line_number()}, *line, vertex++, header, entries);
    } else if (has_data(*line)) {
      lines.fail(fmt::format("there are more than the {} vertices that the header announces", vertex));
    }
  }
  if (vertex < header.shape.rows || std::ssize(entries) < header.shape.entries) {
    lines.fail(fmt::format("the file is cut off after {} of its {} vertices and {} of their {} neighbours",
                           vertex, header.shape.rows, entries.size(), header.shape.entries));
  }
  Contents contents{.file = {.matrix = matrix_of_entries(cpu, whole, header.shape, view_of(entries), 1),
                             .format = "METIS graph"},
                    .declared_symmetric = true};
  require_symmetry(cpu, whole, contents.file.matrix);
  if (header.vertex_numbers > 0) {
    contents.file.warnings.push_back(whole.say("the weights and sizes of its vertices are not used"));
  }
  return contents;
}

}  // namespace headrace::linalg

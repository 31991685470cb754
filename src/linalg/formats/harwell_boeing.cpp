// Duff, Grimes and Lewis, "Users' Guide for the Harwell-Boeing Sparse Matrix Collection", 1992, and "The
// Rutherford-Boeing Sparse Matrix Collection", 1997. The later format is the earlier without right-hand
// sides.
#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "headrace/io/text.hpp"
#include "linalg/formats/fortran.hpp"
#include "linalg/formats/numbers.hpp"
#include "linalg/formats/readers.hpp"
#include "linalg/sparse/room.hpp"

namespace headrace::linalg {
namespace {

struct Header {
  std::string format{};
  SparseShape shape{};
  bool has_values = false;
  FortranFormat pointers{};
  FortranFormat indices{};
  FortranFormat values{};
  FortranFormat vectors{};
  std::string vector_type{};  ///< Empty without right-hand sides.
  std::int64_t vector_count = 0;
};

Place here(const io::LineReader& lines) {
  return {.name = lines.input().name(), .line = lines.line_number()};
}

std::string_view header_line(io::LineReader& lines) {
  const std::optional<std::string_view> line = lines.next();
  if (!line) {
    lines.fail("the file is cut off in its header");
  }
  return *line;
}

/// By their parentheses, since writers differ on the columns.
std::vector<FortranFormat> read_formats(const Place& place, std::string_view line) {
  std::vector<FortranFormat> formats;
  for (std::size_t first = line.find('('); first != std::string_view::npos; first = line.find('(')) {
    std::size_t end = first + 1;
    for (int depth = 1; depth > 0 && end < line.size(); ++end) {
      depth += static_cast<int>(line[end] == '(') - static_cast<int>(line[end] == ')');
    }
    formats.push_back(parse_fortran_format(place, line.substr(first, end - first)));
    line.remove_prefix(end);
  }
  return formats;
}

void read_type_and_sizes(io::LineReader& lines, Header& header) {
  std::string_view line = header_line(lines);
  const std::string_view given = io::take_word(line);
  const std::string type = io::lower_case(given);
  if (type[0] == 'c') {
    lines.fail(fmt::format("the matrix is complex (type {}), and only real ones are read", given));
  }
  if (type[2] == 'e') {
    lines.fail(fmt::format("the matrix is elemental (type {}), and only assembled ones are read", given));
  }
  header.format += given;
  header.has_values = type[0] == 'r' || type[0] == 'i';
  SparseShape& shape = header.shape;
  shape.mirror = type[1] == 'z'                     ? Mirror::negated
                 : type[1] == 's' || type[1] == 'h' ? Mirror::same
                                                    : Mirror::none;
  shape.rows = take_count(here(lines), line, "the number of rows");
  shape.columns = take_count(here(lines), line, "the number of columns");
  shape.entries = take_count(here(lines), line, "the number of entries");
  check_sizes(here(lines), shape.rows, shape.columns, shape.mirror);
  check_file_size(here(lines), lines.input(), 1.0 * shape.columns + shape.entries,
                  fmt::format("{} columns and {} entries", shape.columns, shape.entries));
}

Header read_header(io::LineReader& lines) {
  header_line(lines);  // The title.
  std::vector<std::int64_t> line_counts;
  for (std::string_view line = header_line(lines); has_data(line) && line_counts.size() < 5;) {
    line_counts.push_back(take_count(here(lines), line, "a number of lines"));
  }
  const bool has_vectors = line_counts.size() == 5 && line_counts.back() > 0;
  Header header{.format = line_counts.size() == 5 ? "Harwell-Boeing " : "Rutherford-Boeing "};
  read_type_and_sizes(lines, header);

  const std::string_view format_line = header_line(lines);
  const std::vector<FortranFormat> formats = read_formats(here(lines), format_line);
  const int needed = 2 + static_cast<int>(header.has_values) + static_cast<int>(has_vectors);
  if (std::ssize(formats) < needed) {
    lines.fail(fmt::format("the line has {} Fortran formats, and should have {}", formats.size(), needed));
  }
  header.pointers = formats[0];
  header.indices = formats[1];
  header.values = header.has_values ? formats[2] : FortranFormat{};
  header.vectors = formats.back();
  if (has_vectors) {
    std::string_view line = header_line(lines);
    header.vector_type = io::lower_case(io::trim(line.substr(0, 3)));
    line.remove_prefix(std::min<std::size_t>(3, line.size()));
    header.vector_count = take_count(here(lines), line, "the number of right-hand sides");
  }
  return header;
}

/// Fills `entries`, with their columns alone.
void read_pointers(FortranFields fields, const SparseShape& shape, std::vector<Triplet>& entries) {
  for (std::int64_t column = 0; column <= shape.columns; ++column) {
    const std::int64_t pointer = fields.whole();
    const std::int64_t least = column == shape.columns ? shape.entries + 1 : std::ssize(entries) + 1;
    if (pointer < least || pointer > (column == 0 ? 1 : shape.entries + 1)) {
      fields.place().fail(fmt::format("column pointer {} is {}, but the pointers must rise from 1 to {}",
                                      column + 1, pointer, shape.entries + 1));
    }
    entries.resize(pointer - 1, {.row = 0, .column = static_cast<Index>(column - 1), .value = 1});
  }
  fields.finish();
}

void read_indices(FortranFields fields, std::int64_t rows, std::vector<Triplet>& entries) {
  for (Triplet& entry : entries) {
    const std::int64_t row = fields.whole();
    if (row < 1 || row > rows) {
      fields.place().fail(fmt::format("a row is {}, and must be from 1 to {}", row, rows));
    }
    entry.row = static_cast<Index>(row - 1);
  }
  fields.finish();
}

void read_values(FortranFields fields, std::vector<Triplet>& entries) {
  for (Triplet& entry : entries) {
    entry.value = fields.real();
  }
  fields.finish();
}

void read_vectors(CpuExecutor& cpu, io::LineReader& lines, const Header& header, MatrixFile& file) {
  const Place place{.name = lines.input().name()};
  if (!header.vector_type.starts_with('f')) {
    file.warnings.push_back(
        place.say("its right-hand sides are not read, since they are not in full storage"));
    return;
  }
  check_sizes(place, header.shape.rows, header.vector_count);
  const std::int64_t count = header.shape.rows * header.vector_count;
  check_file_size(place, lines.input(), static_cast<double>(count),
                  fmt::format("{} right-hand sides", header.vector_count));
  DenseMatrix vectors{.rows = header.shape.rows, .columns = header.vector_count};
  make_room(cpu, vectors.values, count, place.say("reading the right-hand sides"));
  FortranFields fields(cpu, lines, header.vectors, "right-hand sides", file.warnings);
  while (std::ssize(vectors.values) < count) {
    vectors.values.push_back(fields.real());
  }
  if (header.vector_type.find_first_of("gx") == std::string::npos) {
    fields.finish();
  } else {
    file.warnings.push_back(place.say("its starting guesses and solutions are not read"));
  }
  if (header.vector_count > 0) {
    file.right_hand_sides = std::move(vectors);
  }
}

/// Reaching the end also has a compressed file's checksum tested.
void read_rest(const CpuExecutor& cpu, io::LineReader& lines, bool is_expected, MatrixFile& file) {
  while (const std::optional<std::string_view> line = lines.next()) {
    cpu.cancellation().throw_if_requested();
    if (!is_expected && has_data(*line)) {
      file.warnings.push_back(here(lines).say("the text from here on follows the matrix, and is not read"));
      is_expected = true;
    }
  }
}

}  // namespace

bool is_harwell_boeing(const TextStart& start) {
  if (start.lines.size() < 4 || !io::trim(start.lines[3]).starts_with('(')) {
    return false;
  }
  std::string_view line = start.lines[2];
  const std::string type = io::lower_case(io::take_word(line));
  return type.size() == 3 && type.find_first_of("rcipq") == 0 && type.find_first_of("suhzr", 1) == 1 &&
         type.find_first_of("ae", 2) == 2;
}

Contents read_harwell_boeing(CpuExecutor& cpu, io::LineReader lines) {
  const Header header = read_header(lines);
  const Place place{.name = lines.input().name()};
  const SparseShape& shape = header.shape;
  Contents contents{.file = {.format = header.format}, .declared_symmetric = shape.mirror != Mirror::none};
  MatrixFile& file = contents.file;
  std::vector<Triplet> entries = room_for_entries(cpu, place, shape);
  read_pointers({cpu, lines, header.pointers, "column pointers", file.warnings}, shape, entries);
  read_indices({cpu, lines, header.indices, "row indices", file.warnings}, shape.rows, entries);
  if (header.has_values) {
    read_values({cpu, lines, header.values, "values", file.warnings}, entries);
  }
  for (const Triplet& entry : entries) {
    if (shape.mirror == Mirror::negated && entry.row == entry.column && entry.value != 0) {
      place.fail(fmt::format("a skew-symmetric matrix has zeros on its diagonal, and ({0}, {0}) is {1}",
                             entry.row + 1, entry.value));
    }
  }
  if (!header.vector_type.empty()) {
    read_vectors(cpu, lines, header, file);
  }
  read_rest(cpu, lines, header.vector_type.find_first_of("mgx") != std::string::npos, file);
  file.matrix = matrix_of_entries(cpu, place, shape, view_of(entries), 1);
  return contents;
}

}  // namespace headrace::linalg

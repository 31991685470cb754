// Boisvert, Pozo and Remington, "The Matrix Market Exchange Formats: Initial Design", NISTIR 5935, 1996.
#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "headrace/io/text.hpp"
#include "linalg/formats/entries.hpp"
#include "linalg/formats/numbers.hpp"
#include "linalg/formats/readers.hpp"
#include "linalg/sparse/room.hpp"

namespace headrace::linalg {
namespace {

struct Header {
  std::string format{};  ///< Empty until the banner is read.
  bool is_array = false;
  ValueKind kind = ValueKind::real;
  SparseShape shape{};
  std::int64_t block_rows = 1;
  std::int64_t block_columns = 1;
};

/// In lower case, and without its marks: some collections begin the banner with one `%`.
std::string comment_of(std::string_view line) {
  line = io::trim(line);
  return line.starts_with('%')
             ? io::lower_case(line.substr(std::min(line.find_first_not_of("% "), line.size())))
             : "";
}

bool is_banner(std::string_view line) {
  const std::string comment = comment_of(line);
  std::string_view words = comment;
  return io::take_word(words) == "matrixmarket" &&
         (io::trim(line).starts_with("%%M") || io::trim(line).starts_with("%%m") ||
          io::take_word(words) == "matrix");
}

ValueKind kind_of(const Place& place, std::string_view field) {
  if (field == "real" || field == "double") {
    return ValueKind::real;
  }
  if (field == "integer") {
    return ValueKind::integer;
  }
  if (field == "unsigned-integer") {
    return ValueKind::unsigned_integer;
  }
  if (field == "pattern") {
    return ValueKind::pattern;
  }
  place.fail(field == "complex"
                 ? "the matrix is complex, and only real ones are read"
                 : "the banner's field must be real, double, integer, unsigned-integer or pattern, and is " +
                       io::quote(field));
}

Mirror mirror_of(const Place& place, std::string_view symmetry) {
  if (symmetry == "general") {
    return Mirror::none;
  }
  if (symmetry == "symmetric" || symmetry == "hermitian") {
    return Mirror::same;
  }
  if (symmetry == "skew-symmetric") {
    return Mirror::negated;
  }
  place.fail("the banner's symmetry must be general, symmetric, skew-symmetric or hermitian, and is " +
             io::quote(symmetry));
}

void read_banner(const Place& place, std::string_view words, Header& header) {
  const std::string_view object = io::take_word(words);
  const std::string_view layout = io::take_word(words);
  const std::string_view field = io::take_word(words);
  const std::string_view symmetry = io::take_word(words);
  if (object != "matrix" || (layout != "coordinate" && layout != "array")) {
    place.fail("the banner must go on with 'matrix coordinate' or 'matrix array', and has " +
               io::quote(fmt::format("{} {}", object, layout)));
  }
  header.is_array = layout == "array";
  header.kind = kind_of(place, field);
  header.shape.mirror = mirror_of(place, symmetry);
  if (header.is_array && header.kind == ValueKind::pattern) {
    place.fail("an array has only values, so it cannot be a pattern");
  }
  if (has_data(words)) {
    place.fail(fmt::format("the banner has an extra word, {}", io::quote(io::trim(words))));
  }
  header.format = fmt::format("Matrix Market {} {} {}", layout, field, symmetry);
}

Header read_header(io::LineReader& lines) {
  Header header;
  std::optional<std::string_view> line = lines.next();
  const auto here = [&] { return Place{.name = lines.input().name(), .line = lines.line_number()}; };
  for (; line && !has_data(*line); line = lines.next()) {
    const std::string comment = comment_of(*line);
    std::string_view words = comment;
    const std::string_view first = io::take_word(words);
    if (header.format.empty() && is_banner(*line)) {
      read_banner(here(), words, header);
    } else if (first == "istl_struct" && io::take_word(words) == "blocked") {
      header.block_rows = take_count(here(), words, "the rows of a block");
      header.block_columns = take_count(here(), words, "the columns of a block");
    }
  }
  if (!line) {
    lines.fail("the file is cut off before the line of sizes");
  }
  header.shape.rows = take_count(here(), *line, "the number of rows");
  header.shape.columns = take_count(here(), *line, "the number of columns");
  header.shape.entries = header.is_array ? 0 : take_count(here(), *line, "the number of entries");
  if (has_data(*line)) {
    lines.fail(fmt::format("the line of sizes has an extra field, {}", io::quote(io::trim(*line))));
  }
  return header;
}

DenseMatrix read_array(CpuExecutor& cpu, io::LineReader& lines, const Header& header) {
  const Place place{.name = lines.input().name(), .line = lines.line_number()};
  const auto [rows, columns, entries, mirror] = header.shape;
  check_sizes(place, rows, columns, mirror);
  const std::int64_t below_diagonal = rows * (rows - 1) / 2;
  const std::int64_t count =
      mirror == Mirror::none ? rows * columns : below_diagonal + (mirror == Mirror::same ? rows : 0);
  check_file_size(place, lines.input(), 2.0 * count, fmt::format("{} entries", count));
  require_memory(cpu, (mirror == Mirror::none ? 8.0 : 12.0) * rows * columns,
                 place.say(fmt::format("a dense matrix of {} x {}", rows, columns)));
  std::vector<double> given = read_numbers(cpu, lines, {.count = count, .kind = header.kind});
  if (mirror == Mirror::none) {
    return {.rows = rows, .columns = columns, .values = std::move(given)};
  }
  std::vector<double> values = large_zeros<double>(rows * rows);
  auto next = given.begin();
  for (std::int64_t column = 0; column < rows; ++column) {
    cpu.cancellation().throw_if_requested();
    for (std::int64_t row = mirror == Mirror::same ? column : column + 1; row < rows; ++row, ++next) {
      values[row * rows + column] = mirror == Mirror::same ? *next : -*next;
      values[column * rows + row] = *next;
    }
  }
  return {.rows = rows, .columns = rows, .values = std::move(values)};
}

void set_block(const Header& header, std::string_view name, MatrixFile& file) {
  const std::int64_t block = header.block_rows;
  if (block == header.block_columns && block >= 1 && block <= header.shape.rows &&
      header.shape.rows % block == 0 && header.shape.columns % block == 0) {
    file.block = static_cast<int>(block);
  } else if (header.block_columns != 1) {
    file.warnings.push_back(Place{name}.say(
        fmt::format("its blocks of {} x {} are not used, as only square ones that tile the matrix are", block,
                    header.block_columns)));
  }
}

}  // namespace

bool is_matrix_market(const TextStart& start) {
  return std::any_of(start.lines.begin(), std::ranges::find_if(start.lines, has_data), is_banner);
}

Contents read_matrix_market(CpuExecutor& cpu, io::LineReader lines) {
  const Header header = read_header(lines);
  Contents contents{.declared_symmetric = header.shape.mirror != Mirror::none};
  if (header.is_array) {
    contents.dense = read_array(cpu, lines, header);
  } else {
    contents.file = read_entries(cpu, lines, header.shape, header.kind);
  }
  contents.file.format = header.format;
  set_block(header, lines.input().name(), contents.file);
  return contents;
}

}  // namespace headrace::linalg

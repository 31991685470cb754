// What Octave's `save` writes by default. Its header is comments, so it would pass for an edge list.
#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "headrace/io/text.hpp"
#include "linalg/formats/entries.hpp"
#include "linalg/formats/numbers.hpp"
#include "linalg/formats/readers.hpp"

namespace headrace::linalg {
namespace {

/// The rest of the next line that begins with `key`.
std::string_view value_of(io::LineReader& lines, std::string_view key) {
  for (auto line = lines.next(); line && !has_data(*line); line = lines.next()) {
    if (line->starts_with(key)) {
      return io::trim(line->substr(key.size()));
    }
  }
  lines.fail(fmt::format("Octave's header lacks the line '{}'", key));
}

std::int64_t count_of(io::LineReader& lines, std::string_view key) {
  std::string_view value = value_of(lines, key);
  return take_count({.name = lines.input().name(), .line = lines.line_number()}, value, "a size");
}

}  // namespace

bool is_octave_text(const TextStart& start) {
  const auto header_end = std::ranges::find_if(start.lines, has_data);
  return std::adjacent_find(start.lines.begin(), header_end,
                            [](const std::string& line, const std::string& next) {
                              return line.starts_with("# name: ") && next.starts_with("# type: ") &&
                                     (next.ends_with("matrix") || next.ends_with("range"));
                            }) != header_end;
}

Contents read_octave_text(CpuExecutor& cpu, io::LineReader lines) {
  const std::string type(value_of(lines, "# type:"));
  const bool is_sparse = type == "sparse matrix" || type == "sparse bool matrix";
  if (!is_sparse && type != "matrix") {
    lines.fail(
        fmt::format("of Octave's types only the real 'matrix' and 'sparse matrix' are read, and this is {}",
                    io::quote(type)));
  }
  const std::int64_t entries = is_sparse ? count_of(lines, "# nnz:") : 0;
  const std::int64_t rows = count_of(lines, "# rows:");
  const std::int64_t columns = count_of(lines, "# columns:");
  Contents contents;
  if (is_sparse) {
    contents.file =
        read_entries(cpu, lines, {.rows = rows, .columns = columns, .entries = entries}, ValueKind::real);
  } else {
    const Place place{.name = lines.input().name(), .line = lines.line_number()};
    check_sizes(place, rows, columns);
    check_file_size(place, lines.input(), 2.0 * rows * columns, fmt::format("{} entries", rows * columns));
    contents.dense = dense_of_rows(cpu, rows, columns,
                                   read_numbers(cpu, lines, {.width = columns, .count = rows * columns}));
  }
  contents.file.format = "Octave " + type;
  return contents;
}

}  // namespace headrace::linalg

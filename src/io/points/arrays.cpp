// Formats that are rows of numbers: tables, Qhull's text and .npy.
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <utility>

#include "headrace/io/npy.hpp"
#include "headrace/io/table_reader.hpp"
#include "io/points/formats.hpp"
#include "io/words.hpp"

namespace headrace::io {

void read_table(LineReader lines, PointSink& sink, bool may_be_qhull) {
  TableReader table(std::move(lines));
  if (table.columns() == 0) {
    if (!table.titles().empty()) {
      sink.fail("it has no row of two or more numbers, and is in no other format of points. It begins " +
                quote(table.titles().front()));
    }
    return;
  }
  const auto columns = sink.choose_columns(table.names(), table.columns());
  const int dimension = sink.cloud().dimension;
  std::vector<double>& coordinates = sink.cloud().coordinates;
  const auto first = std::ssize(coordinates);
  const bool is_guessed = table.names().empty() && sink.options().columns[0].empty();
  bool x_counts_up = is_guessed && table.columns() > 3;
  double last_x = 0;
  std::uint64_t rows = 0;
  for (; table.next(); ++rows) {
    Coordinates point{};
    for (int axis = 0; axis < dimension; ++axis) {
      point[axis] = table.number(columns[axis]).value_or(std::numeric_limits<double>::quiet_NaN());
    }
    sink.add(point, table);
    x_counts_up = x_counts_up && point[0] == std::floor(point[0]) && (rows == 0 || point[0] > last_x);
    last_x = point[0];
  }
  if (x_counts_up && rows > 3) {
    sink.note("its first column is taken for x, but looks like the points' numbers: name the columns");
  }
  if (may_be_qhull && is_guessed && rows > 1 && std::ssize(coordinates) > first &&
      coordinates[first + 1] == static_cast<double>(rows - 1)) {
    coordinates.erase(coordinates.begin() + first, coordinates.begin() + first + dimension);
    sink.note(
        fmt::format("its first line, '2 {}', is taken for Qhull's header and not for a point", rows - 1));
  }

  const std::vector<std::string>& titles = table.titles();
  // Leica's .pts begins with its number of points.
  if (!titles.empty() && !(titles.size() == 1 && to_number<std::uint64_t>(titles.front()) == rows)) {
    sink.note(titles.size() == 1 ? fmt::format("the line {} is taken for a title", quote(titles.front()))
                                 : fmt::format("{} lines from {} on are taken for titles", titles.size(),
                                               quote(titles.front())));
  }
  for (std::string& note : table.notes()) {
    sink.cloud().notes.push_back(std::move(note));
  }
}

void read_qhull(LineReader lines, PointSink& sink) {
  Words words(lines);
  const std::uint64_t dimension = words.count("the dimension");
  if (dimension != 2 && dimension != 3) {
    lines.fail(
        fmt::format("as Qhull's text it has points of {} dimensions, and they must have 2 or 3", dimension));
  }
  const std::optional<std::uint64_t> beside = to_number<std::uint64_t>(trim(words.rest_of_line()));
  const std::uint64_t count = beside ? *beside : words.count("the number of points");
  const auto columns = sink.choose_columns({}, dimension);
  sink.expect(count, 2 * dimension);
  for (std::uint64_t index = 0; index < count; ++index) {
    Coordinates row{};
    for (std::uint64_t axis = 0; axis < dimension; ++axis) {
      row[axis] = words.number("a coordinate");
    }
    sink.add({row[columns[0]], row[columns[1]], row[columns[2]]}, lines);
  }
  if (!words.next().empty()) {
    lines.fail(fmt::format("there are more than the {} points that the header announces", count));
  }
}

void read_npy(ByteReader bytes, PointSink& sink) {
  const NpyHeader header = read_npy_header(bytes);
  const std::vector<std::int64_t>& shape = header.shape;
  constexpr std::int64_t most_columns = 64;
  if (shape.size() != 2 || shape[1] > most_columns) {
    bytes.fail(
        fmt::format("the array has shape ({}), and must have a row for each point", fmt::join(shape, ", ")));
  }
  const auto columns = sink.choose_columns({}, shape[1]);
  const std::size_t size = bytes_in(header.type);
  const auto value_at = [&](const char* place) { return load(header.type, place, header.order); };
  sink.expect(shape[0], size * shape[1]);

  std::array<std::vector<double>, 3> axes;
  for (std::size_t column = 0; header.by_columns && std::cmp_less(column, shape[1]); ++column) {
    for (std::int64_t row = 0; row < shape[0]; ++row) {
      const double value = value_at(bytes.take(size, "the array"));
      for (int axis = 0; axis < 3; ++axis) {
        if (columns[axis] == column) {
          axes[axis].push_back(value);
        }
      }
    }
  }
  for (std::int64_t row = 0; row < shape[0]; ++row) {
    const char* const record = header.by_columns ? nullptr : bytes.take(size * shape[1], "the array");
    const auto along = [&](int axis) {
      return record == nullptr ? axes[axis][row] : value_at(record + columns[axis] * size);
    };
    sink.add_record({along(0), along(1), along(2)}, row);
  }
  if (!bytes.at_end()) {
    bytes.fail("there are bytes after the array");
  }
}

}  // namespace headrace::io

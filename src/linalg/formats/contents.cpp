#include "linalg/formats/contents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "headrace/core/error.hpp"
#include "headrace/core/integers.hpp"
#include "linalg/sparse/room.hpp"

namespace headrace::linalg {
namespace {

constexpr std::int64_t grain = 1 << 16;

template <class T, class Test>
bool any_in_parallel(CpuExecutor& cpu, View<const T> values, const Test& test) {
  std::atomic<bool> found = false;
  cpu.parallel_for(values.size(), grain, [&](std::int64_t begin, std::int64_t end) {
    if (!found && std::ranges::any_of(values.subview(begin, end - begin), test)) {
      found = true;
    }
  });
  return found;
}

bool has_both_triangles(CpuExecutor& cpu, View<const Triplet> entries) {
  return any_in_parallel(cpu, entries, [](const Triplet& entry) { return entry.row < entry.column; }) &&
         any_in_parallel(cpu, entries, [](const Triplet& entry) { return entry.row > entry.column; });
}

void refuse_pairs(CpuExecutor& cpu, const Place& place, std::int64_t rows, View<const Triplet> entries,
                  std::int64_t first_number) {
  const SparseMatrix<double> given = from_triplets(cpu, rows, rows, entries);
  for (const Triplet& entry : entries) {
    cpu.cancellation().throw_if_requested();
    if (entry.row > entry.column && value_at(given, entry.column, entry.row)) {
      place.fail(
          fmt::format("both ({0}, {1}) and ({1}, {0}) are given, but a symmetric file holds only one of "
                      "each pair: if it has both triangles, its header should call it general",
                      entry.row + first_number, entry.column + first_number));
    }
  }
}

}  // namespace

std::string Place::say(std::string_view text) const {
  return line > 0 ? fmt::format("{}:{}: {}", name, line, text) : fmt::format("{}: {}", name, text);
}

void Place::fail(std::string_view cause) const {
  throw InputError(say(cause));
}

void check_sizes(const Place& place, std::int64_t rows, std::int64_t columns, Mirror mirror) {
  if (std::min(rows, columns) < 0 || std::max(rows, columns) > most_rows) {
    place.fail(
        fmt::format("the matrix is {} x {}, and each size must be from 0 to {}", rows, columns, most_rows));
  }
  if (mirror != Mirror::none && rows != columns) {
    place.fail(fmt::format("a symmetric matrix must be square, and this is {} x {}", rows, columns));
  }
}

void check_file_size(const Place& place, const io::Input& input, double least_bytes,
                     std::string_view announced) {
  if (const std::optional<std::int64_t> size = input.size();
      size && least_bytes > static_cast<double>(*size)) {
    place.fail(fmt::format("the file is cut off: its {} bytes cannot hold the {} that the header announces",
                           *size, announced));
  }
}

std::vector<Triplet> room_for_entries(CpuExecutor& cpu, const Place& place, const SparseShape& shape) {
  const double bytes_each = sizeof(Triplet) + (shape.mirror == Mirror::none ? 12 : 24);
  require_memory(cpu, 8.0 * shape.rows + bytes_each * shape.entries,
                 place.say(fmt::format("reading {} rows with {} entries", shape.rows, shape.entries)));
  std::vector<Triplet> entries;
  reserve_large(entries, shape.entries);
  return entries;
}

SparseMatrix<double> matrix_of_entries(CpuExecutor& cpu, const Place& place, const SparseShape& shape,
                                       View<const Triplet> entries, std::int64_t first_number) {
  if (shape.mirror != Mirror::none && has_both_triangles(cpu, entries)) {
    refuse_pairs(cpu, place, shape.rows, entries, first_number);
  }
  SparseMatrix<double> matrix = assemble(cpu, shape.rows, shape.columns, entries, shape.mirror);
  if (const std::optional<Triplet> entry = find_not_finite(cpu, matrix)) {
    place.fail(fmt::format("the entry ({}, {}) comes to {}, which is not finite", entry->row + first_number,
                           entry->column + first_number, entry->value));
  }
  return matrix;
}

std::optional<Triplet> find_not_finite(CpuExecutor& cpu, const SparseMatrix<double>& matrix) {
  const auto is_bad = [](double value) { return !std::isfinite(value); };
  if (!any_in_parallel(cpu, view_of(matrix.values), is_bad)) {
    return std::nullopt;
  }
  const Offset place = std::ranges::find_if(matrix.values, is_bad) - matrix.values.begin();
  const auto row =
      static_cast<Index>(std::ranges::upper_bound(matrix.offsets, place) - matrix.offsets.begin() - 1);
  return Triplet{.row = row, .column = matrix.indices[place], .value = matrix.values[place]};
}

std::optional<double> value_at(const SparseMatrix<double>& matrix, Index row, Index column) {
  const auto end = matrix.indices.begin() + matrix.offsets[row + 1];
  const auto found = std::lower_bound(matrix.indices.begin() + matrix.offsets[row], end, column);
  if (found == end || *found != column) {
    return std::nullopt;
  }
  return matrix.values[found - matrix.indices.begin()];
}

DenseMatrix dense_of_rows(CpuExecutor& cpu, std::int64_t rows, std::int64_t columns,
                          std::vector<double> values) {
  DenseMatrix matrix{.rows = rows, .columns = columns, .values = std::move(values)};
  rearrange(cpu, matrix, {.row = columns, .column = 1});
  return matrix;
}

void rearrange(CpuExecutor& cpu, DenseMatrix& matrix, Strides from) {
  const std::int64_t rows = matrix.rows;
  const std::int64_t columns = matrix.columns;
  const bool is_in_place = (rows == 1 || from.row == 1) && (columns == 1 || from.column == rows) &&
                           (matrix.count == 1 || from.layer == rows * columns);
  if (is_in_place || matrix.values.empty()) {
    return;
  }
  require_memory(cpu, 16.0 * matrix.values.size(),
                 fmt::format("transposing {} numbers", matrix.values.size()));
  std::vector<double> arranged = large_zeros<double>(std::ssize(matrix.values));
  // A band has few enough rows that a cache line of each stays at hand.
  constexpr std::int64_t band_rows = 32;
  const std::int64_t bands = ceil_div(rows, band_rows);
  cpu.parallel_for(matrix.count * bands, ceil_div(grain, band_rows * columns),
                   [&](std::int64_t begin, std::int64_t end) {
                     for (std::int64_t band = begin; band < end; ++band) {
                       cpu.cancellation().throw_if_requested();
                       const std::int64_t layer = band / bands;
                       const std::int64_t first = band % bands * band_rows;
                       for (std::int64_t column = 0; column < columns; ++column) {
                         for (std::int64_t row = first; row < std::min(rows, first + band_rows); ++row) {
                           arranged[(layer * columns + column) * rows + row] =
                               matrix.values[layer * from.layer + row * from.row + column * from.column];
                         }
                       }
                     }
                   });
  matrix.values = std::move(arranged);
}

}  // namespace headrace::linalg

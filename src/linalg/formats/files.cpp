// Telling a file's format, and turning what it holds into what the caller wants.
#include "headrace/linalg/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "headrace/io/file_names.hpp"
#include "headrace/io/npy.hpp"
#include "headrace/io/zip.hpp"
#include "linalg/formats/edge_layout.hpp"
#include "linalg/formats/readers.hpp"
#include "linalg/sparse/room.hpp"

namespace headrace::linalg {
namespace {

/// What a text without a header may be, beside a table.
enum class Edges : std::uint8_t { never, directed, undirected };

/// Left alone, these would pass for edge lists or tables.
void refuse_other_formats(const Place& place, const TextStart& start) {
  const std::string extension = io::extension_of(place.name);
  if (start.rows.empty()) {
    place.fail(start.lines.empty() ? "it is empty" : "it has only comments and blank lines");
  }
  if (extension == ".mtx") {
    place.fail(
        "a Matrix Market file must begin with a line like '%%MatrixMarket matrix coordinate real general'");
  }
  if (extension == ".rb" || extension == ".hb" || extension == ".rua" || extension == ".rsa") {
    place.fail(
        "a Harwell-Boeing file has a type such as RUA on its third line and Fortran formats on its "
        "fourth: this is cut off, or something else");
  }
  if (extension == ".npy" || extension == ".npz") {
    place.fail("it does not begin as NumPy's files do");
  }
}

Contents read_contents(CpuExecutor& cpu, io::Input input, Edges edges) {
  cpu.cancellation().throw_if_requested();
  const std::string signature = input.peek(io::npy_signature.size());
  if (signature == io::npy_signature) {
    return read_npy(cpu, std::move(input));
  }
  if (io::is_zip(signature)) {
    return read_npz(cpu, std::move(input));
  }
  const std::string name = input.name();
  const TextStart start = look_ahead(input);
  io::LineReader lines(std::move(input));
  if (is_matrix_market(start)) {
    return read_matrix_market(cpu, std::move(lines));
  }
  if (is_harwell_boeing(start)) {
    return read_harwell_boeing(cpu, std::move(lines));
  }
  if (is_octave_text(start)) {
    return read_octave_text(cpu, std::move(lines));
  }
  if (const std::string extension = io::extension_of(name); extension == ".graph" || extension == ".mgraph") {
    return read_metis(cpu, std::move(lines));
  }
  refuse_other_formats({.name = name}, start);
  if (const auto layout = edges == Edges::never ? std::nullopt : find_edge_layout(name, start)) {
    return read_edge_list(cpu, std::move(lines), *layout, edges == Edges::undirected);
  }
  return read_table(cpu, std::move(lines), start);
}

SparseMatrix<double> without_zeros(CpuExecutor& cpu, const Place& place, const DenseMatrix& dense) {
  if (dense.count != 1) {
    place.fail(fmt::format("it holds a stack of {} matrices, where one is needed", dense.count));
  }
  const std::int64_t count = std::ssize(dense.values) - std::ranges::count(dense.values, 0.0);
  std::vector<Triplet> entries =
      room_for_entries(cpu, place, {.rows = dense.rows, .columns = dense.columns, .entries = count});
  // Bands of rows, so that both this loop and the sort by rows stay in the cache.
  constexpr std::int64_t band_rows = 32;
  for (std::int64_t first = 0; first < dense.rows; first += band_rows) {
    cpu.cancellation().throw_if_requested();
    for (Index column = 0; column < dense.columns; ++column) {
      for (auto row = static_cast<Index>(first); row < std::min(dense.rows, first + band_rows); ++row) {
        if (const double value = dense.values[column * dense.rows + row]; value != 0) {
          entries.push_back({.row = row, .column = column, .value = value});
        }
      }
    }
  }
  return from_triplets(cpu, dense.rows, dense.columns, view_of(entries));
}

template <class Visit>
void for_each_entry(const SparseMatrix<double>& matrix, const Visit& visit) {
  for (Index row = 0; row < matrix.rows; ++row) {
    for (Offset entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      visit(Triplet{.row = row, .column = matrix.indices[entry], .value = matrix.values[entry]});
    }
  }
}

SparseMatrix<double> in_both_directions(CpuExecutor& cpu, const Place& place, const GraphFile& graph) {
  const std::int64_t rows = graph.matrix.rows;
  std::vector<Triplet> entries = room_for_entries(
      cpu, place,
      {.rows = rows, .columns = rows, .entries = std::ssize(graph.matrix.values), .mirror = Mirror::same});
  for_each_entry(graph.matrix, [&](const Triplet& entry) {
    entries.push_back({.row = std::max(entry.row, entry.column),
                       .column = std::min(entry.row, entry.column),
                       .value = entry.value});
  });
  return matrix_of_entries(cpu, place, {.rows = rows, .columns = rows, .mirror = Mirror::same},
                           view_of(entries), graph.first_number);
}

Contents read_sparse(CpuExecutor& cpu, io::Input input, Edges edges) {
  const std::string name = input.name();
  Contents contents = read_contents(cpu, std::move(input), edges);
  if (contents.dense) {
    contents.file.matrix = without_zeros(cpu, {.name = name}, *contents.dense);
    contents.file.dense = true;
    contents.dense.reset();
  }
  return contents;
}

}  // namespace

std::string GraphFile::name_of(std::int64_t vertex) const {
  if (!names.empty()) {
    return names[vertex];
  }
  return std::to_string(numbers.empty() ? first_number + vertex : numbers[vertex]);
}

MatrixFile read_matrix(CpuExecutor& cpu, io::Input input) {
  return read_sparse(cpu, std::move(input), Edges::directed).file;
}

DenseMatrix read_dense(CpuExecutor& cpu, io::Input input) {
  const std::string name = input.name();
  Contents contents = read_contents(cpu, std::move(input), Edges::never);
  if (contents.dense) {
    return std::move(*contents.dense);
  }
  const SparseMatrix<double>& matrix = contents.file.matrix;
  require_memory(
      cpu, 8.0 * matrix.rows * matrix.columns,
      Place{name}.say(fmt::format("as a dense matrix of {} x {} it", matrix.rows, matrix.columns)));
  DenseMatrix dense{.rows = matrix.rows,
                    .columns = matrix.columns,
                    .values = large_zeros<double>(matrix.rows * matrix.columns)};
  for_each_entry(matrix, [&](const Triplet& entry) {
    dense.values[entry.column * dense.rows + entry.row] = entry.value;
  });
  return dense;
}

GraphFile read_graph(CpuExecutor& cpu, io::Input input, bool undirected) {
  const std::string name = input.name();
  const Place place{.name = name};
  Contents contents = read_sparse(cpu, std::move(input), undirected ? Edges::undirected : Edges::directed);
  GraphFile graph{.matrix = std::move(contents.file.matrix),
                  .names = std::move(contents.names),
                  .numbers = std::move(contents.numbers),
                  .first_number = contents.first_number,
                  .warnings = std::move(contents.file.warnings)};
  if (graph.matrix.rows != graph.matrix.columns) {
    place.fail(
        fmt::format("a graph is a square matrix, or an edge list in text whose first two columns are whole "
                    "numbers or names, and this is a matrix of {} x {} ({})",
                    graph.matrix.rows, graph.matrix.columns, contents.file.format));
  }
  if (undirected && !contents.declared_symmetric) {
    graph.matrix = in_both_directions(cpu, place, graph);
  }
  return graph;
}

}  // namespace headrace::linalg

// From a plain file in the page cache to the finished matrix, on the 7-point stencil of a 100^3 grid.
#include "linalg/reading.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <iterator>
#include <string>

#include "harness/program.hpp"
#include "headrace/linalg/files.hpp"

namespace headrace::bench {
namespace {

constexpr int side = 100;
constexpr int rows = side * side * side;

struct Kind {
  bool symmetric = false;
  bool by_columns = false;
  bool long_values = false;
  bool edge_list = false;
};

struct Text {
  std::string lines;
  std::int64_t entries = 0;
};

/// The same for an entry and its mirror, so that every order of the file can be checked against it.
double value_at(const Kind& kind, int row, int column) {
  if (kind.edge_list) {
    return 1;
  }
  const double poisson = row == column ? 6 : -1;
  return kind.long_values ? poisson / (1 + 1e-7 * (row + column)) : poisson;
}

Text stencil_text(const Kind& kind) {
  Text text;
  const auto end = std::back_inserter(text.lines);
  for (int cell = 0; cell < rows; ++cell) {
    for (const int step : {-side * side, -side, -1, 0, 1, side, side * side}) {
      const int along = step == 0 ? 0 : cell / std::abs(step) % side + (step > 0 ? 1 : -1);
      const int row = kind.by_columns ? cell + step : cell;
      const int column = kind.by_columns ? cell : cell + step;
      if (along < 0 || along == side || (kind.symmetric && row < column)) {
        continue;
      }
      ++text.entries;
      fmt::format_to(end, "{} {}", row + 1, column + 1);
      if (!kind.edge_list) {
        fmt::format_to(end, fmt::runtime(kind.long_values ? " {:.16e}" : " {}"), value_at(kind, row, column));
      }
      text.lines += '\n';
    }
  }
  return text;
}

void write_stencil(const std::filesystem::path& path, const Kind& kind) {
  const Text text = stencil_text(kind);
  io::Output output(path);
  if (!kind.edge_list) {
    output.write(fmt::format("%%MatrixMarket matrix coordinate real {0}\n{1} {1} {2}\n",
                             kind.symmetric ? "symmetric" : "general", rows, text.entries));
  }
  output.write(text.lines);
  output.commit();
}

bool is_stencil(const linalg::SparseMatrix<double>& matrix, const Kind& kind) {
  bool is_right = matrix.rows == rows && matrix.values.size() == 7 * rows - 6 * side * side;
  for (int row = 0; is_right && row < rows; ++row) {
    for (linalg::Offset entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      is_right = is_right && matrix.values[entry] == value_at(kind, row, matrix.indices[entry]);
    }
  }
  return is_right;
}

void time_reading(Trial& trial, const Kind& kind) {
  Context context = trial.cpu();
  const ScratchFile file("stencil.txt");
  write_stencil(file.path(), kind);
  const auto read = [&] { return linalg::read_matrix(context.cpu(), io::Input(file.path())).matrix; };
  check_answer("the matrix", is_stencil(read(), kind));
  const double seconds = trial.time([&] { check_answer("the rows", read().rows == rows); });
  const double megabytes = 1e-6 * static_cast<double>(std::filesystem::file_size(file.path()));
  trial.report({.name = "rate", .value = megabytes / seconds, .unit = "MB/s"});
}

Benchmark reading(const std::string& name, const std::string& summary, Kind kind) {
  return {.name = "linalg/read/" + name, .summary = summary, .run = [kind](Trial& trial) {
            time_reading(trial, kind);
          }};
}

}  // namespace

std::vector<Benchmark> reading_benchmarks() {
  return {reading("general", "Matrix Market, a Poisson matrix by rows", {}),
          reading("symmetric", "Matrix Market, its lower triangle by columns",
                  {.symmetric = true, .by_columns = true}),
          reading("digits", "Matrix Market, values of 17 digits by columns",
                  {.by_columns = true, .long_values = true}),
          reading("edges", "The same pattern as an edge list", {.edge_list = true})};
}

}  // namespace headrace::bench

#include "headrace/linalg/info.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "linalg/product/layout.hpp"
#include "linalg/sparse/resident.hpp"
#include "linalg/sparse/survey.hpp"

namespace headrace::linalg {
namespace {

bool is_skew(const SparseView<double>& square) {
  const Pattern& pattern = square.pattern;
  for (Index row = 0; row < pattern.rows; ++row) {
    for (Offset entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry) {
      const Offset mirror = find_entry(pattern, pattern.indices[entry], row);
      if (square.values[entry] != (mirror < 0 ? 0 : -square.values[mirror])) {
        return false;
      }
    }
  }
  return true;
}

SymmetryKind symmetry_kind(CpuExecutor& cpu, const SparseView<double>& matrix) {
  if (matrix.pattern.rows != matrix.pattern.columns) {
    return SymmetryKind::general;
  }
  const Symmetry symmetry = symmetry_of(cpu, matrix);
  if (!symmetry.unlike) {
    return SymmetryKind::symmetric;
  }
  return is_skew(matrix)       ? SymmetryKind::skew
         : symmetry.of_pattern ? SymmetryKind::pattern
                               : SymmetryKind::general;
}

void survey_rows(const SparseView<double>& matrix, MatrixInfo& info) {
  const Pattern& pattern = matrix.pattern;
  std::vector<bool> has_entry(pattern.columns);
  info.shortest_row = pattern.entries();
  for (std::int64_t row = 0; row < pattern.rows; ++row) {
    const Offset begin = pattern.offsets[row];
    const Offset end = pattern.offsets[row + 1];
    double diagonal = 0;
    double others = 0;
    for (Offset entry = begin; entry < end; ++entry) {
      const Index column = pattern.indices[entry];
      has_entry[column] = true;
      diagonal = column == row ? matrix.values[entry] : diagonal;
      others += column == row ? 0 : std::abs(matrix.values[entry]);
    }
    if (begin < end) {
      info.lower_bandwidth = std::max(info.lower_bandwidth, row - pattern.indices[begin]);
      info.upper_bandwidth = std::max(info.upper_bandwidth, pattern.indices[end - 1] - row);
    }
    info.positive_diagonal += diagonal > 0 ? 1 : 0;
    info.negative_diagonal += diagonal < 0 ? 1 : 0;
    info.dominant_rows += diagonal != 0 && std::abs(diagonal) * (1 + 1e-14) >= others ? 1 : 0;
    info.shortest_row = std::min(info.shortest_row, end - begin);
    info.longest_row = std::max(info.longest_row, end - begin);
    info.empty_rows += begin == end ? 1 : 0;
  }
  info.zero_diagonal =
      std::min(pattern.rows, pattern.columns) - info.positive_diagonal - info.negative_diagonal;
  info.empty_columns = std::count(has_entry.begin(), has_entry.end(), false);
}

void survey_values(View<const double> values, MatrixInfo& info) {
  double smallest = std::numeric_limits<double>::infinity();
  for (const double value : values) {
    info.stored_zeros += value == 0 ? 1 : 0;
    info.largest_magnitude = std::max(info.largest_magnitude, std::abs(value));
    smallest = value == 0 ? smallest : std::min(smallest, std::abs(value));
  }
  if (info.largest_magnitude > 0) {
    double squares = 0;
    for (const double value : values) {
      squares += (value / info.largest_magnitude) * (value / info.largest_magnitude);
    }
    info.smallest_magnitude = smallest;
    info.frobenius_norm = info.largest_magnitude * std::sqrt(squares);
  }
}

}  // namespace

std::string_view to_string(SymmetryKind kind) {
  constexpr std::array<std::string_view, 4> names{"symmetric", "skew-symmetric", "symmetric pattern",
                                                  "general"};
  return names.at(static_cast<std::size_t>(kind));
}

MatrixInfo info(Context& context, const SparseView<double>& matrix, int block) {
  check_shape(matrix);
  check_block(block, matrix.pattern);
  CpuExecutor& cpu = context.cpu();
  const HostPattern pattern(context, matrix.pattern, matrix.memory);
  HostArray<const double> values(context, matrix.values, matrix.memory);
  const SparseView<double> host{pattern.view(), values.fetched()};
  check_pattern(cpu, host.pattern);
  check_finite(cpu, host.values, "the matrix");

  MatrixInfo info{.rows = host.pattern.rows,
                  .columns = host.pattern.columns,
                  .entries = host.pattern.entries(),
                  .symmetry = symmetry_kind(cpu, host),
                  .block = block > 0 ? block : best_block(cpu, host.pattern, least_block_fill)};
  survey_rows(host, info);
  survey_values(host.values, info);
  info.blocks = info.block == 1 ? info.entries : blocks_of(cpu, host.pattern, info.block).indices.size();
  if (info.blocks > 0) {
    info.block_fill =
        static_cast<double>(info.entries) / static_cast<double>(info.blocks) / info.block / info.block;
  }
  return info;
}

}  // namespace headrace::linalg

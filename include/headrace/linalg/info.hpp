// What a sparse matrix is like.
#pragma once

#include <cstdint>
#include <string_view>

#include "headrace/core/context.hpp"
#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

/// The first that holds. Symmetry allows for the rounding of an assembly, and `pattern` means that only the
/// places of the entries are symmetric.
enum class SymmetryKind : std::uint8_t { symmetric, skew, pattern, general };

std::string_view to_string(SymmetryKind kind);

struct MatrixInfo {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
  std::int64_t stored_zeros = 0;
  SymmetryKind symmetry = SymmetryKind::general;

  std::int64_t positive_diagonal = 0;
  std::int64_t negative_diagonal = 0;
  std::int64_t zero_diagonal = 0;  ///< Stored or not.
  std::int64_t dominant_rows =
      0;  ///< Their diagonal is at least the sum of their other magnitudes, and not 0.

  std::int64_t lower_bandwidth = 0;
  std::int64_t upper_bandwidth = 0;
  std::int64_t shortest_row = 0;
  std::int64_t longest_row = 0;
  std::int64_t empty_rows = 0;
  std::int64_t empty_columns = 0;

  int block = 1;
  std::int64_t blocks = 0;  ///< That have an entry.
  double block_fill = 1;

  double smallest_magnitude = 0;  ///< But for zeros.
  double largest_magnitude = 0;
  double frobenius_norm = 0;
};

/// It runs on the CPU. With a `block` of 0, blocks of up to 8 are found if they are at least 80% full.
MatrixInfo info(Context& context, const SparseView<double>& matrix, int block = 0);

}  // namespace headrace::linalg

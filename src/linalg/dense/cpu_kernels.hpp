// The CPU's vector loops for dense factors. Each call runs on one thread.
#pragma once

#include <cstdint>

#include "linalg/dense/block.hpp"

namespace headrace::linalg {

/// Columns that are packed at a time. It is a multiple of every target's strip.
inline constexpr int slab_columns = 240;

/// Up to `slab_columns` columns, in strips of as many rows as three vectors hold. Each strip is stored column
/// by column, so a product reads it in order. Rows and columns are padded with zeros.
template <Real T>
struct Packed {
  T* values;
  int columns;
  int padded_columns;
};

/// The lower triangle that a product is subtracted from. Its rows and columns count as the packed rows do.
template <Real T>
struct Target {
  Block<T> left;                ///< The first columns, with all the rows.
  Block<T> right;               ///< The square that is left.
  bool right_is_blank = false;  ///< It counts as zeros, and is not read.
};

struct Stretch {
  int begin;
  int end;
};

template <Real T>
struct DenseKernels {
  int strip;  ///< Rows.
  int group;  ///< The columns that a product makes at a time. It divides `strip`.

  /// With `lower` they leave out what lies above the diagonal. Stretches begin at a multiple of `strip`.
  void (*pack)(Block<T> from, Stretch rows, bool lower, Packed<T> to);
  void (*unpack)(Packed<T> from, Stretch rows, Block<T> to);
  /// Factors the strips that hold the diagonal. Returns the first column whose pivot is not above `least`, or
  /// -1.
  int (*factor_top)(Packed<T> slab, T least, T* reciprocals);
  /// Divides later strips by that factor's transpose.
  void (*solve_strips)(Packed<T> slab, Stretch rows, const T* reciprocals);
  /// target -= left right'. Columns before `columns.begin` stay, which need not be a multiple of anything.
  void (*subtract_product)(Packed<T> left, Packed<T> right, Stretch rows, Stretch columns,
                           const Target<T>& target);

  /// y -= A x, where x has elements so far apart.
  void (*subtract_columns)(Block<T> matrix, const T* x, std::int64_t x_stride, T* y);
  /// y -= A' x.
  void (*subtract_dots)(Block<T> matrix, const T* x, T* y);
};

/// Those of the best vector target.
template <Real T>
DenseKernels<T> dense_kernels();

}  // namespace headrace::linalg

// A product keeps three vectors by a group of columns in registers, as in Goto's and BLIS's kernels. Both its
// factors have one packed form, so Cholesky packs a slab once, solves it in that form, and multiplies it with
// itself.
#include "linalg/dense/cpu_kernels.hpp"

#include <algorithm>
#include <cmath>

// Vectors are kept in arrays here, which those of no fixed size cannot be.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/dense/cpu_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::linalg::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <Real T>
using Tag = hn::ScalableTag<T>;
template <Real T>
constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag<T>()));
constexpr int vectors = 3;
template <Real T>
constexpr int strip = vectors * lanes<T>;
/// AVX-512 has 32 registers, and the others are taken to have 16.
template <Real T>
constexpr int group = lanes<T> * sizeof(T) == 64 ? 8
                      : lanes<T> % 4 == 0        ? 4
                                                 : 3;

template <Real T>
using Tile = hn::Vec<Tag<T>>[group<T>][vectors];

/// Where a row begins. Its elements are a strip apart.
template <Real T>
HWY_INLINE T* row_of(Packed<T> packed, int row) {
  return packed.values + std::int64_t{row / strip<T>} * strip<T> * packed.padded_columns + row % strip<T>;
}

template <Real T>
void pack(Block<T> from, Stretch rows, bool lower, Packed<T> to) {
  const Tag<T> tag;
  for (int column = 0; column < to.padded_columns; ++column) {
    for (int row = rows.begin; row < rows.end; row += strip<T>) {
      T* const place = row_of(to, row) + column * strip<T>;
      if (column < from.columns && row + strip<T> <= from.rows && (!lower || row >= column)) {
        for (int lane = 0; lane < strip<T>; lane += lanes<T>) {
          hn::StoreU(hn::LoadU(tag, from.at(row + lane, column)), tag, place + lane);
        }
        continue;
      }
      for (int lane = 0; lane < strip<T>; ++lane) {
        const bool inside =
            column < from.columns && row + lane < from.rows && (!lower || row + lane >= column);
        place[lane] = inside ? *from.at(row + lane, column) : 0;
      }
    }
  }
}

template <Real T>
void unpack(Packed<T> from, Stretch rows, Block<T> to) {
  const Tag<T> tag;
  for (int column = 0; column < to.columns; ++column) {
    for (int row = rows.begin; row < rows.end; row += strip<T>) {
      const T* const place = row_of(from, row) + column * strip<T>;
      if (row + strip<T> <= to.rows && row >= column) {
        for (int lane = 0; lane < strip<T>; lane += lanes<T>) {
          hn::StoreU(hn::LoadU(tag, place + lane), tag, to.at(row + lane, column));
        }
        continue;
      }
      for (int lane = std::max(0, column - row); lane < std::min(strip<T>, to.rows - row); ++lane) {
        *to.at(row + lane, column) = place[lane];
      }
    }
  }
}

/// tile = -(a strip) (a group of rows)'.
template <Real T>
HWY_INLINE void multiply_tile(const T* left, const T* right, int depth, Tile<T>& tile) {
  const Tag<T> tag;
#pragma GCC unroll 24
  for (int cell = 0; cell < group<T> * vectors; ++cell) {
    tile[cell / vectors][cell % vectors] = hn::Zero(tag);
  }
#pragma GCC unroll 2
  for (int step = 0; step < depth; ++step, left += strip<T>, right += strip<T>) {
    const auto first = hn::LoadU(tag, left);
    const auto second = hn::LoadU(tag, left + lanes<T>);
    const auto third = hn::LoadU(tag, left + 2 * lanes<T>);
#pragma GCC unroll 8
    for (int column = 0; column < group<T>; ++column) {
      const auto factor = hn::Set(tag, right[column]);
      tile[column][0] = hn::NegMulAdd(first, factor, tile[column][0]);
      tile[column][1] = hn::NegMulAdd(second, factor, tile[column][1]);
      tile[column][2] = hn::NegMulAdd(third, factor, tile[column][2]);
    }
  }
}

/// Adds the product to a whole tile in memory, or with `blank` stores it there.
template <Real T>
HWY_NOINLINE void add_product(const T* left, const T* right, int depth, T* target, std::int64_t stride,
                              bool blank) {
  const Tag<T> tag;
  for (int cell = 0; cell < group<T> * vectors; ++cell) {
    __builtin_prefetch(target + cell / vectors * stride + (cell % vectors + 1) * lanes<T> - 1, 1);
  }
  Tile<T> tile;
  multiply_tile<T>(left, right, depth, tile);
#pragma GCC unroll 24
  for (int cell = 0; cell < group<T> * vectors; ++cell) {
    T* const place = target + cell / vectors * stride + cell % vectors * lanes<T>;
    const auto product = tile[cell / vectors][cell % vectors];
    hn::StoreU(blank ? product : hn::Add(hn::LoadU(tag, place), product), tag, place);
  }
}

/// Divides a packed tile by the transpose of the triangle of its columns, whose elements are a strip apart.
template <Real T>
HWY_INLINE void solve_tile(T* tile, const T* triangle, const T* reciprocals) {
  const Tag<T> tag;
  for (int lane = 0; lane < strip<T>; lane += lanes<T>) {
    hn::Vec<Tag<T>> solved[group<T>];
#pragma GCC unroll 8
    for (int column = 0; column < group<T>; ++column) {
      auto value = hn::LoadU(tag, tile + column * strip<T> + lane);
#pragma GCC unroll 8
      for (int before = 0; before < column; ++before) {
        value = hn::NegMulAdd(solved[before], hn::Set(tag, triangle[before * strip<T> + column]), value);
      }
      solved[column] = hn::Mul(value, hn::Set(tag, reciprocals[column]));
      hn::StoreU(solved[column], tag, tile + column * strip<T> + lane);
    }
  }
}

/// Cholesky of the first `size` columns of a group's triangle. The others get the reciprocal 0.
template <Real T>
int factor_triangle(T* triangle, int size, T least, T* reciprocals) {
  std::fill_n(reciprocals, group<T>, T{0});
  for (int column = 0; column < size; ++column) {
    T* const own = triangle + column * strip<T>;
    if (!(own[column] > least) || !std::isfinite(own[column])) {
      return column;
    }
    reciprocals[column] = 1 / std::sqrt(own[column]);
    for (int row = column; row < group<T>; ++row) {
      own[row] *= reciprocals[column];
    }
    for (int later = column + 1; later < size; ++later) {
      for (int row = later; row < group<T>; ++row) {
        triangle[later * strip<T> + row] -= own[row] * own[later];
      }
    }
  }
  return -1;
}

template <Real T>
int factor_top(Packed<T> slab, T least, T* reciprocals) {
  for (int column = 0; column < slab.columns; column += group<T>) {
    T triangle[group<T> * strip<T>];
    for (int row = column - column % strip<T>; row < slab.columns; row += strip<T>) {
      T* const tile = row_of(slab, row) + column * strip<T>;
      add_product(row_of(slab, row), row_of(slab, column), column, tile, strip<T>, false);
      if (row <= column) {
        // The strip is then solved whole, by a copy. What lies above its diagonal is never used.
        for (int within = 0; within < group<T>; ++within) {
          std::fill_n(tile + within * strip<T>, column - row, T{0});
          std::copy_n(tile + within * strip<T> + column - row, group<T>, triangle + within * strip<T>);
        }
        const int size = std::min(group<T>, slab.columns - column);
        if (const int failed = factor_triangle(triangle, size, least, reciprocals + column); failed >= 0) {
          return column + failed;
        }
      }
      solve_tile(tile, triangle, reciprocals + column);
      for (int within = 0; within < group<T> && row <= column && column + within < slab.columns; ++within) {
        std::copy_n(triangle + within * strip<T>, group<T>, tile + within * strip<T> + column - row);
      }
    }
  }
  return -1;
}

template <Real T>
void solve_strips(Packed<T> slab, Stretch rows, const T* reciprocals) {
  for (int column = 0; column < slab.columns; column += group<T>) {
    for (int row = rows.begin; row < rows.end; row += strip<T>) {
      T* const tile = row_of(slab, row) + column * strip<T>;
      add_product(row_of(slab, row), row_of(slab, column), column, tile, strip<T>, false);
      solve_tile(tile, row_of(slab, column) + column * strip<T>, reciprocals + column);
    }
  }
}

/// For a tile that the diagonal or an edge cuts.
template <Real T>
void add_part(const T* product, int first_row, int first_column, Stretch columns, const Target<T>& target) {
  const int split = target.left.columns;
  for (int column = std::max(first_column, columns.begin);
       column < std::min(first_column + group<T>, columns.end); ++column) {
    const int begin = std::max(first_row, column);
    const int count = std::min(first_row + strip<T>, target.left.rows) - begin;
    const T* const from = product + (column - first_column) * strip<T> + (begin - first_row);
    T* const to =
        column < split ? target.left.at(begin, column) : target.right.at(begin - split, column - split);
    const bool blank = column >= split && target.right_is_blank;
    for (int row = 0; row < count; ++row) {
      to[row] = blank ? from[row] : to[row] + from[row];
    }
  }
}

template <Real T>
void subtract_product(Packed<T> left, Packed<T> right, Stretch rows, Stretch columns,
                      const Target<T>& target) {
  const int split = target.left.columns;
  for (int column = columns.begin - columns.begin % group<T>; column < columns.end; column += group<T>) {
    const int end = column + group<T>;
    const bool whole = column >= columns.begin && end <= columns.end && (column >= split || end <= split);
    const T* const factors = row_of(right, column);
    for (int row = std::max(rows.begin, column - column % strip<T>); row < rows.end; row += strip<T>) {
      if (!whole || row < end - 1 || row + strip<T> > target.left.rows) {
        T product[group<T> * strip<T>];
        add_product(row_of(left, row), factors, left.columns, product, strip<T>, true);
        add_part(product, row, column, columns, target);
      } else if (column < split) {
        add_product(row_of(left, row), factors, left.columns, target.left.at(row, column), target.left.stride,
                    false);
      } else {
        add_product(row_of(left, row), factors, left.columns, target.right.at(row - split, column - split),
                    target.right.stride, target.right_is_blank);
      }
    }
  }
}

template <int Columns, Real T>
HWY_INLINE void subtract_some_columns(Block<T> matrix, const T* x, std::int64_t x_stride, T* y) {
  const Tag<T> tag;
  T factors[Columns];
  for (int column = 0; column < Columns; ++column) {
    factors[column] = x[column * x_stride];
  }
  int row = 0;
  for (; row + lanes<T> <= matrix.rows; row += lanes<T>) {
    auto sum = hn::LoadU(tag, y + row);
    for (int column = 0; column < Columns; ++column) {
      sum = hn::NegMulAdd(hn::LoadU(tag, matrix.at(row, column)), hn::Set(tag, factors[column]), sum);
    }
    hn::StoreU(sum, tag, y + row);
  }
  for (; row < matrix.rows; ++row) {
    for (int column = 0; column < Columns; ++column) {
      y[row] -= *matrix.at(row, column) * factors[column];
    }
  }
}

template <int Columns, Real T>
HWY_INLINE void subtract_some_dots(Block<T> matrix, const T* x, T* y) {
  const Tag<T> tag;
  hn::Vec<Tag<T>> sums[Columns];
  for (auto& sum : sums) {
    sum = hn::Zero(tag);
  }
  int row = 0;
  for (; row + lanes<T> <= matrix.rows; row += lanes<T>) {
    for (int column = 0; column < Columns; ++column) {
      sums[column] =
          hn::MulAdd(hn::LoadU(tag, matrix.at(row, column)), hn::LoadU(tag, x + row), sums[column]);
    }
  }
  for (int column = 0; column < Columns; ++column) {
    T sum = hn::GetLane(hn::SumOfLanes(tag, sums[column]));
    for (int last = row; last < matrix.rows; ++last) {
      sum += *matrix.at(last, column) * x[last];
    }
    y[column] -= sum;
  }
}

constexpr int streams = 4;

template <Real T>
void subtract_columns(Block<T> matrix, const T* x, std::int64_t x_stride, T* y) {
  int column = 0;
  for (; column + streams <= matrix.columns; column += streams) {
    subtract_some_columns<streams>(matrix.part(0, column, matrix.rows, streams), x + column * x_stride,
                                   x_stride, y);
  }
  for (; column < matrix.columns; ++column) {
    subtract_some_columns<1>(matrix.part(0, column, matrix.rows, 1), x + column * x_stride, x_stride, y);
  }
}

template <Real T>
void subtract_dots(Block<T> matrix, const T* x, T* y) {
  int column = 0;
  for (; column + streams <= matrix.columns; column += streams) {
    subtract_some_dots<streams>(matrix.part(0, column, matrix.rows, streams), x, y + column);
  }
  for (; column < matrix.columns; ++column) {
    subtract_some_dots<1>(matrix.part(0, column, matrix.rows, 1), x, y + column);
  }
}

template <Real T>
DenseKernels<T> kernels_of() {
  static_assert(slab_columns % strip<T> == 0 && strip<T> % group<T> == 0);
  return {strip<T>,
          group<T>,
          pack<T>,
          unpack<T>,
          factor_top<T>,
          solve_strips<T>,
          subtract_product<T>,
          subtract_columns<T>,
          subtract_dots<T>};
}

DenseKernels<float> dense_float_kernels() {
  return kernels_of<float>();
}

DenseKernels<double> dense_double_kernels() {
  return kernels_of<double>();
}

}  // namespace
}  // namespace headrace::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::linalg {

HWY_EXPORT(dense_float_kernels);
HWY_EXPORT(dense_double_kernels);

template <Real T>
DenseKernels<T> dense_kernels() {
  if constexpr (std::is_same_v<T, float>) {
    return HWY_DYNAMIC_DISPATCH(dense_float_kernels)();
  } else {
    return HWY_DYNAMIC_DISPATCH(dense_double_kernels)();
  }
}

template DenseKernels<float> dense_kernels();
template DenseKernels<double> dense_kernels();

}  // namespace headrace::linalg
#endif

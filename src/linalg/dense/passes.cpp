#include "linalg/dense/passes.hpp"

#include <cmath>
#include <limits>

#include "linalg/sparse/first_found.hpp"
#include "linalg/sparse/loops.hpp"

namespace headrace::linalg {
namespace {

/// A call takes a square of this side, so that it uses whole cache lines both ways.
constexpr int side = 8;

template <Real T>
HEADRACE_KERNEL bool are_alike(Block<T> matrix, int row, int column) {
  const T value = *matrix.at(row, column);
  const T mirror = *matrix.at(column, row);
  return std::isfinite(value) &&
         (value == mirror || is_rounding(value, mirror, *matrix.at(row, row), *matrix.at(column, column)));
}

}  // namespace

template <Real T>
std::optional<Flaw> fold_to_lower(ThisExecutor& device, Block<T> first, std::int64_t count) {
  const int size = first.rows;
  const std::int64_t squares = ceil_div(size, side);
  FirstFound found(device);
  const FirstFound::Link flaw = found.link();
  for_each(
      device, count * squares * squares,
      [=] HEADRACE_KERNEL(std::int64_t index) {
        const std::int64_t number = index / (squares * squares);
        const int top = static_cast<int>(index % squares) * side;
        const int left = static_cast<int>(index / squares % squares) * side;
        Block<T> matrix = first;
        matrix.values += number * first.stride * size;
        for (int column = left; column < std::min(left + side, size); ++column) {
          for (int row = std::max(top, column); row < std::min(top + side, size); ++row) {
            if (!are_alike(matrix, row, column)) {
              flaw.note((number * size + column) * size + row);
            }
          }
        }
        for (int row = top; row < std::min(top + side, size); ++row) {
          for (int column = left; column < std::min(left + side, row); ++column) {
            *matrix.at(column, row) = 0;
          }
        }
      },
      kernel::default_grain / side);
  const std::optional<std::int64_t> place = found.place();
  return place ? std::optional(Flaw{*place / size / size, {*place % size, *place / size % size}})
               : std::nullopt;
}

template <Real T>
Buffer<T> diagonals_of(ThisExecutor& device, Block<T> first, std::int64_t count) {
  Buffer<T> result(device, count * first.rows);
  const View<T> diagonals = result.view();
  for_each(device, diagonals.size(), [=] HEADRACE_KERNEL(std::int64_t column) {
    diagonals[column] = first.values[column * first.stride + column % first.rows];
  });
  return result;
}

template <Real T>
std::optional<std::int64_t> find_rounded_pivot(ThisExecutor& device, Block<T> first,
                                               View<const T> diagonals) {
  constexpr T epsilon = std::numeric_limits<T>::epsilon();
  const T rounding = std::min(2 * static_cast<T>(first.rows), 1 / std::cbrt(epsilon)) * epsilon;
  FirstFound found(device);
  const FirstFound::Link rounded = found.link();
  for_each(device, diagonals.size(), [=] HEADRACE_KERNEL(std::int64_t column) {
    const T root = first.values[column * first.stride + column % first.rows];
    if (!(root * root > rounding * diagonals[column])) {
      rounded.note(column);
    }
  });
  return found.place();
}

template <Real T>
void copy_lower(ThisExecutor& device, Block<T> from, Block<T> to, bool mirrored) {
  for_each(device, std::int64_t{from.rows} * from.columns, [=] HEADRACE_KERNEL(std::int64_t index) {
    const auto row = static_cast<int>(index % from.rows);
    const auto column = static_cast<int>(index / from.rows);
    if (row >= column) {
      *(mirrored ? to.at(column, row) : to.at(row, column)) = *from.at(row, column);
    }
  });
}

template <Real T>
double trace_of(ThisExecutor& device, Block<T> square) {
  SumSpace space(device);
  return total_of<1>(device, space, square.rows, [=] HEADRACE_KERNEL(std::int64_t row, Sums<1>& sums) {
    sums[0] += *square.at(static_cast<int>(row), static_cast<int>(row));
  })[0];
}

template <Real T>
void make_dense(ThisExecutor& device, const SparseView<T>& sparse, Block<T> dense) {
  device.fill(dense.values, 0, sizeof(T) * dense.stride * dense.columns);
  for_each_entry(device, sparse.pattern, [=] HEADRACE_KERNEL(Index row, Offset entry) {
    *dense.at(row, sparse.pattern.indices[entry]) = sparse.values[entry];
  });
}

template std::optional<Flaw> fold_to_lower(ThisExecutor&, Block<float>, std::int64_t);
template std::optional<Flaw> fold_to_lower(ThisExecutor&, Block<double>, std::int64_t);
template Buffer<float> diagonals_of(ThisExecutor&, Block<float>, std::int64_t);
template std::optional<std::int64_t> find_rounded_pivot(ThisExecutor&, Block<float>, View<const float>);
template Buffer<double> diagonals_of(ThisExecutor&, Block<double>, std::int64_t);
template std::optional<std::int64_t> find_rounded_pivot(ThisExecutor&, Block<double>, View<const double>);
template void copy_lower(ThisExecutor&, Block<float>, Block<float>, bool);
template void copy_lower(ThisExecutor&, Block<double>, Block<double>, bool);
template double trace_of(ThisExecutor&, Block<float>);
template double trace_of(ThisExecutor&, Block<double>);
template void make_dense(ThisExecutor&, const SparseView<float>&, Block<float>);
template void make_dense(ThisExecutor&, const SparseView<double>&, Block<double>);

}  // namespace headrace::linalg

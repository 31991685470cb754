#pragma once

#include <cstdint>

#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

/// A rectangle of a matrix that is stored column by column.
template <Real T>
struct Block {
  T* values = nullptr;
  int rows = 0;
  int columns = 0;
  int stride = 0;  ///< From a column to the next.

  HEADRACE_HOST_DEVICE T* at(int row, int column) const {
    return values + std::int64_t{column} * stride + row;
  }

  HEADRACE_HOST_DEVICE Block part(int row, int column, int part_rows, int part_columns) const {
    return {part_rows > 0 && part_columns > 0 ? at(row, column) : values, part_rows, part_columns, stride};
  }

  /// What lies right of and below an element of the diagonal, that element included.
  HEADRACE_HOST_DEVICE Block from(int corner) const {
    return part(corner, corner, rows - corner, columns - corner);
  }
};

template <Real T>
HEADRACE_HOST_DEVICE Block<T> block_of(T* values, int rows, int columns) {
  return {values, rows, columns, rows > 0 ? rows : 1};
}

}  // namespace headrace::linalg

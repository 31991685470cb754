// The entries of a skewed matrix's most used columns, arranged so that a GPU reads their x from shared
// memory.
//
// Scattered reads through the cache cost four times what the matrix's own bytes do. So the columns are ranked
// by use and cut into panels, each of which fits shared memory. A row's entries in one panel are a segment,
// which is sliced with indices of 16 bits. A last pass adds each row's segments. In an R-MAT graph this takes
// two thirds of the entries.
#pragma once

#include <memory>

#include "linalg/product/slices.hpp"

namespace headrace::linalg {

struct Panels {
  int width = 0;
  Buffer<Index> columns;  ///< The most used first, for all the panels.
  /// For each entry of the segments and then of `cold`, its place in the matrix. Empty if all values are 1.
  Buffer<std::uint32_t> sources;
  OwnedPattern segments;
  Buffer<Index> order;  ///< By panel, and in it from the longest down.
  Slices slices;
  Buffer<int> first_slices;  ///< Of each panel, and the number of all.
  Buffer<int> shares;        ///< The same for each block of threads.

  Buffer<Index> linked_rows;  ///< That have a segment.
  OwnedPattern links;         ///< For each of those, its segments' places in the order.
  OwnedPattern cold;          ///< The other entries.
};

template <Real T>
struct PanelValues {
  Buffer<T> sliced;
  Buffer<T> x;     ///< Of the panels' columns.
  Buffer<T> sums;  ///< Of the segments.
};

/// Null if they would not pay.
std::unique_ptr<Panels> split_off_panels(GpuExecutor& gpu, const Pattern& pattern, bool ones);

/// From the matrix's values, if it has any. `cold` gets those of the other entries.
template <Real T>
PanelValues<T> fill_panels(GpuExecutor& gpu, const Panels& panels, View<const T> values, Buffer<T>& cold);

/// y += (the panels' entries) x.
template <Real T>
void add_panels(GpuExecutor& gpu, const Panels& panels, PanelValues<T>& values, const T* x, T* y);

}  // namespace headrace::linalg

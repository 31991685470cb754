// How a pattern is stored for products: some rows in slices, and the rest in balanced CSR.
#pragma once

#include <cstdint>
#include <memory>

#include "headrace/linalg/spmv.hpp"
#include "linalg/product/panels.hpp"
#include "linalg/product/slices.hpp"
#include "linalg/sparse/pattern.hpp"
#include "linalg/sparse/sum_space.hpp"

namespace headrace::linalg {

/// It refers to the pattern that it was made from.
struct Layout {
  Storage storage = Storage::csr;
  /// In HMEC on a GPU, the entries of the most used columns may be apart. `source` then has the others.
  std::unique_ptr<Panels> panels{};
  Pattern source{};
  bool ones = false;

  Slices slices{};
  Buffer<Index> order{};       ///< In HMEC, the rows from the longest to the shortest.
  OwnedPattern blocks{};       ///< In BHYB.
  Buffer<Offset> span_ends{};  ///< In BHYB, a row of the rest has an empty span.

  Pattern rest{};
  Buffer<Index> rest_rows{};  ///< Empty if the rest is the whole.
  OwnedPattern rest_copy{};
  Buffer<Index> first_rows{};

  int block() const { return slices.source.block; }
};

/// With `ones` every value is 1, the storage is HMEC or CSR, and `x` has a 0 after its last element.
Layout lay_out(CpuExecutor& device, const Pattern& pattern, const ProductOptions& options, bool ones = false);
Layout lay_out(GpuExecutor& device, const Pattern& pattern, const ProductOptions& options, bool ones = false);

/// Emptier blocks cost more in zeros than they save in indices.
inline constexpr double least_block_fill = 0.8;

/// The size of block that makes the matrix smallest, among those that are at least so full, or 1.
int best_block(CpuExecutor& device, const Pattern& pattern, double least_fill);
int best_block(GpuExecutor& device, const Pattern& pattern, double least_fill);

/// The values of a rest that is not the whole.
template <Real T>
Buffer<T> rest_values(CpuExecutor& device, const Layout& layout, View<const T> values);
template <Real T>
Buffer<T> rest_values(GpuExecutor& device, const Layout& layout, View<const T> values);

/// The inner products that the kernel of a layout with a rest does not give, as one part.
template <Real T>
void take_dots(CpuExecutor& device, SumSpace& space, View<const T> y, DotsWanted<T> dots);
template <Real T>
void take_dots(GpuExecutor& device, SumSpace& space, View<const T> y, DotsWanted<T> dots);

}  // namespace headrace::linalg

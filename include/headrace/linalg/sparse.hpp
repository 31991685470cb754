// Sparse matrices in compressed rows (CSR), as SciPy and cuSPARSE keep them.
#pragma once

#include <concepts>
#include <cstdint>
#include <vector>

#include "headrace/core/executor.hpp"
#include "headrace/core/transfer.hpp"
#include "headrace/core/view.hpp"

namespace headrace::linalg {

template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// A row or a column, from 0.
using Index = std::int32_t;
/// A place among the entries.
using Offset = std::int64_t;

/// The most rows or columns.
inline constexpr std::int64_t most_rows = 2'000'000'000;

/// Row `i` has the entries from `offsets[i]` to `offsets[i + 1]`. Within a row the indices rise strictly.
struct Pattern {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  View<const Offset> offsets{};
  View<const Index> indices{};

  HEADRACE_HOST_DEVICE std::int64_t entries() const { return indices.size(); }
};

/// A matrix whose arrays someone else owns. A symmetric one has both its triangles.
template <Real T>
struct SparseView {
  Pattern pattern{};
  View<const T> values{};
  Memory memory = Memory::host;
};

template <Real T>
struct SparseMatrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<Offset> offsets{0};
  std::vector<Index> indices{};
  std::vector<T> values{};

  Pattern pattern() const { return {rows, columns, view_of(offsets), view_of(indices)}; }
  SparseView<T> view() const { return {pattern(), view_of(values)}; }
};

struct Triplet {
  Index row;
  Index column;
  double value;
};

/// From entries in any order. Those of one place add up in the order given, and zeros stay stored. Throws
/// InputError for an entry outside the matrix.
SparseMatrix<double> from_triplets(CpuExecutor& cpu, std::int64_t rows, std::int64_t columns,
                                   View<const Triplet> triplets);

}  // namespace headrace::linalg

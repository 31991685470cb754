// Patterns in an executor's memory, and the making of one from another.
#pragma once

#include <cstdint>

#include "headrace/core/buffer.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

struct OwnedPattern {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  Buffer<Offset> offsets{};
  Buffer<Index> indices{};

  Pattern view() const { return {rows, columns, offsets.view(), indices.view()}; }
};

/// The first place from `begin` to `end` that is not `before`, or `end`. All that are come first.
template <class Before>
HEADRACE_HOST_DEVICE Offset first_not(Offset begin, Offset end, const Before& before) {
  while (begin < end) {
    const Offset middle = begin + (end - begin) / 2;
    if (before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

template <class Number>
HEADRACE_HOST_DEVICE Offset lower_bound(const Number* rising, Offset begin, Offset end, std::int64_t wanted) {
  return first_not(begin, end, [=](Offset place) { return rising[place] < wanted; });
}

/// The place of an entry, or -1 if it is not stored.
HEADRACE_HOST_DEVICE inline Offset find_entry(const Pattern& pattern, std::int64_t row, std::int64_t column) {
  const Offset end = pattern.offsets[row + 1];
  const Offset place = lower_bound(pattern.indices.data(), pattern.offsets[row], end, column);
  return place < end && pattern.indices[place] == column ? place : -1;
}

/// A list of rows or of their new places. An empty one leaves each where it is.
struct Mapping {
  View<const Index> list{};

  HEADRACE_HOST_DEVICE Index operator()(std::int64_t index) const {
    return list.empty() ? static_cast<Index>(index) : list[index];
  }
};

/// Where the entries of a matrix go in another, whose entries are square blocks, each row by row.
struct Placement {
  Mapping rows{};
  Mapping columns{};
  int block = 1;
};

/// The blocks that have an entry.
OwnedPattern blocks_of(CpuExecutor& device, const Pattern& pattern, int block);
OwnedPattern blocks_of(GpuExecutor& device, const Pattern& pattern, int block);

/// The share of those blocks' elements that are entries, by a sample.
double fill_of_blocks(CpuExecutor& device, const Pattern& pattern, int block);
double fill_of_blocks(GpuExecutor& device, const Pattern& pattern, int block);

/// A number for a place, which sorts by rows and then by columns.
HEADRACE_HOST_DEVICE inline std::int64_t key_of(Index row, Index column) {
  return std::int64_t{row} << 32 | column;
}

/// The square pattern of keys that rise strictly.
OwnedPattern from_keys(CpuExecutor& device, std::int64_t rows, View<const std::int64_t> keys);
OwnedPattern from_keys(GpuExecutor& device, std::int64_t rows, View<const std::int64_t> keys);

/// The pattern of A + A'.
OwnedPattern with_mirror(CpuExecutor& device, const Pattern& square);
OwnedPattern with_mirror(GpuExecutor& device, const Pattern& square);

/// The listed rows, with each column in its new place.
OwnedPattern rearranged(CpuExecutor& device, const Pattern& pattern, View<const Index> rows, Mapping places);
OwnedPattern rearranged(GpuExecutor& device, const Pattern& pattern, View<const Index> rows, Mapping places);

/// The entries of each column.
Buffer<Index> count_in_columns(CpuExecutor& device, const Pattern& pattern);
Buffer<Index> count_in_columns(GpuExecutor& device, const Pattern& pattern);

/// Sorts counts from the highest down, and returns where each was.
Buffer<Index> falling_order(CpuExecutor& device, View<Index> counts);
Buffer<Index> falling_order(GpuExecutor& device, View<Index> counts);

/// Where a permutation has each index.
Buffer<Index> inverse_of(CpuExecutor& device, View<const Index> permutation);
Buffer<Index> inverse_of(GpuExecutor& device, View<const Index> permutation);

/// `first(second(i))` for each `i`. Where those list blocks, this lists their rows.
Buffer<Index> composed(CpuExecutor& device, Mapping first, Mapping second, std::int64_t size, int block = 1);
Buffer<Index> composed(GpuExecutor& device, Mapping first, Mapping second, std::int64_t size, int block = 1);

/// The values of `target`, which has a place for each entry of the matrix. Its other places hold 0.
template <Real T>
Buffer<T> placed(CpuExecutor& device, const SparseView<T>& matrix, Placement placement,
                 const Pattern& target);
template <Real T>
Buffer<T> placed(GpuExecutor& device, const SparseView<T>& matrix, Placement placement,
                 const Pattern& target);

}  // namespace headrace::linalg

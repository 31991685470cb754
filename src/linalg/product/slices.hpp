// Sliced ELL, the one layout beneath SELL, HMEC, BHYB and the triangular solves.
//
// A slice is up to 32 lanes wide, and is stored slot by slot, so that a warp or a vector reads neighbouring
// words. A row has 1, 2, ... or 32 lanes, among which its entries are dealt in turn. An entry is one index
// and `block` values, of neighbouring columns. Padding has the value 0, which the kernels pass over.
//
//            lane 0    lane 1    lane 2    lane 3         with 2 lanes a row
//   slot 0   a[0][0]   a[0][1]   a[1][0]   a[1][1]
//   slot 1   a[0][2]   padding   a[1][2]   a[1][3]
#pragma once

#include <cstdint>
#include <vector>

#include "headrace/core/integers.hpp"
#include "linalg/sparse/pattern.hpp"

namespace headrace::linalg {

inline constexpr int slice_lanes = 32;
/// A slice that is not full has its lanes rounded up to this: a sector of memory, and the widest vector.
inline constexpr int lane_step = 8;
/// A slice's indices begin at a multiple of this many words.
inline constexpr int word_step = 4;

/// The slots that a lane of a GPU loads at a time: of single entries, and of blocks.
inline constexpr int round_slots = 5;
inline constexpr int block_round_slots = 3;

/// How a slice keeps its columns. Each takes the shortest that it can.
enum class Coding : std::uint8_t {
  diagonals,  ///< A word a slot: how far right of each row's own place its entry lies.
  narrow,     ///< A word a slot, then 16 bits a lane to add to it.
  wide,       ///< A word a lane.
};

struct alignas(16) Slice {
  static constexpr int widest = (1 << 21) - 1;

  std::uint32_t values_at;  ///< In steps of `lane_step` entries.
  std::uint32_t words_at;   ///< In steps of `word_step`.
  Index first;              ///< Its first row, or that row's place in the order.
  std::uint32_t shape;

  HEADRACE_HOST_DEVICE static std::uint32_t shape_of(int width, int rows, int shift, Coding coding) {
    return static_cast<std::uint32_t>(width << 10 | (rows - 1) << 5 | shift << 2 | static_cast<int>(coding));
  }

  HEADRACE_HOST_DEVICE int width() const { return static_cast<int>(shape >> 10); }
  HEADRACE_HOST_DEVICE int rows() const { return static_cast<int>(shape >> 5 & 31) + 1; }
  /// A row has 2 to the power of this many lanes.
  HEADRACE_HOST_DEVICE int shift() const { return static_cast<int>(shape >> 2 & 7); }
  HEADRACE_HOST_DEVICE Coding coding() const { return static_cast<Coding>(shape & 3); }
  HEADRACE_HOST_DEVICE int lanes() const { return ((rows() << shift()) + lane_step - 1) & -lane_step; }
  HEADRACE_HOST_DEVICE Offset first_value(int block) const { return Offset{values_at} * lane_step * block; }
  HEADRACE_HOST_DEVICE Offset first_word() const { return Offset{words_at} * word_step; }
};

/// What is to be sliced: a stretch of each row of a matrix of blocks.
struct Spans {
  const Offset* begins = nullptr;
  const Offset* ends = nullptr;
  const Index* indices = nullptr;
  std::int64_t columns = 0;  ///< Of whole blocks.
  int block = 1;
  Mapping order{};  ///< The rows, as the slices take them.
  /// Every value is 1, and none is stored. Padding then names the column after the last, which must hold 0.
  bool ones = false;
  /// The columns are fewer than 16 bits can count, so the coding is narrow whatever the padding.
  bool narrow = false;
};

/// Neighbouring rows of the order that have the same number of lanes. No slice lies in two.
struct Band {
  Index first = 0;
  Index rows = 0;
  int shift = 0;
};

struct Slices {
  Spans source{};
  Buffer<Slice> table{};
  Buffer<Index> words{};
  std::int64_t values = 0;
  std::vector<std::int64_t> first_of_band{};  ///< And the number of slices, at the end.
};

/// What a kernel needs of them.
template <Real T>
struct SlicedView {
  View<const Slice> table;
  const Index* words;
  const T* values;  ///< Null if all are 1.
  const Index* order;
  int block;
};

template <Real T>
SlicedView<T> with_values(const Slices& slices, const Buffer<T>& values) {
  return {slices.table.view(), slices.words.data(), slices.source.ones ? nullptr : values.data(),
          slices.source.order.list.data(), slices.source.block};
}

/// A slice's share of the two inner products that a Krylov method wants of a result.
struct alignas(16) Dots {
  double with;
  double square;
};

/// Where a kernel leaves the result's products with a vector and with itself, unless `with` is null.
template <Real T>
struct DotsWanted {
  const T* with = nullptr;
  Dots* parts = nullptr;
};

/// The spans must outlive the slices, if those are to get values.
Slices slice(CpuExecutor& device, const Spans& spans, const std::vector<Band>& bands);
Slices slice(GpuExecutor& device, const Spans& spans, const std::vector<Band>& bands);

/// From the values of the spans' matrix.
template <Real T>
Buffer<T> sliced_values(CpuExecutor& device, const Slices& slices, View<const T> values);
template <Real T>
Buffer<T> sliced_values(GpuExecutor& device, const Slices& slices, View<const T> values);

/// y = A x, for the rows of the slices.
template <Real T>
void multiply(CpuExecutor& cpu, const SlicedView<T>& matrix, const T* x, T* y, DotsWanted<T> dots);
template <Real T>
void multiply(GpuExecutor& gpu, const SlicedView<T>& matrix, const T* x, T* y, DotsWanted<T> dots);

}  // namespace headrace::linalg

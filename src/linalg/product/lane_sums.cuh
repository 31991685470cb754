// A warp's pass over a slice, for the product and the triangular solves.
//
// A lane takes several slots at a time: it asks for all their values and indices, then for all the elements
// of x, so that enough loads are in flight to fill the memory's pipeline.
#pragma once

#include <algorithm>
#include <cstdint>

#include "linalg/product/slices.hpp"
#include "linalg/sparse/lanes.cuh"

namespace headrace::linalg {

/// What a lane takes at a time. `Block` is 0 for the sizes that have no code of their own.
template <int Block, int Slots, bool Ones = false, bool InPanel = false>
struct Round {
  static constexpr int slots = Slots;
  static constexpr bool ones = Ones;
  /// The coding is narrow, and counts from 0.
  static constexpr bool in_panel = InPanel;
  /// Blocks of 128 threads that a multiprocessor is to hold. Untold, the compiler saves registers by taking
  /// loads in turn.
  static constexpr int resident = Block == 3 ? 6 : Ones ? 10 : 8;
  /// Values of a slot.
  static constexpr int run = Block == 0 ? 1 : Block;
  static constexpr int terms = slots * run;

  __device__ static constexpr int block(int stored) { return Block == 0 ? stored : Block; }
};

/// Calls `step` with the Round for such blocks. Longer rounds need more registers, which lets fewer warps
/// run.
template <class Step>
void with_round(int block, const Step& step) {
  if (block == 1) {
    step(Round<1, round_slots>());
  } else if (block == 3) {
    step(Round<3, block_round_slots>());
  } else {
    step(Round<0, block_round_slots>());
  }
}

__device__ __forceinline__ Slice load_slice(const Slice* slice) {
  const uint4 words = __ldg(reinterpret_cast<const uint4*>(slice));
  return {words.x, words.y, static_cast<Index>(words.z), words.w};
}

/// Calls `body(number, slice)` for every `stride`-th slice from `first` to `end`. The next is on its way
/// meanwhile.
template <class Body>
__device__ __forceinline__ void for_slices(const Slice* table, int first, int end, int stride,
                                           const Body& body) {
  Slice next = first < end ? load_slice(table + first) : Slice{};
  for (int number = first; number < end; number += stride) {
    const Slice slice = next;
    if (number < end - stride) {
      next = load_slice(table + number + stride);
    }
    body(number, slice);
  }
}

/// A grid whose warps take a few slices each, if there are more than the GPU holds.
inline kernel::LaunchShape shape_for_slices(const GpuExecutor& gpu, std::int64_t slices, int threads) {
  const std::int64_t a_warp = std::clamp<std::int64_t>(slices / (128 * gpu.multiprocessors()), 1, 4);
  return a_warp_each(ceil_div(slices, a_warp), threads);
}

/// The block columns of a lane's next slots. Those past the slice's end repeat the last. It has no branch,
/// across which the compiler would not overlap the loads.
template <class Shape>
__device__ __forceinline__ void load_columns(const Slice& slice, const Index* words, int first_slot,
                                             Index own_block_row, Index (&columns)[Shape::slots]) {
  const bool wide = slice.coding() == Coding::wide;
  const bool narrow = Shape::in_panel || slice.coding() == Coding::narrow;
  const auto* const halves = reinterpret_cast<const std::uint16_t*>(words + slice.width()) + this_lane();
  const Index* const own_words = wide ? words + this_lane() : words;
  Index steps[Shape::slots];
#pragma unroll
  for (int slot = 0; slot < Shape::slots; ++slot) {
    const int place = min(first_slot + slot, slice.width() - 1);
    columns[slot] = Shape::in_panel ? 0 : __ldcs(own_words + place * (wide ? slice.lanes() : 1));
    steps[slot] = narrow ? __ldcs(halves + place * slice.lanes()) : wide ? 0 : own_block_row;
  }
#pragma unroll
  for (int slot = 0; slot < Shape::slots; ++slot) {
    columns[slot] += steps[slot];
  }
}

/// Reads x where it is known to be there.
template <Real T>
struct ReadAtOnce {
  const T* x;

  template <int Terms>
  __device__ __forceinline__ void operator()(const Index (&columns)[Terms], const T (& /*values*/)[Terms],
                                             T (&elements)[Terms]) const {
#pragma unroll
    for (int term = 0; term < Terms; ++term) {
      elements[term] = x[columns[term]];
    }
  }
};

/// Gives the lanes of each row that row's product with x, whose elements come from `read`.
template <class Shape, Real T, class Read>
__device__ __forceinline__ T row_sums(const SlicedView<T>& matrix, const Slice& slice, const Read& read) {
  constexpr int run = Shape::run;
  const int block = Shape::block(matrix.block);
  const int lanes = slice.lanes();
  const int width = this_lane() < lanes ? slice.width() : 0;
  const Index* const words = matrix.words + slice.first_word();
  const Index own_block_row = (slice.first + this_lane()) / block;
  T sum = 0;
  for (int first_slot = 0; first_slot < width; first_slot += Shape::slots) {
    Index block_columns[Shape::slots] = {};
    for (int within = 0; within < block; within += run) {
      const Offset first =
          slice.first_value(block) + (Offset{first_slot} * block + within) * lanes + this_lane();
      T values[Shape::terms];
#pragma unroll
      for (int term = 0; term < Shape::terms; ++term) {
        const int slot = term / run;
        values[term] = first_slot + slot >= width ? 0
                       : Shape::ones ? 1
                                     : __ldcs(matrix.values + first + (slot * block + term % run) * lanes);
      }
      if (within == 0) {
        load_columns<Shape>(slice, words, first_slot, own_block_row, block_columns);
      }
      Index columns[Shape::terms];
      T elements[Shape::terms];
#pragma unroll
      for (int term = 0; term < Shape::terms; ++term) {
        columns[term] = block_columns[term / run] * block + within + term % run;
      }
      read(columns, values, elements);
#pragma unroll
      for (int term = 0; term < Shape::terms; ++term) {
        if (values[term] != 0) {
          sum += values[term] * elements[term];
        }
      }
    }
  }
  return add_lanes(sum, 1 << slice.shift());
}

/// The place of the row whose result this lane writes, or -1.
__device__ __forceinline__ Index own_place(const Slice& slice) {
  const int row = this_lane() >> slice.shift();
  return row < slice.rows() && row << slice.shift() == this_lane() ? slice.first + row : -1;
}

/// `result` and `with` are 0 in the lanes that write no row.
template <Real T>
__device__ __forceinline__ void leave_dots(Dots& part, T result, T with) {
  // Each half of the warp adds up one of the two, which halves the shuffles.
  const bool upper = this_lane() >= warp_size / 2;
  const double product = double{result} * with;
  const double square = double{result} * result;
  const double taken = __shfl_xor_sync(all_lanes, upper ? product : square, warp_size / 2);
  const double total = add_lanes((upper ? square : product) + taken, warp_size / 2);
  if (this_lane() % (warp_size / 2) == 0) {
    (upper ? part.square : part.with) = total;
  }
}

}  // namespace headrace::linalg

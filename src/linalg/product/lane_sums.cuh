// A warp's pass over a slice, for the product and the triangular solves.
//
// A lane takes several slots at a time: it asks for all their indices and values, then for all the elements
// of x, so that enough loads are in flight to fill the memory's pipeline.
#pragma once

#include <cstdint>
#include <type_traits>

#include "linalg/product/slices.hpp"
#include "linalg/sparse/lanes.cuh"

namespace headrace::linalg {

/// A kernel's `Block` for the sizes that have no code of their own.
inline constexpr int any_block = 0;

/// Calls `step` with the kernel's `Block`, as an integral constant.
template <class Step>
void with_block(int block, const Step& step) {
  if (block == 1) {
    step(std::integral_constant<int, 1>());
  } else if (block == 3) {
    step(std::integral_constant<int, 3>());
  } else {
    step(std::integral_constant<int, any_block>());
  }
}

__device__ __forceinline__ Slice load_slice(const Slice* slice) {
  const uint4 words = __ldg(reinterpret_cast<const uint4*>(slice));
  return {words.x, words.y, static_cast<Index>(words.z), words.w};
}

/// The block columns of a lane's next slots. Those past the slice's end repeat the last.
template <int Slots>
__device__ __forceinline__ void load_columns(const Slice& slice, const Index* words, int first_slot,
                                             Index own_block_row, Index (&columns)[Slots]) {
  const int last = slice.width() - 1;
  if (slice.coding() == Coding::wide) {
#pragma unroll
    for (int slot = 0; slot < Slots; ++slot) {
      columns[slot] = __ldcs(words + min(first_slot + slot, last) * slice.lanes() + this_lane());
    }
    return;
  }
#pragma unroll
  for (int slot = 0; slot < Slots; ++slot) {
    columns[slot] = __ldg(words + min(first_slot + slot, last));
  }
  const auto* const halves = reinterpret_cast<const std::uint16_t*>(words + slice.width()) + this_lane();
#pragma unroll
  for (int slot = 0; slot < Slots; ++slot) {
    columns[slot] += slice.coding() == Coding::narrow
                         ? __ldcs(halves + min(first_slot + slot, last) * slice.lanes())
                         : own_block_row;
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
template <int Block, bool Ones, int Slots, Real T, class Read>
__device__ __forceinline__ T row_sums(const SlicedView<T>& matrix, const Slice& slice, const Read& read) {
  constexpr int run = Block == any_block ? 1 : Block;
  const int block = Block == any_block ? matrix.block : Block;
  const int lanes = slice.lanes();
  const int width = this_lane() < lanes ? slice.width() : 0;
  const Index* const words = matrix.words + slice.first_word();
  const Index own_block_row = (slice.first + this_lane()) / block;
  T sum = 0;
  for (int first_slot = 0; first_slot < width; first_slot += Slots) {
    Index block_columns[Slots];
    load_columns(slice, words, first_slot, own_block_row, block_columns);
    for (int within = 0; within < block; within += run) {
      const Offset first =
          slice.first_value(block) + (Offset{first_slot} * block + within) * lanes + this_lane();
      Index columns[Slots * run];
      T values[Slots * run];
      T elements[Slots * run];
#pragma unroll
      for (int term = 0; term < Slots * run; ++term) {
        const int slot = term / run;
        columns[term] = block_columns[slot] * block + within + term % run;
        values[term] = first_slot + slot >= width ? 0
                       : Ones ? 1
                              : __ldcs(matrix.values + first + (slot * block + term % run) * lanes);
      }
      read(columns, values, elements);
#pragma unroll
      for (int term = 0; term < Slots * run; ++term) {
        sum = values[term] != 0 ? sum + values[term] * elements[term] : sum;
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

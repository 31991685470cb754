// What the primitives' kernels do as a warp, and their wide loads and stores.
#pragma once

#include <cstdint>

#include "core/primitives/operations.hpp"
#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/warp.cuh"

namespace headrace::primitives {

using kernel::all_lanes;
using kernel::this_lane;
using kernel::this_thread;
using kernel::this_warp;
using kernel::warp_size;

/// Neighbouring elements that one instruction moves.
template <class T, int Count>
struct alignas(Count * sizeof(T)) Packet {
  T items[Count];
};

template <class T>
__device__ bool can_hold(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % alignof(T) == 0;
}

/// Gives every lane `fold_pairs` of the lanes' states.
template <class Op>
__device__ __forceinline__ StateOf<Op> fold_lanes(const Op& op, StateOf<Op> state) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    state = op.combine(state, __shfl_xor_sync(all_lanes, state, distance));
  }
  return state;
}

/// Gives each lane the total of the states up to its own, by doubling the distance (Kogge and Stone).
template <class Op>
__device__ __forceinline__ StateOf<Op> scan_lanes(const Op& op, StateOf<Op> state) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const StateOf<Op> earlier = __shfl_up_sync(all_lanes, state, distance);
    if (this_lane() >= distance) {
      state = op.combine(earlier, state);
    }
  }
  return state;
}

}  // namespace headrace::primitives

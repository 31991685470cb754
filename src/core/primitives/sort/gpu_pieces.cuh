// Cuts segments into pieces of work for the merge sort, and shelves them by size.
//
// Shelf s, up to `top_level`, has the segments that 2^s threads can hold. A segment that is longer than a
// block's tile puts a piece for each of its tiles on `tile_shelf`, side by side. The longest of all go to
// `rest_shelf`, for another method. One kernel counts the pieces, and a second lists them.
#pragma once

#include <cstdint>

#include "core/primitives/sort/gpu_methods.hpp"
#include "core/primitives/sort/offsets.hpp"
#include "headrace/kernel/cuda.cuh"

namespace headrace::sorting {

inline constexpr int top_level = 8;
inline constexpr int tile_threads = 1 << top_level;
inline constexpr int tile_shelf = top_level + 1;
inline constexpr int rest_shelf = tile_shelf + 1;
inline constexpr int shelves = rest_shelf + 1;
inline constexpr int shelving_threads = 512;

struct alignas(16) Piece {
  std::int64_t first;  ///< The segment's first key.
  int count;           ///< The segment's size.
  int start;           ///< Where in the segment the piece starts.
};

struct Shelving {
  int per_thread = 0;
  std::int64_t longest = 0;

  __host__ __device__ int tile() const { return per_thread * tile_threads; }

  __host__ __device__ int shelf_of(std::int64_t count) const {
    int shelf = 0;
    while (shelf < tile_shelf && count > per_thread << shelf) {
      ++shelf;
    }
    return count > longest ? rest_shelf : shelf;
  }

  __host__ __device__ int pieces_of(std::int64_t count) const {
    return count > longest ? 1 : ceil_div(static_cast<int>(count), tile());
  }
};

/// A number for each shelf.
struct Tally {
  unsigned long long of[shelves];
};

struct Census {
  Tally pieces;
  unsigned long long most_tiles;    ///< Of a segment on `tile_shelf`.
  unsigned long long bad_from_end;  ///< How far the first bad offset is from the end, or 0.
};

/// A thread's segment is the one that ends at its offset. It is empty if there is none, or no proper one.
__device__ inline Segment segment_before(View<const std::int64_t> offsets, std::int64_t index) {
  if (index == 0 || index >= offsets.size() || offsets[index - 1] < 0 ||
      offsets[index] < offsets[index - 1]) {
    return {};
  }
  return {.first = offsets[index - 1], .count = offsets[index] - offsets[index - 1]};
}

/// Adds the block's pieces to `total`. Returns how many came before this thread's on its shelf.
__device__ inline std::int64_t claim(Tally* total, int shelf, int pieces) {
  auto* const before_block = kernel::shared_memory<unsigned long long>();
  auto* const in_block = kernel::shared_memory<unsigned>(sizeof(Tally));
  if (threadIdx.x < shelves) {
    in_block[threadIdx.x] = 0;
  }
  __syncthreads();
  const unsigned before_thread = pieces > 0 ? atomicAdd(&in_block[shelf], static_cast<unsigned>(pieces)) : 0;
  __syncthreads();
  if (threadIdx.x < shelves && in_block[threadIdx.x] > 0) {
    before_block[threadIdx.x] = atomicAdd(&total->of[threadIdx.x], 0ULL + in_block[threadIdx.x]);
  }
  __syncthreads();
  return pieces > 0 ? static_cast<std::int64_t>(before_block[shelf] + before_thread) : 0;
}

inline kernel::LaunchShape shelving_shape(View<const std::int64_t> offsets) {
  return {.blocks = ceil_div(offsets.size(), shelving_threads),
          .threads = shelving_threads,
          .shared_bytes = 2 * sizeof(Tally)};
}

static __global__ void count_pieces(View<const std::int64_t> offsets, std::int64_t keys, Shelving shelving,
                                    Census* census) {
  const std::int64_t index = (std::int64_t{blockIdx.x} * shelving_threads) + threadIdx.x;
  if (index < offsets.size() && is_bad_offset(offsets, index, keys)) {
    atomicMax(&census->bad_from_end, static_cast<unsigned long long>(offsets.size() - index));
  }
  const Segment segment = segment_before(offsets, index);
  const int pieces = shelving.pieces_of(segment.count);
  if (pieces > 1) {
    atomicMax(&census->most_tiles, static_cast<unsigned long long>(pieces));
  }
  claim(&census->pieces, shelving.shelf_of(segment.count), pieces);
}

/// Where the shelves lie in one list.
struct Shelves {
  /// Without one, all keys are one segment.
  Piece* list;
  std::int64_t begins[rest_shelf + 1];

  __host__ __device__ std::int64_t size(int shelf) const { return begins[shelf + 1] - begins[shelf]; }
};

/// `listed` starts from zero.
static __global__ void list_pieces(View<const std::int64_t> offsets, Shelving shelving, Tally* listed,
                                   const __grid_constant__ Shelves shelved, View<Segment> rest) {
  const Segment segment =
      segment_before(offsets, (std::int64_t{blockIdx.x} * shelving_threads) + threadIdx.x);
  const int shelf = shelving.shelf_of(segment.count);
  const int pieces = shelving.pieces_of(segment.count);
  const std::int64_t place = claim(listed, shelf, pieces);
  if (shelf == rest_shelf) {
    rest[place] = segment;
    return;
  }
  for (int piece = 0; piece < pieces; ++piece) {
    shelved.list[shelved.begins[shelf] + place + piece] = {
        .first = segment.first, .count = static_cast<int>(segment.count), .start = piece * shelving.tile()};
  }
}

}  // namespace headrace::sorting

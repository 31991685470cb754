// Keeps the marked elements of an array in their order, in one pass. It serves compact and top_k.
//
// A block takes a tile, and each thread marks 32 neighbouring elements in a word. The block lists the places
// of the marked ones in shared memory, while its first warp learns how many came before the tile. Then thread
// i moves the i-th element of the list. So stores are contiguous at any alignment, the work of moving follows
// the number kept, and where few are kept most values are never read.
#pragma once

#include <cstdint>

#include "core/primitives/look_back.cuh"

namespace headrace::primitives {

inline constexpr int keep_threads = 256;
inline constexpr int marks_a_thread = 32;
inline constexpr int keep_tile_size = keep_threads * marks_a_thread;

/// The places of a tile's marked elements.
class Places {
 public:
  __device__ int operator[](int index) const { return places_[padded(index)]; }
  __device__ void set(int index, int place) { places_[padded(index)] = static_cast<std::uint16_t>(place); }

 private:
  /// Where most are marked, the threads' lists would otherwise start in the same banks.
  HEADRACE_HOST_DEVICE static constexpr int padded(int index) { return index + 2 * (index >> 6); }

  std::uint16_t places_[keep_tile_size + keep_tile_size / 32];
};

struct KeepShared {
  Places places;
  int warp_counts[keep_threads / warp_size];
  std::int64_t before_tile;
  unsigned tile;
};

/// What a block has to move.
struct Batch {
  const Places& places;
  int count;
  std::int64_t first_source;  ///< The index from which the places count.
  std::int64_t first_target;
};

/// Calls `store(index, load(index))` for all indices below `count`, with several loads of a thread in flight.
template <int InFlight, class Index, class Load, class Store>
__device__ __forceinline__ void move_as_block(Index count, const Load& load, const Store& store) {
#pragma unroll 1
  for (Index first = this_thread(); first < count; first += InFlight * keep_threads) {
    decltype(load(first)) loaded[InFlight] = {};
#pragma unroll
    for (int step = 0; step < InFlight; ++step) {
      if (first + step * keep_threads < count) {
        loaded[step] = load(first + step * keep_threads);
      }
    }
#pragma unroll
    for (int step = 0; step < InFlight; ++step) {
      if (first + step * keep_threads < count) {
        store(first + step * keep_threads, loaded[step]);
      }
    }
  }
}

/// `marker.start_of(tile)` is the index of a tile's first element, and `marker.marks(tile)` the calling
/// thread's word of it. `mover(batch)` is called by the whole block.
template <class Marker, class Mover>
__global__ void __launch_bounds__(keep_threads)
    keep_kernel(Marker marker, Mover mover, std::int64_t room, LookBack look_back, std::int64_t* total) {
  auto& shared = *kernel::shared_memory<KeepShared>();
  const unsigned tile = look_back.take_tile(shared.tile);
  unsigned marks = marker.marks(tile);
  int end = static_cast<int>(scan_lanes(Sum<std::uint32_t>{}, __popc(marks)));
  if (this_lane() == warp_size - 1) {
    shared.warp_counts[this_warp()] = end;
  }
  __syncthreads();

  int count = 0;
#pragma unroll
  for (int warp = 0; warp < keep_threads / warp_size; ++warp) {
    end += warp == this_warp() ? count : 0;
    count += shared.warp_counts[warp];
  }
  const bool is_last = tile == gridDim.x - 1;
  look_back.publish(tile, static_cast<std::uint64_t>(count));
  if (count == 0 && !is_last && !LookBack::ends_group(tile)) {
    return;
  }
  while (marks != 0) {
    const int bit = 31 - __clz(static_cast<int>(marks));
    marks ^= 1U << bit;
    shared.places.set(--end, this_thread() * marks_a_thread + bit);
  }
  if (this_warp() == 0) {
    const auto before = static_cast<std::int64_t>(look_back.before(Sum<std::uint64_t>{}, tile, count, 0));
    if (this_lane() == 0) {
      shared.before_tile = before;
      if (is_last) {
        *total = before + count;
      }
    }
  }
  __syncthreads();

  if (const std::int64_t left = room - shared.before_tile; left > 0) {
    mover(Batch{.places = shared.places,
                .count = static_cast<int>(min(std::int64_t{count}, left)),
                .first_source = marker.start_of(tile),
                .first_target = shared.before_tile});
  }
}

/// Moves the first `room` marked elements. Waits, and returns how many are marked.
template <class Marker, class Mover>
std::int64_t keep_marked(GpuExecutor& gpu, std::int64_t tiles, Marker marker, Mover mover,
                         std::int64_t room) {
  Buffer<Mailbox> boxes = LookBack::prepare(gpu, tiles);
  Buffer<std::int64_t> total(gpu, 1);
  kernel::launch(gpu, keep_kernel<Marker, Mover>,
                 {.blocks = tiles, .threads = keep_threads, .shared_bytes = sizeof(KeepShared)}, marker,
                 mover, room, LookBack(boxes.view(), tiles), total.data());
  return total.download().front();
}

}  // namespace headrace::primitives

// Keeps the marked elements of an array in their order, in one pass. It serves compact and top_k.
//
// A stretch is up to 1024 elements, of which each lane marks 32 neighbours in a word. A warp marks a few
// stretches in a row, and a block's warps make a tile. Once the look-back has told where the tile's elements
// go, each warp lists the places of its marked ones in shared memory, and lane i moves the i-th of the list.
// So stores are contiguous at any alignment, the work of moving follows the number kept, and where few are
// kept most values are never read.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/primitives/look_back.cuh"

namespace headrace::primitives {

inline constexpr int keep_warps = 8;
inline constexpr int keep_threads = keep_warps * warp_size;
inline constexpr int marks_a_lane = 32;
inline constexpr int most_in_stretch = warp_size * marks_a_lane;
/// A tile waits some microseconds for the look-back, so it should have much to do.
inline constexpr int most_stretches_a_warp = 4;

/// The places of a warp's marked elements.
class Places {
 public:
  static constexpr int capacity = most_in_stretch;

  __device__ unsigned operator[](int index) const { return places_[padded(index)]; }
  __device__ void set(int index, int place) { places_[padded(index)] = static_cast<std::uint16_t>(place); }

 private:
  /// Where most are marked, the lanes' lists would otherwise start in the same banks.
  __device__ static int padded(int index) { return index + 2 * (index >> 6); }

  std::uint16_t places_[capacity + capacity / 32];
};

struct KeepShared {
  Places places[keep_warps];
  unsigned marks[most_stretches_a_warp][keep_threads];
  int warp_counts[keep_warps];
  std::int64_t before_tile;
  unsigned tile;
};

/// What a warp has to move.
struct Haul {
  const Places& places;
  int count;
  std::int64_t first_source;  ///< The index from which the places count.
  std::int64_t first_target;

  __device__ std::int64_t source(int index) const { return first_source + places[index]; }
};

template <int InFlight, class Index, class Load, class Store, class Wanted>
__device__ __forceinline__ void move_round(Index first, const Load& load, const Store& store,
                                           const Wanted& wanted) {
  decltype(load(first)) loaded[InFlight] = {};
#pragma unroll
  for (int step = 0; step < InFlight; ++step) {
    if (wanted(first + step * warp_size)) {
      loaded[step] = load(first + step * warp_size);
    }
  }
#pragma unroll
  for (int step = 0; step < InFlight; ++step) {
    if (wanted(first + step * warp_size)) {
      store(first + step * warp_size, loaded[step]);
    }
  }
}

/// Calls `store(index, load(index))` for all indices below `count`, with several loads of a lane in flight.
template <int InFlight, class Index, class Load, class Store>
__device__ __forceinline__ void move_as_warp(Index count, const Load& load, const Store& store) {
  constexpr int round = InFlight * warp_size;
  Index first = 0;
#pragma unroll 1
  for (; first + round <= count; first += round) {
    move_round<InFlight>(first + this_lane(), load, store, [](Index) { return true; });
  }
  move_round<InFlight>(first + this_lane(), load, store, [=](Index index) { return index < count; });
}

/// `marker.start_of(stretch)` is the index of a stretch's first element, and `marker.marks(stretch)` the
/// calling lane's word of it, which is 0 past the array's end. `mover(haul)` is called by a whole warp.
template <class Marker, class Mover>
struct Keep {
  Marker marker;
  Mover mover;
  int stretches_a_warp;
  std::int64_t room;

  /// Returns how many the warp has marked.
  __device__ __forceinline__ int mark(KeepShared& shared, std::int64_t first_stretch) const {
    unsigned count = 0;
#pragma unroll 1
    for (int step = 0; step < stretches_a_warp; ++step) {
      const unsigned marks = marker.marks(first_stretch + step);
      shared.marks[step][this_thread()] = marks;
      count += __popc(marks);
    }
    return static_cast<int>(fold_lanes(Sum<std::uint32_t>{}, count));
  }

  /// Lists as many stretches as fit, moves them, and so on.
  __device__ __forceinline__ void move(KeepShared& shared, std::int64_t first_stretch,
                                       std::int64_t target) const {
    Places& places = shared.places[this_warp()];
    const std::int64_t first_source = marker.start_of(first_stretch);
    for (int step = 0; step < stretches_a_warp && target < room;) {
      int listed = 0;
#pragma unroll 1
      for (; step < stretches_a_warp; ++step) {
        const unsigned marks = shared.marks[step][this_thread()];
        const int end = listed + static_cast<int>(scan_lanes(Sum<std::uint32_t>{}, __popc(marks)));
        const int warp_end = __shfl_sync(all_lanes, end, warp_size - 1);
        if (warp_end > Places::capacity) {
          break;
        }
        list(places, marks, static_cast<int>(marker.start_of(first_stretch + step) - first_source), end);
        listed = warp_end;
      }
      __syncwarp();
      mover(Haul{.places = places,
                 .count = static_cast<int>(min(std::int64_t{listed}, room - target)),
                 .first_source = first_source,
                 .first_target = target});
      __syncwarp();
      target += listed;
    }
  }

  __device__ static void list(Places& places, unsigned marks, int stretch_place, int end) {
    while (marks != 0) {
      const int bit = 31 - __clz(static_cast<int>(marks));
      marks ^= 1U << bit;
      places.set(--end, stretch_place + this_lane() * marks_a_lane + bit);
    }
  }
};

template <class Marker, class Mover>
__global__ void __launch_bounds__(keep_threads)
    keep_kernel(Keep<Marker, Mover> keep, LookBack look_back, std::int64_t* total) {
  auto& shared = *kernel::shared_memory<KeepShared>();
  const unsigned tile = look_back.take_tile(shared.tile);
  const std::int64_t first_stretch = (std::int64_t{tile} * keep_warps + this_warp()) * keep.stretches_a_warp;
  const int own_count = keep.mark(shared, first_stretch);
  if (this_lane() == 0) {
    shared.warp_counts[this_warp()] = own_count;
  }
  __syncthreads();

  int earlier_warps = 0;
  int count = 0;
#pragma unroll
  for (int warp = 0; warp < keep_warps; ++warp) {
    earlier_warps = warp == this_warp() ? count : earlier_warps;
    count += shared.warp_counts[warp];
  }
  look_back.publish(tile, static_cast<std::uint64_t>(count));
  const bool is_last = tile == gridDim.x - 1;
  if (count == 0 && !is_last && !LookBack::ends_group(tile)) {
    return;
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

  if (own_count > 0) {
    keep.move(shared, first_stretch, shared.before_tile + earlier_warps);
  }
}

/// Moves the first `room` marked elements. Waits, and returns how many are marked.
template <class Marker, class Mover>
std::int64_t keep_marked(GpuExecutor& gpu, std::int64_t stretches, Marker marker, Mover mover,
                         std::int64_t room) {
  // Tiles grow only once there are enough to fill the GPU.
  const std::int64_t ample_warps = std::int64_t{8} * keep_warps * gpu.multiprocessors();
  const auto stretches_a_warp =
      static_cast<int>(std::clamp<std::int64_t>(stretches / ample_warps, 1, most_stretches_a_warp));
  const std::int64_t tiles = ceil_div(stretches, keep_warps * stretches_a_warp);
  Buffer<Mailbox> boxes = LookBack::prepare(gpu, tiles);
  Buffer<std::int64_t> total(gpu, 1);
  kernel::launch(gpu, keep_kernel<Marker, Mover>,
                 {.blocks = tiles, .threads = keep_threads, .shared_bytes = sizeof(KeepShared)},
                 Keep<Marker, Mover>{marker, mover, stretches_a_warp, room}, LookBack(boxes.view(), tiles),
                 total.data());
  return total.download().front();
}

}  // namespace headrace::primitives

// The merge sort's two kernels. A block of 256 threads has a tile of items in shared memory.
//
// sort_tiles     A group of 2^level threads takes a piece, so a block sorts from 256 tiny segments to one
// tile.
//                Each thread sorts its own items in registers, and `level` rounds merge them through shared
//                memory. A whole segment goes to the output, and a tile of a longer one to a list of runs.
// merge_tiles    One launch doubles the length of the runs. A block writes one tile of a merged pair, from
//                the stretches of both runs that a search finds for it (Green, McColl and Bader, "GPU Merge
//                Path", 2012). A segment's last merge goes to the output.
#pragma once

#include <cstdint>

#include "core/primitives/sort/gpu_items.cuh"
#include "core/primitives/sort/gpu_pieces.cuh"

namespace headrace::sorting {

template <class Format>
inline constexpr int tile_items = Format::per_thread * tile_threads;

inline constexpr std::size_t tile_header_bytes = tile_threads * sizeof(Piece);

template <class Format>
inline constexpr std::size_t tile_shared_bytes =
    tile_header_bytes + (tile_items<Format> * sizeof(typename Format::Item));

template <class Format>
__device__ Piece piece_at(const Shelves& shelved, int shelf, std::int64_t index, std::int64_t keys) {
  if (index >= shelved.size(shelf)) {
    return {};
  }
  if (shelved.list == nullptr) {
    return {
        .first = 0, .count = static_cast<int>(keys), .start = static_cast<int>(index) * tile_items<Format>};
  }
  return shelved.list[shelved.begins[shelf] + index];
}

__host__ __device__ inline int level_of(int shelf) {
  return shelf < top_level ? shelf : top_level;
}

__host__ __device__ inline std::int64_t blocks_for(const Shelves& shelved, int shelf) {
  const int sharing = top_level - level_of(shelf);
  return (shelved.size(shelf) + (1 << sharing) - 1) >> sharing;
}

__device__ inline void wait_for_group(int threads) {
  if (threads <= kernel::warp_size) {
    __syncwarp();
  } else {
    __syncthreads();
  }
}

template <class Item, int count>
__device__ __forceinline__ void put_own_items(Item* tile, const Item (&items)[count]) {
#pragma unroll
  for (int index = 0; index < count; ++index) {
    tile[(threadIdx.x * count) + index] = items[index];
  }
}

template <class Item, int count>
__device__ __forceinline__ void put_striped_items(Item* tile, const Item (&items)[count]) {
#pragma unroll
  for (int index = 0; index < count; ++index) {
    tile[(index * tile_threads) + threadIdx.x] = items[index];
  }
}

/// Sorts each group's stretch of the tile. An `idle` thread has only padding, and ends with it too.
template <class Format>
__device__ __forceinline__ void sort_groups(typename Format::Item* tile, int level, bool idle) {
  constexpr int count = Format::per_thread;
  const int thread = static_cast<int>(threadIdx.x);
  typename Format::Item items[count];
#pragma unroll
  for (int index = 0; index < count; ++index) {
    items[index] = tile[(thread * count) + index];
  }
  if (!idle) {
    sort_in_registers(items);
  }
  for (int half = 1; half < 1 << level; half *= 2) {
    const int member = thread & ((2 * half) - 1);
    auto* const runs = tile + ((thread - member) * count);
    const bool falls = member >= half;
    auto* const own = runs + (falls ? (((3 * half) - member) * count) - 1 : member * count);
    wait_for_group(half);
#pragma unroll
    for (int index = 0; index < count; ++index) {
      own[falls ? -index : index] = items[index];
    }
    wait_for_group(2 * half);
    if (!idle) {
      merge_into_registers(runs, half * count, 2 * half * count, member * count, items);
    }
  }
  wait_for_group(1 << level);
  put_own_items(tile, items);
}

template <class Format>
__global__ void __launch_bounds__(tile_threads)
    sort_tiles(const __grid_constant__ Job<typename Format::Word> job,
               const __grid_constant__ Shelves shelved, typename Format::Item* runs) {
  constexpr int count = Format::per_thread;
  auto* const pieces = kernel::shared_memory<Piece>();
  auto* const tile = kernel::shared_memory<typename Format::Item>(tile_header_bytes);
  const int thread = static_cast<int>(threadIdx.x);

  int shelf = tile_shelf;
  std::int64_t block = blockIdx.x;
  for (; block >= blocks_for(shelved, shelf); --shelf) {
    block -= blocks_for(shelved, shelf);
  }
  const int level = level_of(shelf);
  if (thread < tile_threads >> level) {
    pieces[thread] = piece_at<Format>(shelved, shelf, (block << (top_level - level)) + thread, job.size());
  }
  __syncthreads();

  // The piece that a slot of the tile belongs to, with `start` moved on to the slot.
  const auto locate = [&](int slot) {
    const int group = static_cast<int>(static_cast<unsigned>(slot) / count) >> level;
    Piece piece = pieces[group];
    piece.start += slot - ((group * count) << level);
    return piece;
  };

  typename Format::Item items[count];
#pragma unroll
  for (int round = 0; round < count; ++round) {
    const Piece at = locate(thread + (round * tile_threads));
    // Only the load is conditional, so that no branch keeps the loads from overlapping.
    const bool real = at.start < at.count;
    const auto item = Format::pack(job, real ? job.keys[at.first + at.start] : 0, at.start);
    items[round] = choose(real, item, Format::padding());
  }
  put_striped_items(tile, items);
  __syncthreads();
  const Piece own = locate(thread * count);
  sort_groups<Format>(tile, level, own.start >= own.count);
  __syncthreads();

#pragma unroll 4
  for (int slot = thread; slot < tile_items<Format>; slot += tile_threads) {
    if (shelf == tile_shelf) {
      runs[(block * tile_items<Format>)+slot] = tile[slot];
    } else if (const Piece at = locate(slot); at.start < at.count) {
      Format::store(job, at.first, at.start, tile[slot]);
    }
  }
}

/// How many of the first `taken` items of two runs' merge come from the first run. A warp tries 32 places at
/// once, since each try waits for the GPU's memory.
template <class Item>
__device__ int split_of(View<const Item> first, View<const Item> second, int taken) {
  const int lane = static_cast<int>(threadIdx.x) % kernel::warp_size;
  int low = max(0, taken - static_cast<int>(second.size()));
  int high = min(taken, static_cast<int>(first.size()));
  while (low < high) {
    const int step = ceil_div(high - low, kernel::warp_size);
    const int tried = low + (lane * step) + step - 1;
    const bool among_them = tried < high && !(second[taken - 1 - tried] < first[tried]);
    low += step * __popc(__ballot_sync(kernel::all_lanes, among_them));
    high = min(high, low + step - 1);
  }
  return low;
}

template <class Format>
__global__ void __launch_bounds__(tile_threads)
    merge_tiles(const __grid_constant__ Job<typename Format::Word> job,
                const __grid_constant__ Shelves shelved, int run_length, const typename Format::Item* runs,
                typename Format::Item* merged) {
  using Item = typename Format::Item;
  constexpr int size = tile_items<Format>;
  auto* const splits = kernel::shared_memory<int>();
  auto* const tile = kernel::shared_memory<Item>(tile_header_bytes);
  const int thread = static_cast<int>(threadIdx.x);

  const Piece piece = piece_at<Format>(shelved, tile_shelf, blockIdx.x, job.size());
  if (piece.count <= run_length) {
    return;
  }
  const std::int64_t own_tile = std::int64_t{blockIdx.x} * size;
  const int skipped = piece.start % (2 * run_length);
  const int from_pair_on = piece.count - (piece.start - skipped);
  const View<const Item> first(runs + own_tile - skipped, min(run_length, from_pair_on));
  const View<const Item> second(first.end(), min(2 * run_length, from_pair_on) - first.size());
  const int real = min(size, piece.count - piece.start);
  if (const int warp = thread / kernel::warp_size; warp < 2) {
    const int split = split_of(first, second, skipped + (warp * real));
    if (thread % kernel::warp_size == 0) {
      splits[warp] = split;
    }
  }
  __syncthreads();

  // The first run's stretch, then padding, then the second's from its end.
  const int from_first = splits[1] - splits[0];
  const int rising = size - (real - from_first);
  const int second_last = static_cast<int>(first.size()) + skipped - splits[0] + size - 1;
  Item items[Format::per_thread];
#pragma unroll
  for (int slot = thread, round = 0; round < Format::per_thread; ++round, slot += tile_threads) {
    const bool padded = slot >= from_first && slot < rising;
    items[round] =
        padded ? Format::padding() : first.data()[slot < rising ? splits[0] + slot : second_last - slot];
  }
  put_striped_items(tile, items);
  __syncthreads();
  merge_into_registers(tile, rising, size, thread * Format::per_thread, items);
  __syncthreads();
  put_own_items(tile, items);
  __syncthreads();

#pragma unroll 4
  for (int slot = thread; slot < real; slot += tile_threads) {
    if (piece.count > 2 * run_length) {
      merged[own_tile + slot] = tile[slot];
    } else {
      Format::store(job, piece.first, piece.start + slot, tile[slot]);
    }
  }
}

}  // namespace headrace::sorting

// How a GPU strip hands its bottom row to the strip below, with no fence and no barrier.
//
// All strips share one row in global memory, cut into chunks of 64 columns. Each cell is a single 64-bit word
// that carries its writer's tag, so a reader that sees the tag has the data too. A strip overwrites a chunk
// only after it has read it.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "headrace/kernel/cuda.cuh"
#include "seq/align/rules.hpp"

namespace headrace::seq::pairwise {

/// Each thread of a warp reads and writes this many neighbouring cells of a chunk.
inline constexpr int step_columns = 2;
inline constexpr int chunk_columns = step_columns * kernel::warp_size;

/// The low 52 bits of a BorderCell under a tag. Scores change slowly enough for a neighbour to give the rest.
struct TaggedCell {
  static constexpr int tag_shift = BorderCell::drop_bits + 32;

  std::uint64_t bits;

  /// Never 0, which is that of untouched memory.
  HEADRACE_HOST_DEVICE static std::uint64_t tag_of(std::int64_t link) {
    return static_cast<std::uint64_t>(link % 4095 + 1) << tag_shift;
  }

  HEADRACE_HOST_DEVICE static TaggedCell of(BorderCell cell, std::uint64_t tag) {
    return {(static_cast<std::uint64_t>(cell.bits) & ((std::uint64_t{1} << tag_shift) - 1)) | tag};
  }

  __device__ bool has(std::uint64_t tag) const { return bits >> tag_shift == tag >> tag_shift; }

  /// The cell, given a score within 2^31 of its own.
  __device__ BorderCell near(std::int64_t score) const {
    const auto low = static_cast<std::uint32_t>(bits >> BorderCell::drop_bits);
    const std::int64_t own = score + static_cast<std::int32_t>(low - static_cast<std::uint32_t>(score));
    return {(own << BorderCell::drop_bits) | (static_cast<std::int64_t>(bits) & BorderCell::drop_mask)};
  }
};

/// Which chunks a strip writes. Each field is 0 until it is known.
struct Link {
  static constexpr int coarse_bits = 16;
  static constexpr std::int64_t nothing = -1;

  std::int64_t opening;  ///< The first chunk plus 1, under the high bits of a score there. Or `nothing`.
  std::int64_t end;      ///< One past the last chunk.
  std::int64_t panels_done;

  HEADRACE_HOST_DEVICE static std::int64_t opening_at(int chunk, std::int64_t score) {
    return ((score >> coarse_bits) << 32) | (chunk + 1);
  }
  HEADRACE_HOST_DEVICE static int first_chunk(std::int64_t opening) { return static_cast<int>(opening) - 1; }
  __device__ static std::int64_t rough_score(std::int64_t opening) { return (opening >> 32) << coarse_bits; }
};

template <class T>
__device__ __forceinline__ T load_fresh(const T* address) {
  return *static_cast<const volatile T*>(address);
}

template <class T>
__device__ __forceinline__ void store_at_once(T* address, T value) {
  *static_cast<volatile T*>(address) = value;
}

/// One value for the whole warp, in a way that lets the compiler know it.
__device__ __forceinline__ std::int64_t load_for_warp(const std::int64_t& field) {
  return __shfl_sync(kernel::all_lanes, load_fresh(&field), 0);
}

__device__ __forceinline__ bool any_thread(bool holds) {
  return __any_sync(kernel::all_lanes, holds) != 0;
}

/// A warp's view of the row above its strip, one chunk at a time. All threads call every function together.
class RowReader {
 public:
  BorderCell cell[step_columns];  ///< This thread's part of the chunk.
  std::int64_t first_score = 0;   ///< That of the chunk's first cell.
  int chunk = 0;
  bool past_end = false;  ///< The strip above stopped short of this chunk, whose cells are stand-ins.

  __device__ RowReader(const Link* link, const TaggedCell* row, std::int64_t index)
      : link_(link),
        row_(row + step_columns * threadIdx.x),
        tag_(TaggedCell::tag_of(index)),
        ends_in_stand_in_(index == 0) {}

  /// Waits for the strip above to start, and stands before its first chunk. Returns its opening, or 0 if it
  /// has left a panel behind without one.
  __device__ std::int64_t open(int panel) {
    std::int64_t opening = 0;
    while ((opening = load_for_warp(link_->opening)) == 0 && load_for_warp(link_->panels_done) <= panel) {
      __nanosleep(200);
    }
    if (opening != 0 && opening != Link::nothing) {
      chunk = Link::first_chunk(opening) - 1;
      first_score = Link::rough_score(opening);
      prefetch();
    }
    return opening;
  }

  /// Stands at a chunk again, once `cell` has been restored.
  __device__ void resume(int at) {
    chunk = at;
    first_score = __shfl_sync(kernel::all_lanes, cell[0].score(), 0);
    prefetch();
  }

  /// Moves to the next chunk, which starts at `column` of `row`, and starts to load the one after it.
  __device__ __forceinline__ void next(const Rules& rules, std::int64_t row, std::int64_t column) {
    ++chunk;
    if (!past_end && !arrive()) {
      past_end = true;
      last_score_ = __shfl_sync(kernel::all_lanes, cell[step_columns - 1].score(), kernel::warp_size - 1);
      last_score_ += ends_in_stand_in_ ? rules.gap_open : 0;
    }
    if (past_end) {
      for (int c = 0; c < step_columns; ++c) {
        cell[c] = cell_beyond(rules, last_score_, row, column + step_columns * threadIdx.x + c);
      }
    } else {
      for (int c = 0; c < step_columns; ++c) {
        cell[c] = fetched_[c].near(first_score);
      }
      prefetch();
    }
    first_score = __shfl_sync(kernel::all_lanes, cell[0].score(), 0);
  }

 private:
  __device__ __forceinline__ void load(int wanted) {
    for (int c = 0; c < step_columns; ++c) {
      fetched_[c].bits = load_fresh(&row_[std::int64_t{wanted} * chunk_columns + c].bits);
    }
  }

  __device__ __forceinline__ void prefetch() { load(chunk + 1); }

  /// Waits for `chunk`. False if it will never come.
  __device__ __forceinline__ bool arrive() {
    while (__all_sync(kernel::all_lanes, fetched_[0].has(tag_) && fetched_[1].has(tag_)) == 0) {
      __nanosleep(20);
      load(chunk);
      const std::int64_t end = load_fresh(&link_->end);
      if (any_thread(end != 0 && end <= chunk)) {
        return false;
      }
    }
    return true;
  }

  const Link* link_;
  const TaggedCell* row_;
  std::uint64_t tag_;
  bool ends_in_stand_in_;  // As the host's top row does. That gap must not be opened twice.
  TaggedCell fetched_[step_columns];
  std::int64_t last_score_ = 0;
};

}  // namespace headrace::seq::pairwise

// One warp's way along a strip: it waits for the strip above, prunes, and hands its bottom row down.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

#include "headrace/kernel/cuda.cuh"
#include "seq/align/gpu_front.cuh"
#include "seq/align/gpu_link.cuh"
#include "seq/align/gpu_sweep.cuh"

namespace headrace::seq::pairwise {

/// One strip in one panel of one block.
template <class Lanes, int rows, bool sided>
class GpuStrip {
  using Tile = pairwise::Tile<Lanes, rows>;
  /// How many chunks the bottom row lags the top.
  static constexpr int skew = Tile::skew / chunk_columns;

 public:
  /// For each thread: its part of the tile and of the row above.
  static constexpr int parked_words = Tile::word_count + 2 * step_columns;

  __device__ GpuStrip(const GpuSweep& sweep, std::int64_t block, int panel, std::int64_t index, End& best)
      : sweep_(sweep),
        panel_(panel),
        limit_(sweep.panels.limit(panel, index, skew)),
        index_(index),
        top_row_(sweep.plan.top_of(index)),
        origin_(sweep.origin + block * sweep.blocks.step),
        link_(sweep.links[block * (sweep.plan.strips + 1) + index + 1]),
        row_(sweep.rows.subview(block * sweep.row_length, sweep.row_length)),
        above_(&link_ - 1, row_.data(), index),
        front_(sweep, index, best) {}

  __device__ __forceinline__ void run() {
    const std::int64_t opening = wait_for_earlier_panel();
    if (opening != Link::nothing) {
      front_.fill_profile();
      if (opening != 0) {
        resume(Link::first_chunk(opening));
      }
      if (opening != 0 || begin()) {
        compute_tiles();
      }
    }
    if (panel_ + 1 < sweep_.panels.count) {
      __threadfence();
      __syncwarp();
      store_once(link_.panels_done, panel_ + 1);
    }
  }

 private:
  static constexpr int tiles_between_reports = 1024;

  /// Without the __syncwarp here and in `report`, the compiler cannot prove that the warp stays together, and
  /// makes slower loops of the tiles.
  __device__ static void store_once(std::int64_t& field, std::int64_t value) {
    if (threadIdx.x == 0) {
      store_at_once(&field, value);
    }
    __syncwarp();
  }

  __device__ std::int64_t column_of(int chunk) const { return origin_ + std::int64_t{chunk} * chunk_columns; }

  __device__ std::int64_t last_column(std::int64_t row) const {
    return std::min(sweep_.region.last_column(row) + origin_ - sweep_.origin, sweep_.region.goal.column);
  }

  __device__ bool stop_requested() const {
    return any_thread(threadIdx.x == 0 && sweep_.monitor.stop_requested());
  }

  __device__ void report(int tiles) const {
    if (threadIdx.x == 0) {
      const auto before = atomicAdd(&sweep_.counters->tiles, static_cast<unsigned long long>(tiles));
      sweep_.monitor.publish(static_cast<std::int64_t>(before) + tiles);
    }
    __syncwarp();
  }

  /// The strip's opening: 0 if it has yet to start, and `nothing` if it is over.
  __device__ std::int64_t wait_for_earlier_panel() const {
    if (panel_ == 0) {
      return 0;
    }
    while (load_for_warp(link_.panels_done) < panel_) {
      __nanosleep(200);
    }
    __threadfence();
    return load_for_warp(link_.end) != 0 ? Link::nothing : load_for_warp(link_.opening);
  }

  /// Starts at the first chunk of the row above that has a live cell. False if there is none in this panel.
  __device__ __forceinline__ bool begin() {
    const std::int64_t above = stop_requested() ? Link::nothing : above_.open(panel_);
    bool dead = above == Link::nothing;
    bool live = false;
    while (above != 0 && !dead && !live && above_.chunk + 1 < limit_) {
      const std::int64_t column = column_of(above_.chunk + 1);
      dead = column > last_column(top_row_);
      if (!dead) {
        above_.next(sweep_.rules, top_row_, column);
        dead = above_.past_end;
        live = !dead && is_live_above(column);
      }
    }
    if (dead) {
      store_once(link_.opening, Link::nothing);
      report(sweep_.tiles_per_strip);
    } else if (live) {
      first_chunk_ = above_.chunk;
      store_once(link_.opening, Link::opening_at(first_chunk_, above_.first_score));
      front_.start(above_, column_of(first_chunk_));
    }
    return live;
  }

  __device__ bool is_live_above(std::int64_t chunk_start) const {
    const Region& region = sweep_.region;
    const std::int64_t own = chunk_start + step_columns * threadIdx.x;
    return region.starts_at_edge(top_row_) ||
           (chunk_start + chunk_columns > region.first_column(top_row_) &&
            any_thread(front_.is_live(top_row_, own, above_.cell[0].score()) ||
                       front_.is_live(top_row_, own + 1, above_.cell[1].score())));
  }

  __device__ __forceinline__ void compute_tiles() {
    const auto last_chunk =
        static_cast<int>((last_column(top_row_ + Tile::strip_rows) - origin_) / chunk_columns);
    const std::int64_t saved_index = sweep_.plan.saved_index(index_);
    const std::uint64_t tag = TaggedCell::tag_of(index_ + 1);
    int chunks_past_end = 0;
    while (true) {
      front_.advance(above_);
      const int done_chunk = above_.chunk - skew;
      if (done_chunk >= first_chunk_) {
        hand_down(done_chunk, tag, saved_index);
        const int tiles = done_chunk - first_chunk_ + 1;
        const bool time_to_report = tiles % tiles_between_reports == 0;
        if (time_to_report) {
          report(tiles_between_reports);
        }
        chunks_past_end += above_.past_end ? 1 : 0;
        if (done_chunk >= last_chunk || (chunks_past_end >= skew && !front_.has_live_cell()) ||
            (time_to_report && stop_requested())) {
          store_once(link_.end, done_chunk + 1);
          // Tiles that were pruned are progress too.
          report(std::max(sweep_.tiles_per_strip - tiles + tiles % tiles_between_reports, 0));
          return;
        }
      }
      // Past the end of the row above there is nothing to wait for, and mostly little left to do.
      if (above_.chunk + 1 >= limit_ && !above_.past_end) {
        park();
        return;
      }
      above_.next(sweep_.rules, top_row_, column_of(above_.chunk + 1));
    }
  }

  __device__ __forceinline__ void hand_down(int chunk, std::uint64_t tag, std::int64_t saved_index) const {
#pragma unroll
    for (int c = 0; c < step_columns; ++c) {
      const BorderCell cell = front_.bottom_cell(c);
      const std::int64_t at = std::int64_t{chunk} * chunk_columns + step_columns * threadIdx.x + c;
      store_at_once(&row_[at].bits, TaggedCell::of(cell, tag).bits);
      if (saved_index >= 0) {
        sweep_
            .saved[saved_index * sweep_.plan.saved_stride + at - std::int64_t{first_chunk_} * chunk_columns] =
            cell;
      }
    }
  }

  __device__ Word* parked_word(int word) const {
    return &sweep_.parked[(index_ * parked_words + word) * kernel::warp_size + threadIdx.x];
  }

  __device__ __forceinline__ void park() {
    int word = 0;
    const auto keep = [&](Word value) { *parked_word(word++) = value; };
    front_.words(keep);
#pragma unroll
    for (const BorderCell& cell : above_.cell) {
      keep(static_cast<Word>(cell.bits));
      keep(static_cast<Word>(cell.bits >> 32));
    }
  }

  __device__ __forceinline__ void resume(int first_chunk) {
    int word = 0;
    const auto kept = [&] { return load_fresh(parked_word(word++)); };
    front_.words([&](Word& value) { value = kept(); });
#pragma unroll
    for (BorderCell& cell : above_.cell) {
      const std::uint64_t low = kept();
      cell.bits = static_cast<std::int64_t>(low | std::uint64_t{kept()} << 32);
    }
    const int chunk = sweep_.panels.limit(panel_ - 1, index_, skew);
    first_chunk_ = first_chunk;
    above_.resume(chunk - 1);
    front_.resume(above_, column_of(first_chunk), column_of(chunk));
    above_.next(sweep_.rules, top_row_, column_of(chunk));
  }

  const GpuSweep& sweep_;
  const int panel_;
  const int limit_;
  const std::int64_t index_;
  const std::int64_t top_row_;
  const std::int64_t origin_;
  Link& link_;  // To the strip below.
  const View<TaggedCell> row_;
  RowReader above_;
  GpuFront<Lanes, rows, sided> front_;
  int first_chunk_ = 0;
};

}  // namespace headrace::seq::pairwise

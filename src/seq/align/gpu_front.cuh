// The moving edge of a strip: it feeds one tile after another, and looks for the alignment's end in them.
//
// Inside a tile, a word holds tilted scores less a base. The base follows the top row from tile to tile.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "headrace/kernel/cuda.cuh"
#include "seq/align/gpu_sides.cuh"
#include "seq/align/gpu_sweep.cuh"
#include "seq/align/gpu_tile.cuh"

namespace headrace::seq::pairwise {

/// All threads of a warp call every function together. With `sided` the sweep may have a left border, and
/// give a right one.
template <class Lanes, int rows, bool sided = false>
class GpuFront {
  using Tile = pairwise::Tile<Lanes, rows>;
  static constexpr int halves = Lanes::halves;

 public:
  /// How far a tile's base lies below the first cell of its top row. It leaves room for the bands that lag,
  /// for the lowest sums, and under them for a ramp that stands in for a floor that is out of range.
  HEADRACE_HOST_DEVICE static std::int64_t room_below(const Rules& rules) {
    return std::int64_t{rules.steepest()} * (Tile::skew + step_columns) + std::int64_t{7} * rules.gap_open +
           2 + rules.tilt(rows, chunk_columns + step_columns);
  }

  static bool fits(const Rules& rules) {
    const std::int64_t room_above = std::int64_t{rules.steepest()} * (Tile::strip_rows + chunk_columns + 1) +
                                    std::int64_t{3} * rules.gap_open;
    return room_below(rules) + room_above < Lanes::range;
  }

  __device__ GpuFront(const GpuSweep& sweep, std::int64_t strip, End& best)
      : sweep_(sweep),
        rules_(sweep.rules),
        goal_(sweep.region.goal),
        top_row_(sweep.plan.top_of(strip)),
        last_strip_(strip + 1 == sweep.plan.strips),
        best_(best),
        at_least_(load_fresh(&sweep.counters->best_score)) {}

  /// Rows below the goal score 0 tilted, so that they never beat the cell that they came from.
  __device__ void fill_profile() const {
#pragma unroll 1
    for (int half = 0; half < halves; ++half) {
      const std::int64_t first = row_of(half);
#pragma unroll 1
      for (int letter = 0; letter < sweep_.target_letters; ++letter) {
        write_profile(letter, half, [&](int r) {
          return first + r > goal_.row
                     ? 0
                     : rules_.tilted_pair(
                           sweep_.pair_scores[sweep_.query[first + r - 1] * sweep_.target_letters + letter]);
        });
      }
    }
  }

  /// The lower bands start left of the strip's first column. There they meet a letter whose score keeps their
  /// cells as they are, which are those of the first column: its top's insertion, a free start, or the
  /// left border.
  __device__ __forceinline__ void start(const RowReader& above, std::int64_t column) {
    column_ = column;
    take_letters(column);
    base_ = above.first_score - room_below(rules_);
    const std::int64_t insertion = __shfl_sync(kernel::all_lanes, above.cell[0].insertion(), 0);
    const bool free = starts_free();
    const auto first_cells = [&](int r) {
      Word word = 0;
#pragma unroll
      for (int half = 0; half < halves; ++half) {
        const std::int64_t row = row_of(half) + r;
        word |= word_of(starts_beside() ? left_cell(row).score()
                        : free          ? rules_.tilt(row, 0)
                                        : insertion,
                        half);
      }
      return word;
    };
    const Word open = sweep_.gaps.open_step;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      tile_.column.cell[r] = first_cells(r);
      tile_.column.deletion[r] = starts_beside() ? left_deletions(r) : tile_.column.cell[r] + open;
    }
    tile_.corner = first_cells(-1);
#pragma unroll
    for (int c = 0; c < step_columns; ++c) {
      tile_.passed_cell[c] = Tile::pass_down(tile_.column.cell[rows - 1]);
      tile_.passed_insertion[c] = tile_.passed_cell[c] + open;
    }
  }

  /// Goes on at a column, once `words` have been restored.
  __device__ __forceinline__ void resume(const RowReader& above, std::int64_t first_column,
                                         std::int64_t column) {
    column_ = column;
    take_letters(first_column);
    base_ = above.first_score - room_below(rules_);
  }

  /// Calls `visit` with each word that a pause must keep.
  template <class Visit>
  __device__ __forceinline__ void words(const Visit& visit) {
    tile_.words(visit);
  }

  /// Computes the tile under the chunk that the row above is at.
  __device__ __forceinline__ void advance(const RowReader& above) {
    stage(above);
    const Extras extras = crosses_right() ? Extras::search : extras_for_tile(above);
    const long long best_elsewhere = load_fresh(&sweep_.counters->best_score);
    const GapWords& gaps = sweep_.gaps;
    std::conditional_t<sided, SidedSearch<Lanes, rows>, TileSearch<Lanes, rows>> search;
    __syncwarp();
    if (extras == Extras::none) {
      tile_.template compute<Extras::none>(gaps, 0, search);
    } else if (extras == Extras::floor) {
      tile_.template compute<Extras::floor>(gaps, floor_word(), search);
    } else {
      begin_search(search);
      if constexpr (sided) {
        aim_at_right(search);
      }
      tile_.template compute<Extras::search>(gaps, floor_word(), search);
      end_search(search);
    }
    __syncwarp();
    at_least_ = std::max<std::int64_t>(at_least_, best_elsewhere);
    column_ += chunk_columns;
  }

  /// This thread's part of the latest tile's bottom row.
  __device__ __forceinline__ BorderCell bottom_cell(int c) const {
    const uint4 words = Tile::shared().bottom[threadIdx.x];
    return BorderCell::of(score_in(c == 0 ? words.x : words.z, halves - 1),
                          score_in(c == 0 ? words.y : words.w, halves - 1));
  }

  __device__ bool is_live(std::int64_t row, std::int64_t column, std::int64_t tilted) const {
    return !sweep_.region.prune || goal_.ceiling(rules_, row, column, tilted) >= at_least_;
  }

  /// Whether the right edge of the tile just computed has a live cell. None of a band's cells on an edge is
  /// more than two gap openings above its last, or lies above or left of the corner before its latest step.
  __device__ bool has_live_cell() const {
    bool live = false;
#pragma unroll
    for (int half = 0; half < halves; ++half) {
      live = live || is_live(row_of(half) - 1, column_of(half) - step_columns,
                             score_in(tile_.column.cell[rows - 1], half) + 2 * rules_.gap_open);
    }
    return any_thread(live);
  }

 private:
  __device__ static int band(int half) { return half * kernel::warp_size + static_cast<int>(threadIdx.x); }

  /// The first cell of a band in the tile.
  __device__ std::int64_t row_of(int half) const { return top_row_ + 1 + band(half) * rows; }
  __device__ std::int64_t column_of(int half) const { return column_ - step_columns * band(half); }

  __device__ std::int64_t score_in(Word word, int half) const { return base_ + Lanes::get(word, half); }
  __device__ Word word_of(std::int64_t score, int half) const {
    return Lanes::put(static_cast<int>(score - base_), half);
  }

  __device__ bool starts_free() const { return rules_.free_query_start && first_column_ == 0; }

  __device__ bool starts_beside() const {
    return sided && !sweep_.left.empty() && first_column_ == sweep_.origin;
  }

  /// Rows below the goal repeat the last.
  __device__ BorderCell left_cell(std::int64_t row) const {
    return sweep_.left[std::min(row - sweep_.plan.top_row, sweep_.left.size() - 1)];
  }

  __device__ __forceinline__ Word left_deletions(int r) const {
    Word word = 0;
#pragma unroll
    for (int half = 0; half < halves; ++half) {
      word |= word_of(left_cell(row_of(half) + r).insertion(), half);
    }
    return word;
  }

  /// What a row scores against the letter that keeps the first column as it is.
  __device__ int keeping_score(std::int64_t row) const {
    if (starts_beside()) {
      return static_cast<int>(left_cell(row).score() - left_cell(row - 1).score());
    }
    return starts_free() ? rules_.gap_extend : 0;
  }

  /// Whether any band of the tile in hand has a cell of the right border.
  __device__ bool crosses_right() const {
    const std::int64_t ahead = sweep_.region.rightmost - column_;
    return sided && !sweep_.right.empty() && ahead < chunk_columns && ahead > -Tile::skew;
  }

  __device__ __forceinline__ void aim_at_right(SidedSearch<Lanes, rows>& search) const {
#pragma unroll
    for (int half = 0; half < halves; ++half) {
      search.right_column[half] =
          crosses_right() ? static_cast<int>(sweep_.region.rightmost - column_of(half)) : -1;
    }
    search.right_cells = crosses_right() ? &sweep_.right[row_of(0) - 1 - sweep_.plan.top_row] : nullptr;
    search.base = base_;
  }

  template <class ScoreOfRow>
  __device__ static void write_profile(int letter, int half, const ScoreOfRow& score_of_row) {
#pragma unroll
    for (int quad = 0; quad < Tile::score_quads; ++quad) {
      Word words[4] = {};
#pragma unroll
      for (int r = 0; r < 4 * Lanes::rows_per_score_word; ++r) {
        words[r / Lanes::rows_per_score_word] |=
            Lanes::score_bits(score_of_row(4 * Lanes::rows_per_score_word * quad + r), half, r);
      }
      Tile::profile(letter * Tile::letter_bytes, half, quad) =
          make_uint4(words[0], words[1], words[2], words[3]);
    }
  }

  /// Readies the letters up to the next tile's, and the scores of the one that stands for columns outside.
  __device__ __forceinline__ void take_letters(std::int64_t first_column) {
    first_column_ = first_column;
#pragma unroll
    for (int half = 0; half < halves; ++half) {
      write_profile(sweep_.target_letters, half, [&](int r) { return keeping_score(row_of(half) + r); });
      earlier_letters_[half] = offsets_of(fetch_letters(column_ - (halves - half) * chunk_columns));
    }
    letters_ = fetch_letters(column_);
  }

  __device__ __forceinline__ uint2 fetch_letters(std::int64_t chunk_start) const {
    const auto letter = [&](int c) {
      const std::int64_t column = chunk_start + step_columns * threadIdx.x + c;
      if (sided && column > goal_.column) {
        // The scores that keep a left border would climb too fast here.
        return int{sweep_.target[goal_.column - 1]};
      }
      return column > first_column_ && column <= goal_.column ? sweep_.target[column - 1]
                                                              : sweep_.target_letters;
    };
    return make_uint2(letter(0), letter(1));
  }

  __device__ static uint2 offsets_of(uint2 letters) {
    return make_uint2(letters.x * Tile::letter_bytes, letters.y * Tile::letter_bytes);
  }

  /// Puts the tile's inputs in shared memory, and starts to load those of the next.
  __device__ __forceinline__ void stage(const RowReader& above) {
    typename Tile::Shared& shared = Tile::shared();
    const std::int64_t base = above.first_score - room_below(rules_);
    tile_.words([change = Lanes::step(static_cast<int>(base_ - base))](Word& word) { word += change; });
    base_ = base;
    shared.top[threadIdx.x] =
        make_uint4(word_of(above.cell[0].score(), 0), word_of(above.cell[0].insertion(), 0),
                   word_of(above.cell[1].score(), 0), word_of(above.cell[1].insertion(), 0));
    const uint2 newest = offsets_of(letters_);
    shared.letters[Tile::bands + threadIdx.x] = newest;
#pragma unroll
    for (int half = 0; half < halves; ++half) {
      shared.letters[band(half)] = earlier_letters_[half];
      earlier_letters_[half] = half + 1 < halves ? earlier_letters_[(half + 1) % halves] : newest;
    }
    letters_ = fetch_letters(column_ + chunk_columns);
  }

  /// The word for a score in the tile's first cell, or the nearest int. What follows runs for every tile, and
  /// needs no more than 32 bits from here on.
  __device__ int level_of(std::int64_t score) const {
    return static_cast<int>(
        std::clamp<std::int64_t>(score + rules_.tilt(top_row_ + 1, column_) - base_, INT32_MIN, INT32_MAX));
  }

  /// How much more a band's first cell is tilted than the tile's.
  __device__ int tilt_of(int half) const { return rules_.gap_extend * (rows - step_columns) * band(half); }

  /// Bounds the tile's scores by its top and left edges.
  __device__ __forceinline__ Extras extras_for_tile(const RowReader& above) const {
    if (!rules_.local) {
      const bool at_edge = column_ + chunk_columns > goal_.column;
      const bool may_end = (last_strip_ && (goal_.any_column || at_edge)) || (at_edge && goal_.any_row);
      return sweep_.find_end && may_end ? Extras::search : Extras::none;
    }
    int highest = static_cast<int>(above.cell[step_columns - 1].score() - base_) -
                  rules_.gap_extend * step_columns * static_cast<int>(threadIdx.x);
    int lowest = INT32_MAX;
#pragma unroll
    for (int half = 0; half < halves; ++half) {
      highest = std::max(highest, Lanes::get(tile_.column.cell[rows - 1], half) - tilt_of(half));
      lowest = std::min(lowest, Lanes::get(tile_.column.cell[0], half) - tilt_of(half));
    }
    const int two_gaps = 2 * rules_.gap_open;
    const int most_gain =
        two_gaps + rules_.gap_extend * (step_columns + 1) + rules_.best_pair * (chunk_columns + step_columns);
    if (sweep_.find_end && any_thread(highest >= level_of(at_least_ - most_gain))) {
      return Extras::search;
    }
    const int most_loss = two_gaps + rules_.gap_extend * (rows + chunk_columns);
    return any_thread(lowest < level_of(most_loss)) ? Extras::floor : Extras::none;
  }

  __device__ __forceinline__ Word floor_word() const {
    const int level = rules_.local ? level_of(0) : INT32_MIN;
    Word floor = 0;
#pragma unroll
    for (int half = 0; half < halves; ++half) {
      floor |= Lanes::put(std::max(level + tilt_of(half), 0), half);
    }
    return floor;
  }

  __device__ __forceinline__ void begin_search(TileSearch<Lanes, rows>& search) const {
    const auto within_tile = [](std::int64_t columns) {
      return static_cast<int>(std::clamp<std::int64_t>(columns, -1, chunk_columns));
    };
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      search.row_offset[r] = 0;
    }
    search.best = 0;
#pragma unroll
    for (int half = 0; half < halves; ++half) {
      const std::int64_t goal_offset = goal_.row - row_of(half);
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        const bool may_end = rules_.local || (goal_.any_column && r == goal_offset);
        search.row_offset[r] |=
            Lanes::put(may_end ? -r * rules_.gap_extend : static_cast<int>(-Lanes::range), half);
      }
      search.first_column[half] = within_tile(first_column_ - column_of(half));
      search.last_column[half] = within_tile(goal_.column - column_of(half));
      search.edge_column[half] = rules_.local ? -1 : search.last_column[half];
      const std::int64_t too_low = at_least_ - 1 + rules_.tilt(row_of(half), column_of(half)) - base_;
      search.best |=
          Lanes::put(static_cast<int>(std::clamp<std::int64_t>(too_low, -1, Lanes::range - 1)), half);
      search.best_column[half] = -1;
    }
  }

  __device__ __forceinline__ void end_search(const TileSearch<Lanes, rows>& search) {
#pragma unroll
    for (int half = 0; half < halves; ++half) {
      offer_snapshot(Snapshot::best, half, search.best_column[half]);
      offer_snapshot(Snapshot::edge, half, search.edge_column[half]);
    }
    if (best_.score > at_least_) {
      at_least_ = best_.score;
      atomicMax(&sweep_.counters->best_score, static_cast<long long>(best_.score));
    }
  }

  /// Offers the best cell of a kept column in which an alignment may end.
  __device__ __forceinline__ void offer_snapshot(Snapshot which, int half, int at) {
    // Leaving together lets the compiler prove that the warp stays together, which makes the tiles' loops
    // faster.
    const bool kept = at >= 0 && at < chunk_columns;
    if (!any_thread(kept)) {
      return;
    }
    const std::int64_t column = column_of(half) + at;
    const auto last = static_cast<int>(std::clamp<std::int64_t>(goal_.row - row_of(half), -1, rows));
    const bool any_row = goal_.admits(rules_, goal_.row - 1, column);
    int highest = -1;
    int highest_row = 0;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const int score =
          Lanes::get(Tile::shared().snapshots.cell(which, half, r), half) - r * rules_.gap_extend;
      if ((r == last || (any_row && r < last)) && score > highest) {
        highest = score;
        highest_row = r;
      }
    }
    if (kept && highest >= 0) {
      best_.offer({.score = base_ + highest - rules_.tilt(row_of(half), column),
                   .row = row_of(half) + highest_row,
                   .column = column});
    }
  }

  const GpuSweep& sweep_;
  const Rules& rules_;
  const Goal& goal_;
  const std::int64_t top_row_;
  const bool last_strip_;
  End& best_;
  std::int64_t at_least_;

  Tile tile_;
  std::int64_t first_column_ = 0;
  std::int64_t column_ = 0;  // The first of the top row of the tile in hand, or between tiles of the next.
  std::int64_t base_ = 0;
  uint2 letters_;                  // This thread's, of the next tile's top row.
  uint2 earlier_letters_[halves];  // The same of the tiles before, as offsets.
};

}  // namespace headrace::seq::pairwise

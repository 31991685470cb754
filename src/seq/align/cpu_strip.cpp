// The CPU's kernel. A strip's rows are dealt to the lanes of a vector in blocks (Farrar's striped layout):
//
//     lane 0: rows 1 .. R      vector r holds row r of every lane, and a query profile gives
//     lane 1: rows R+1 .. 2R   its scores against one target letter in a single load
//
// A column is computed as if no insertion crossed from one lane to the next. In tilted scores an insertion
// does not decay, so what each lane missed is one number, a prefix maximum over the lanes above: the carry.
// The next column takes it in as it loads each cell. There is no second pass and no loop that depends on the
// data.
#include "seq/align/cpu_strip.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <limits>
#include <new>
#include <utility>

#include "headrace/core/integers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "seq/align/cpu_strip.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "seq/align/lane_scan-inl.hpp"

#ifndef HEADRACE_CPU_STRIP_RANGE
#define HEADRACE_CPU_STRIP_RANGE
namespace headrace::seq::pairwise {
namespace {

/// How far a tile's base lies below its top left corner. It leaves room for deletions, which come from
/// the column before, for the lowest sums, and under them for a ramp that stands in for a floor out of range.
std::int64_t room_below(const Rules& rules, const TileShape& shape) {
  return rules.steepest() + std::int64_t{6} * rules.gap_open + 2 + rules.tilt(shape.rows, shape.columns);
}

std::int64_t room_above(const Rules& rules, const TileShape& shape) {
  return std::int64_t{3} * rules.gap_open + std::int64_t{rules.steepest()} * (shape.rows + shape.columns + 1);
}

}  // namespace
}  // namespace headrace::seq::pairwise
#endif

HWY_BEFORE_NAMESPACE();
namespace headrace::seq::pairwise::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// `Lane` is unsigned, and holds a tilted score less the base of its tile.
template <class Lane>
class StripOf final : public CpuStrip {
  using Tag = hn::CappedTag<Lane, 64 / sizeof(Lane)>;
  using Vector = hn::Vec<Tag>;

 public:
  StripOf(const Problem& problem, const TileShape& shape, bool keep_tiles)
      : problem_(problem),
        rules_(problem.rules),
        keep_tiles_(keep_tiles),
        room_below_(room_below(rules_, shape)),
        profile_(allocate(std::int64_t{shape.rows} * problem.target_letters)),
        deletions_(allocate(shape.rows)),
        cells_(allocate(std::int64_t{shape.rows + lanes_} * (keep_tiles ? shape.columns + 1 : 1))),
        edge_scores_(shape.columns + 1),
        edge_insertions_(shape.columns + 1) {}

  BorderCell start_beside(std::int64_t top_row, int rows, std::int64_t column, BorderCell top,
                          View<const BorderCell> left) override {
    top_row_ = top_row;
    rows_ = rows;
    lane_rows_ = ceil_div(rows, lanes_);
    column_size_ = lane_rows_ * lanes_;
    column_ = column;
    tile_start_ = column;
    corner_ = top.score();
    base_ = corner_ - room_below_;
    fill_profile();

    const bool free = rules_.local || (rules_.free_query_start && column == 0);
    // Padding repeats the last row.
    const auto given = [&](std::int64_t row) { return left[std::min(row - top_row, left.size()) - 1]; };
    const auto score_of = [&](std::int64_t row) {
      const std::int64_t score = left.empty() ? top.insertion() : given(row).score();
      return free ? std::max(score, rules_.tilt(row, column)) : score;
    };
    const auto deletion_of = [&](std::int64_t row) {
      return left.empty() ? top.insertion() - rules_.gap_open : given(row).insertion();
    };
    for (int lane = 0; lane < lanes_; ++lane) {
      for (int r = 0; r < lane_rows_; ++r) {
        cells_[r * lanes_ + lane] = static_cast<Lane>(score_of(row_of(lane, r)) - base_);
        deletions_[r * lanes_ + lane] = static_cast<Lane>(deletion_of(row_of(lane, r)) - base_);
      }
      cells_[column_size_ + lane] = static_cast<Lane>(top.insertion() - base_);
    }
    const std::int64_t bottom = score_of(top_row + rows);
    return BorderCell::of(bottom, std::max(top.insertion(), bottom - rules_.gap_open));
  }

  void advance(View<BorderCell> cells, End* best, std::int64_t at_least) override {
    const int columns = static_cast<int>(cells.size());
    rebase();
    edge_scores_[0] = static_cast<Lane>(corner_ - base_);
    for (int c = 0; c < columns; ++c) {
      edge_scores_[c + 1] = static_cast<Lane>(cells[c].score() - base_);
      edge_insertions_[c + 1] = static_cast<Lane>(cells[c].insertion() - base_);
    }
    corner_ = cells[columns - 1].score();

    const Extras extras = extras_for(columns, best == nullptr ? -no_score : at_least);
    if (extras == Extras::none) {
      compute<Extras::none>(columns, best, at_least);
    } else if (extras == Extras::floor) {
      compute<Extras::floor>(columns, best, at_least);
    } else {
      compute<Extras::search>(columns, best, at_least);
    }
    column_ += columns;
    for (int c = 0; c < columns; ++c) {
      // Padding below the last strip may lift its insertions, which nothing reads.
      const Lane score = edge_scores_[c];
      cells[c] = BorderCell::of(base_ + score, base_ + std::min(score, edge_insertions_[c]));
    }
  }

  std::int64_t score(std::int64_t row, std::int64_t column) const override {
    const Lane* const cells = cells_of(column);
    const auto offset = static_cast<int>(row - top_row_ - 1);
    const int lane = offset / lane_rows_;
    return base_ + std::max(cells[offset % lane_rows_ * lanes_ + lane], cells[column_size_ + lane]);
  }

  void copy_column(View<BorderCell> cells) const override {
    for (int offset = 0; offset < rows_; ++offset) {
      const std::int64_t cell = score(top_row_ + 1 + offset, column_);
      const std::int64_t deletion = base_ + deletions_[offset % lane_rows_ * lanes_ + offset / lane_rows_];
      cells[offset] = BorderCell::of(cell, std::max(deletion, cell - rules_.gap_open));
    }
  }

  Checkpoint save() const override {
    Checkpoint checkpoint{.column = column_, .base = base_, .corner = corner_, .lanes = {}};
    checkpoint.lanes.assign(cells_of(column_), cells_of(column_) + column_size_ + lanes_);
    checkpoint.lanes.insert(checkpoint.lanes.end(), deletions_.get(), deletions_.get() + column_size_);
    return checkpoint;
  }

  void restore(const Checkpoint& checkpoint) override {
    column_ = checkpoint.column;
    tile_start_ = column_;
    base_ = checkpoint.base;
    corner_ = checkpoint.corner;
    const auto deletions = checkpoint.lanes.end() - column_size_;
    std::copy(checkpoint.lanes.begin(), deletions, cells_.get());
    std::copy(deletions, checkpoint.lanes.end(), deletions_.get());
  }

 private:
  static hwy::AlignedFreeUniquePtr<Lane[]> allocate(std::int64_t count) {
    auto memory = hwy::AllocateAligned<Lane>(static_cast<std::size_t>(count));
    if (!memory) {
      throw std::bad_alloc();
    }
    return memory;
  }

  static Vector splat(std::int64_t value) { return hn::Set(Tag(), static_cast<Lane>(value)); }

  std::int64_t row_of(int lane, int r) const { return top_row_ + 1 + std::int64_t{lane} * lane_rows_ + r; }

  /// A column's vectors, followed by its carry.
  Lane* cells_of(std::int64_t column) const {
    return cells_.get() + (keep_tiles_ ? (column - tile_start_) * (column_size_ + lanes_) : 0);
  }

  /// Padding scores 0 tilted, so that it never beats the cell that it came from.
  void fill_profile() {
    const int letters = problem_.target_letters;
    for (int lane = 0; lane < lanes_; ++lane) {
      for (int r = 0; r < lane_rows_; ++r) {
        const std::int64_t row = row_of(lane, r);
        const bool real = row <= top_row_ + rows_;
        const int* const scores =
            problem_.pair_scores.data() + (real ? problem_.query[row - 1] * letters : 0);
        for (int letter = 0; letter < letters; ++letter) {
          profile_[letter * column_size_ + r * lanes_ + lane] =
              static_cast<Lane>(real ? rules_.tilted_pair(scores[letter]) : 0);
        }
      }
    }
  }

  /// Opens a tile: the latest column becomes its first, under a base that suits it.
  void rebase() {
    const Tag tag;
    const Vector change = splat(corner_ - room_below_ - base_);
    base_ = corner_ - room_below_;
    const Lane* const latest = cells_of(column_);
    tile_start_ = column_;
    for (int at = 0; at < column_size_ + lanes_; at += lanes_) {
      hn::Store(hn::Sub(hn::Load(tag, latest + at), change), tag, cells_.get() + at);
    }
    for (int at = 0; at < column_size_; at += lanes_) {
      hn::Store(hn::Sub(hn::Load(tag, deletions_.get() + at), change), tag, deletions_.get() + at);
    }
  }

  /// The score that the tile's ramp stands for: 0 unless that is below the base.
  std::int64_t ramp_score() const {
    return std::max<std::int64_t>(base_ - rules_.tilt(top_row_, column_), 0);
  }

  /// The ramp at the first row of each lane, in the tile's first column.
  Vector ramp() const {
    const Vector lane_offsets = hn::Mul(hn::Iota(Tag(), 0), splat(rules_.tilt(lane_rows_, 0)));
    return hn::Add(lane_offsets, splat(rules_.tilt(top_row_ + 1, column_) - base_ + ramp_score()));
  }

  /// Bounds the tile's scores by its top and left edges.
  Extras extras_for(int columns, std::int64_t at_least) const {
    if (!rules_.local) {
      return Extras::none;
    }
    const Tag tag;
    const Vector carry = hn::Load(tag, cells_.get() + column_size_);
    Vector level = ramp();
    Vector least = splat(std::numeric_limits<Lane>::max());
    Vector most = hn::Zero(tag);
    for (int at = 0; at < column_size_; at += lanes_) {
      const Vector height = hn::Sub(hn::Max(hn::Load(tag, cells_.get() + at), carry), level);
      least = hn::Min(least, height);
      most = hn::Max(most, height);
      level = hn::Add(level, splat(rules_.gap_extend));
    }
    std::int64_t highest = ramp_score() + hn::GetLane(hn::MaxOfLanes(tag, most));
    for (int c = 0; c <= columns; ++c) {
      highest = std::max(highest, base_ + edge_scores_[c] - rules_.tilt(top_row_, column_ + c));
    }
    if (highest + std::int64_t{rules_.best_pair} * columns >= at_least) {
      return Extras::search;
    }
    const std::int64_t lowest = ramp_score() + hn::GetLane(hn::MinOfLanes(tag, least));
    return lowest < rules_.gap_cost(columns) ? Extras::floor : Extras::none;
  }

  /// Replaces the top edge, in entries 1 to `columns`, by the bottom edge, in entries 0 to `columns` - 1.
  template <Extras extras>
  HWY_NOINLINE void compute(int columns, End* best, std::int64_t at_least) {
    const Tag tag;
    const int lanes = static_cast<int>(hn::Lanes(tag));
    const std::ptrdiff_t size = column_size_;
    const std::ptrdiff_t stride = keep_tiles_ ? size + lanes : 0;
    const int bottom_lane = (rows_ - 1) / lane_rows_;
    const int bottom = (rows_ - 1) % lane_rows_ * lanes + bottom_lane;
    const std::uint8_t* const letters = problem_.target.data() + column_;
    const Vector open = splat(rules_.gap_open);
    const Vector extend = splat(rules_.gap_extend);
    Lane* const deletions = deletions_.get();
    Lane* cells = cells_.get();
    Vector carry = hn::Load(tag, cells + size);
    Vector column_ramp = extras == Extras::none ? hn::Zero(tag) : ramp();
    Vector to_beat = extras == Extras::search ? height_below(at_least) : hn::Zero(tag);

    for (int c = 0; c < columns; ++c) {
      const Lane* const scores = profile_.get() + letters[c] * size;
      const Lane* const before = cells;
      cells += stride;
      column_ramp = hn::Add(column_ramp, extend);
      Vector level = column_ramp;
      Vector diagonal = shift_up(tag, hn::Max(hn::Load(tag, before + size - lanes), carry), edge_scores_[c]);
      Vector insertion = hn::Zero(tag);
      Vector highest = hn::Zero(tag);
#pragma GCC unroll 4
      for (std::ptrdiff_t at = 0; at < size; at += lanes) {
        const Vector left = hn::Max(hn::Load(tag, before + at), carry);
        const Vector deletion = hn::Max(hn::Load(tag, deletions + at), hn::Sub(left, open));
        Vector cell = hn::Max(hn::Add(diagonal, hn::Load(tag, scores + at)), deletion);
        if constexpr (extras != Extras::none) {
          cell = hn::Max(cell, level);
          if constexpr (extras == Extras::search) {
            highest = hn::Max(highest, hn::Sub(cell, level));
          }
          level = hn::Add(level, extend);
        }
        hn::Store(deletion, tag, deletions + at);
        hn::Store(hn::Max(cell, insertion), tag, cells + at);
        insertion = hn::Max(insertion, hn::Sub(cell, open));
        diagonal = left;
      }
      carry = hn::Max(max_of_lanes_before(tag, insertion), splat(edge_insertions_[c + 1]));
      hn::Store(carry, tag, cells + size);
      edge_scores_[c] = std::max(cells[bottom], cells[size + bottom_lane]);
      edge_insertions_[c] = last_lane(tag, hn::Max(carry, insertion));

      if constexpr (extras == Extras::search) {
        if (!hn::AllTrue(tag, hn::Eq(hn::Max(highest, to_beat), to_beat))) [[unlikely]] {
          to_beat = hn::MaxOfLanes(tag, highest);
          best->offer(locate(cells, column_ramp, to_beat, highest, column_ + c + 1));
        }
      }
    }
  }

  /// The greatest height over the ramp that is less than a score, which must be positive.
  Vector height_below(std::int64_t score) const {
    return splat(std::clamp<std::int64_t>(score - 1 - ramp_score(), 0, std::numeric_limits<Lane>::max()));
  }

  /// The first cell of a column that has the given height. `highest` holds each lane's greatest.
  End locate(const Lane* cells, Vector column_ramp, Vector height, Vector highest,
             std::int64_t column) const {
    const Tag tag;
    const auto lane = static_cast<int>(hn::FindFirstTrue(tag, hn::Eq(highest, height)));
    auto wanted = static_cast<Lane>(hn::GetLane(column_ramp) + hn::GetLane(height) +
                                    rules_.tilt(std::int64_t{lane} * lane_rows_, 0));
    int r = 0;
    for (; cells[r * lanes_ + lane] != wanted; ++r) {
      wanted = static_cast<Lane>(wanted + rules_.gap_extend);
    }
    return {.score = ramp_score() + hn::GetLane(height), .row = row_of(lane, r), .column = column};
  }

  const Problem& problem_;
  const Rules rules_;
  const int lanes_ = static_cast<int>(hn::Lanes(Tag()));
  const bool keep_tiles_;
  const std::int64_t room_below_;

  hwy::AlignedFreeUniquePtr<Lane[]> profile_;
  hwy::AlignedFreeUniquePtr<Lane[]> deletions_;
  hwy::AlignedFreeUniquePtr<Lane[]> cells_;
  std::vector<Lane> edge_scores_;
  std::vector<Lane> edge_insertions_;

  std::int64_t top_row_ = 0;
  int rows_ = 0;
  int lane_rows_ = 0;
  int column_size_ = 0;
  std::int64_t column_ = 0;      // The latest that was computed.
  std::int64_t tile_start_ = 0;  // The column before the latest tile.
  std::int64_t base_ = 0;
  std::int64_t corner_ = 0;  // The top row's score in `column_`.
};

std::unique_ptr<CpuStrip> make_strip(const Problem& problem, const TileShape& shape, bool keep_tiles) {
  if (shape.wide_lanes) {
    return std::make_unique<StripOf<std::uint32_t>>(problem, shape, keep_tiles);
  }
  return std::make_unique<StripOf<std::uint16_t>>(problem, shape, keep_tiles);
}

}  // namespace
}  // namespace headrace::seq::pairwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::seq::pairwise {
namespace {

HWY_EXPORT(make_strip);

bool fits(const Rules& rules, const TileShape& shape) {
  const std::int64_t range = std::int64_t{1} << (shape.wide_lanes ? 32 : 16);
  return room_below(rules, shape) + room_above(rules, shape) < range;
}

}  // namespace

TileShape fit_tile(const Rules& rules, TileShape wanted, int least_rows) {
  constexpr int least_columns = 128;
  TileShape shape = wanted;
  while (!fits(rules, shape)) {
    if (shape.rows > least_rows && (shape.rows > shape.columns || shape.columns <= least_columns)) {
      shape.rows = std::max(least_rows, round_up(shape.rows / 2, cpu_row_step));
    } else if (shape.columns > least_columns) {
      shape.columns /= 2;
    } else {
      // 512 rows by 128 columns fit 32 bits under every valid scoring.
      wanted.wide_lanes = true;
      shape = wanted;
    }
  }
  return shape;
}

std::unique_ptr<CpuStrip> make_cpu_strip(const Problem& problem, const TileShape& shape, bool keep_tiles) {
  return HWY_DYNAMIC_DISPATCH(make_strip)(problem, shape, keep_tiles);
}

}  // namespace headrace::seq::pairwise
#endif

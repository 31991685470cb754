// The CPU's kernel, with a target in each lane (Rognes's layout). It takes a few columns at a time, which
// stay in registers while it walks down the query. Their scores against each letter are looked up once,
// before the walk.
//
// A cell takes eight operations, of which four or five are maxima:
//   - Sums wrap, and scores are raised by a bias that keeps them clear of zero. Saturating sums have fewer
//   ports.
//   - Column j of a block is raised by j gap extensions more, so that a deletion crosses the block unchanged.
//   - The best score is looked for only in rows that may beat it.
#include "seq/search/scan/cpu_lanes.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/kernel/room.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "seq/search/scan/cpu_lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::seq::scan::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// As many as there are registers for.
constexpr int block_columns = HWY_TARGET <= HWY_AVX3 ? 8 : 4;

/// Rows between two looks at the cancellation.
constexpr std::int64_t rows_between_checks = 1 << 14;

template <class T>
class Lanes final : public CpuLanes {
  using Tag = hn::ScalableTag<T>;
  using Vector = hn::Vec<Tag>;
  static constexpr int width = static_cast<int>(hn::MaxLanes(Tag()));

 public:
  Lanes(CpuExecutor& cpu, const Tables& tables, Cancellation cancellation)
      : cpu_(cpu),
        tables_(tables),
        cancellation_(std::move(cancellation)),
        profile_(cpu, std::int64_t{tables.codes} * block_columns * width),
        scores_(width) {
    for (int row = 0; row < tables.codes; ++row) {
      for (int column = 0; column < tables.codes; ++column) {
        const auto score = static_cast<std::uint32_t>(tables.scores[row][column]);
        for (std::size_t byte = 0; byte < sizeof(T); ++byte) {
          score_bytes_[row][byte][column] = static_cast<std::uint8_t>(score >> (8 * byte));
        }
      }
    }
    for (int column = 0; column <= block_columns; ++column) {
      std::fill_n(zeros_[column], width, static_cast<T>(bias(tables) + extensions(column)));
      std::fill_n(least_to_open_[column], width, static_cast<T>(zeros_[column][0] + tables.scoring.gap_open));
    }
  }

  /// At least 1, so that every deletion is above an alarm of 0.
  static std::int64_t bias(const Tables& tables) {
    return std::max({tables.scoring.gap_open, -tables.worst_pair, 1});
  }

  static std::int64_t highest_score(const Tables& tables) {
    const Scoring& scoring = tables.scoring;
    return std::numeric_limits<T>::max() - bias(tables) - std::max(tables.best_pair, 1) -
           std::int64_t{block_columns} * scoring.gap_extend;
  }

  /// Whether most pairs can be expected not to overflow.
  static bool suits(const Tables& tables) {
    return highest_score(tables) > std::max(10 * tables.best_pair, tables.scoring.gap_open);
  }

  int lanes() const override { return width; }

  std::int64_t highest_score() const override { return highest_score(tables_); }

  void load(std::span<const std::string_view> targets) override {
    columns_ = 0;
    for (const std::string_view target : targets) {
      columns_ = std::max(columns_, round_up(std::ssize(target), block_columns));
    }
    kernel::make_room(cpu_, codes_, columns_ * width);
    std::fill_n(codes_.data(), columns_ * width, T{padding_code});
    // Each byte of a lane holds the code, since bytes are what can be looked up.
    constexpr T in_every_byte = std::numeric_limits<T>::max() / 255;
    const std::uint8_t* const code_of = tables_.code_of.data();
    constexpr std::int64_t cached_columns = 128;
    for (std::int64_t first = 0; first < columns_; first += cached_columns) {
      T* lane = codes_.data();
      for (const std::string_view target : targets) {
        for (std::int64_t column = first; column < std::min(first + cached_columns, std::ssize(target));
             ++column) {
          lane[column * width] =
              static_cast<T>(code_of[static_cast<unsigned char>(target[column])] * in_every_byte);
        }
        ++lane;
      }
    }
  }

  std::span<const std::int64_t> score(std::int32_t query, std::int64_t bar) override {
    const Tag tag;
    const std::int64_t rows = tables_.length(query);
    const Vector zero = zero_in(0);
    kernel::make_room(cpu_, edge_, 2 * rows * width);
    for (std::int64_t row = 0; row < rows; ++row) {
      hn::Store(zero_in(block_columns - 1), tag, edge_.data() + 2 * row * width);
      hn::Store(zero, tag, edge_.data() + (2 * row + 1) * width);
    }

    Vector best =
        hn::Add(zero, hn::Set(tag, static_cast<T>(std::clamp<std::int64_t>(bar, 1, highest_score()) - 1)));
    std::int64_t unchecked_rows = rows_between_checks;
    for (std::int64_t column = 0; column < columns_; column += block_columns) {
      unchecked_rows += rows;
      if (unchecked_rows >= rows_between_checks) {
        cancellation_.throw_if_requested();
        unchecked_rows = 0;
      }
      look_up_scores(codes_.data() + column * width);
      best = walk_down(tables_.letter_codes.data() + tables_.starts[query], rows, best);
    }

    HWY_ALIGN std::array<T, width> lanes;
    hn::Store(hn::Sub(best, zero), tag, lanes.data());
    std::ranges::copy(lanes, scores_.begin());
    return scores_;
  }

 private:
  std::int64_t extensions(int count) const { return std::int64_t{count} * tables_.scoring.gap_extend; }
  static Vector all(std::int64_t value) { return hn::Set(Tag(), static_cast<T>(value)); }
  Vector zero_in(int column) const { return hn::Load(Tag(), zeros_[column]); }

#if HWY_TARGET == HWY_SCALAR
  Vector scores_against(int row, Vector codes) const {
    return hn::Set(Tag(), static_cast<T>(tables_.scores[row][hn::GetLane(codes) & 0xffU]));
  }
#else
  HWY_INLINE Vector scores_against(int row, Vector codes) const {
    const Tag tag;
    const hn::Repartition<std::uint8_t, Tag> bytes;
    const auto indices = hn::BitCast(bytes, codes);
    const auto in_upper_half = hn::TestBit(indices, hn::Set(bytes, 16));
    const auto within_half = hn::And(indices, hn::Set(bytes, 15));
    Vector scores = hn::Zero(tag);
    for (std::size_t byte = 0; byte < sizeof(T); ++byte) {
      const std::uint8_t* const table = score_bytes_[row][byte].data();
      const auto found =
          hn::IfThenElse(in_upper_half, hn::TableLookupBytes(hn::LoadDup128(bytes, table + 16), within_half),
                         hn::TableLookupBytes(hn::LoadDup128(bytes, table), within_half));
      scores = hn::OrAnd(scores, hn::BitCast(tag, found), hn::Set(tag, static_cast<T>(0xffU << (8 * byte))));
    }
    return scores;
  }
#endif

  HWY_INLINE void look_up_scores(const T* codes) {
    const Tag tag;
    T* const profile = profile_.data();
    const int rows = tables_.codes;
    for (int column = 0; column < block_columns; ++column) {
      const Vector letters = hn::Load(tag, codes + column * width);
      // A diagonal step also goes from one column's level to the next's.
      const Vector rise = all(extensions(column == 0 ? 1 - block_columns : 1));
      for (int row = 1; row < rows; ++row) {
        hn::Store(hn::Add(scores_against(row, letters), rise), tag,
                  profile + (row * block_columns + column) * width);
      }
    }
  }

  /// The cell less a gap's opening, or the next column's zero if that is more. Both gaps then keep their next
  /// cells from falling below zero.
  HWY_INLINE Vector opened(Vector cell, Vector gap_open, int column) const {
    const Vector less = hn::Sub(cell, gap_open);
    if constexpr (HWY_TARGET <= HWY_AVX3) {
      // Intel's cores have one port for maxima of 512 bits. A comparison and a masked sum leave it free.
      return hn::IfThenElse(hn::Gt(cell, hn::Load(Tag(), least_to_open_[column + 1])), less,
                            zero_in(column + 1));
    }
    return hn::Max(less, zero_in(column + 1));
  }

  /// `edge_` holds each row's last cell, and the deletion that follows it at the level of a first column.
  HWY_NOINLINE Vector walk_down(const std::uint8_t* query, std::int64_t rows, Vector best) {
    const Tag tag;
    const Vector gap_open = all(tables_.scoring.gap_open);
    const Vector gap_extend = all(extensions(1));
    const Vector block_rise = all(extensions(block_columns));
    const T* const profile = profile_.data();
    T* edge = edge_.data();
    Vector alarm = less_gap_across(best);
    Vector diagonal[block_columns];
    Vector insertion[block_columns];
    for (int column = 0; column < block_columns; ++column) {
      diagonal[column] = zero_in((column + block_columns - 1) % block_columns);
      insertion[column] = zero_in(column);
    }
    for (std::int64_t row = 0; row < rows; ++row, edge += 2 * width) {
      const T* const scores = profile + query[row] * block_columns * width;
      Vector cell = hn::Load(tag, edge);
      Vector deletion = hn::Load(tag, edge + width);
#pragma GCC unroll 8
      for (int column = 0; column < block_columns; ++column) {
        const Vector pair = hn::Add(diagonal[column], hn::Load(tag, scores + column * width));
        diagonal[column] = cell;
        const Vector without_deletion = hn::Max(pair, insertion[column]);
        cell = hn::Max(without_deletion, deletion);
        // An insertion after a deletion scores as one before it, so no gap need wait for the deletion.
        const Vector gap = opened(without_deletion, gap_open, column);
        deletion = hn::Max(deletion, gap);
        insertion[column] = hn::Sub(hn::Max(insertion[column], gap), gap_extend);
      }
      deletion = hn::Sub(deletion, block_rise);
      hn::Store(cell, tag, edge);
      hn::Store(deletion, tag, edge + width);
      // No cell of the row is further above the deletion that leaves it than a gap across the block costs.
      if (HWY_UNLIKELY(!hn::AllFalse(tag, hn::Gt(deletion, alarm)))) {
        Vector highest = cell;
        for (int column = block_columns - 1; column > 0; --column) {
          highest = hn::Max(hn::Sub(highest, gap_extend), diagonal[column]);
        }
        best = hn::Max(best, highest);
        alarm = less_gap_across(best);
      }
    }
    return best;
  }

  HWY_INLINE Vector less_gap_across(Vector scores) const {
    const Vector gap = all(tables_.scoring.gap_open + extensions(block_columns));
    return hn::Sub(hn::Max(scores, gap), gap);
  }

  // For each column of a block, and the one after it. They are read from memory, for want of registers.
  HWY_ALIGN T zeros_[block_columns + 1][width];
  HWY_ALIGN T least_to_open_[block_columns + 1][width];
  CpuExecutor& cpu_;
  const Tables& tables_;
  Cancellation cancellation_;
  /// For each query letter and each byte of a score, a table over the target's letters.
  alignas(
      16) std::array<std::array<std::array<std::uint8_t, most_codes>, sizeof(T)>, most_codes> score_bytes_{};
  std::int64_t columns_ = 0;
  Buffer<T> codes_;    // By column and lane.
  Buffer<T> profile_;  // By query letter, column of the block and lane.
  Buffer<T> edge_;
  std::vector<std::int64_t> scores_;
};

template <class T>
std::unique_ptr<CpuLanes> make_if_suited(CpuExecutor& cpu, const Tables& tables,
                                         const Cancellation& cancellation) {
  return Lanes<T>::suits(tables) ? std::make_unique<Lanes<T>>(cpu, tables, cancellation) : nullptr;
}

std::unique_ptr<CpuLanes> make_lanes(int lane_bytes, CpuExecutor& cpu, const Tables& tables,
                                     const Cancellation& cancellation) {
  if (lane_bytes == 1) {
    return make_if_suited<std::uint8_t>(cpu, tables, cancellation);
  }
  return lane_bytes == 2 ? make_if_suited<std::uint16_t>(cpu, tables, cancellation)
                         : make_if_suited<std::uint32_t>(cpu, tables, cancellation);
}

}  // namespace
}  // namespace headrace::seq::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::seq::scan {
namespace {

HWY_EXPORT(make_lanes);

}  // namespace

std::unique_ptr<CpuLanes> make_cpu_lanes(int lane_bytes, CpuExecutor& cpu, const Tables& tables,
                                         const Cancellation& cancellation) {
  return HWY_DYNAMIC_DISPATCH(make_lanes)(lane_bytes, cpu, tables, cancellation);
}

}  // namespace headrace::seq::scan
#endif

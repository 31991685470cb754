// The CPU's kernel. Each 16-bit lane has a pair of its own, so no lane ever waits for another:
//
//     strip 0   [####]
//     strip 1     [######]
//     strip 2        [####]
//
// A strip of four rows stays in registers while it moves to the right, and hands its last row down through
// memory. Every cell is stored for the walk, which costs one store and no arithmetic.
//
// Letters come into the lanes by gathers of four bytes. So do a matrix's scores: each strip makes each lane a
// table from a target letter to the scores of its four rows.
#include "seq/pairs/cpu_fill.hpp"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "seq/pairs/cpu_fill.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::seq::pairs::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<std::int16_t, most_cpu_lanes>;
using Vector = hn::Vec<Tag>;
constexpr Tag tag;
constexpr int lanes = static_cast<int>(hn::MaxLanes(tag));
constexpr int rows = cpu_strip_rows;

HWY_INLINE Vector all(int value) {
  return Set(tag, static_cast<std::int16_t>(value));
}

struct Four {
  Vector at[4];
};

/// Where each lane's bytes start: first those of the even lanes, then those of the odd ones.
struct Origins {
  HWY_ALIGN std::int32_t offsets[lanes] = {};

  void set(int lane, std::int32_t offset) { offsets[lane % 2 * (lanes / 2) + lane / 2] = offset; }
};

/// For each lane, the four signed bytes from its origin plus its step on. Steps must not be negative.
HWY_INLINE Four gather(const void* bytes, const Origins& origins, Vector steps) {
#if HWY_TARGET == HWY_SCALAR
  const std::int8_t* const first =
      static_cast<const std::int8_t*>(bytes) + origins.offsets[0] + GetLane(steps);
  return {{all(first[0]), all(first[1]), all(first[2]), all(first[3])}};
#else
  const hn::Repartition<std::int32_t, Tag> words;
  const auto* const base = static_cast<const std::int32_t*>(bytes);
  const auto low_half = Set(words, 0xffff);
  const auto even =
      GatherOffset(words, base, Add(Load(words, origins.offsets), And(BitCast(words, steps), low_half)));
  const auto odd = GatherOffset(
      words, base, Add(Load(words, origins.offsets + lanes / 2), hn::ShiftRight<16>(BitCast(words, steps))));
  const Vector first = OddEven(BitCast(tag, hn::ShiftLeft<16>(odd)), BitCast(tag, even));
  const Vector second = OddEven(BitCast(tag, odd), BitCast(tag, hn::ShiftRight<16>(even)));
  return {{hn::ShiftRight<8>(hn::ShiftLeft<8>(first)), hn::ShiftRight<8>(first),
           hn::ShiftRight<8>(hn::ShiftLeft<8>(second)), hn::ShiftRight<8>(second)}};
#endif
}

/// One sequence of each lane's pair.
struct Sequences {
  Origins origins;
  HWY_ALIGN std::int16_t lengths[lanes] = {};

  /// The four codes from `index` on.
  HWY_INLINE Four codes_from(const std::uint8_t* codes, int index, int padding) const {
    const Vector length = Load(tag, lengths);
    Four four = gather(codes, origins, Min(all(index), length));
    for (int step = 0; step < 4; ++step) {
      four.at[step] = IfThenElse(Lt(all(index + step), length), four.at[step], all(padding));
    }
    return four;
  }
};

class UniformScores {
 public:
  HWY_INLINE UniformScores(const Fill& fill, const Four& query)
      : query_(query), match_(all(fill.rules.best_pair)), mismatch_(all(fill.rules.worst_pair)) {}

  HWY_INLINE Four against(Vector target) const {
    Four scores;
    for (int row = 0; row < rows; ++row) {
      scores.at[row] = IfThenElse(Eq(query_.at[row], target), match_, mismatch_);
    }
    return scores;
  }

 private:
  Four query_;
  Vector match_;
  Vector mismatch_;
};

class MatrixScores {
 public:
  HWY_INLINE MatrixScores(const Fill& fill, const Four& query) {
    HWY_ALIGN std::int16_t codes[rows][lanes];
    for (int row = 0; row < rows; ++row) {
      Store(query.at[row], tag, codes[row]);
    }
    const hn::CappedTag<std::uint8_t, PairTable::codes> bytes;
    const auto* const scores = reinterpret_cast<const std::uint8_t*>(fill.scores);
    for (int lane = 0; lane < lanes; ++lane) {
      origins_.set(lane, lane * PairTable::codes * rows);
      for (std::size_t first = 0; first < PairTable::codes; first += Lanes(bytes)) {
        const std::uint8_t* const part = scores + first;
        StoreInterleaved4(LoadU(bytes, part + codes[0][lane] * PairTable::codes),
                          LoadU(bytes, part + codes[1][lane] * PairTable::codes),
                          LoadU(bytes, part + codes[2][lane] * PairTable::codes),
                          LoadU(bytes, part + codes[3][lane] * PairTable::codes), bytes,
                          tables_[lane] + first * rows);
      }
    }
  }

  HWY_INLINE Four against(Vector target) const { return gather(tables_, origins_, hn::ShiftLeft<2>(target)); }

 private:
  Origins origins_;
  HWY_ALIGN std::uint8_t tables_[lanes][PairTable::codes * rows];
};

template <class Scores, bool local>
class Filler {
 public:
  explicit Filler(const Fill& fill)
      : fill_(fill),
        staircase_(fill.layout.staircase),
        target_(fill.vectors),
        scores_above_(target_ + fill.layout.row_length() * lanes),
        insertions_(scores_above_ + fill.layout.row_length() * lanes) {}

  void fill_all() {
    Sequences queries;
    Sequences targets;
    for (int lane = 0; lane < std::ssize(fill_.tasks); ++lane) {
      const Task& task = fill_.tasks[lane];
      queries.origins.set(lane, task.query);
      queries.lengths[lane] = task.rows;
      targets.origins.set(lane, task.target);
      targets.lengths[lane] = task.columns;
    }
    start(targets);
    for (int strip = 0; strip < fill_.layout.strips; ++strip) {
      sweep(strip, Scores(fill_, queries.codes_from(fill_.codes, strip * rows, PairTable::query_padding)));
    }
  }

 private:
  /// Of a cell outside the band. Sums saturate, so nothing falls below it.
  static constexpr int none = local ? 0 : INT16_MIN;

  void start(const Sequences& targets) {
    for (int index = 0; index < staircase_.columns; index += 4) {
      const Four codes = targets.codes_from(fill_.codes, index, PairTable::target_padding);
      for (int step = 0; step < 4; ++step) {
        Store(codes.at[step], tag, target_ + (index + step + 1) * lanes);
      }
    }
    // Beyond the first strip's reach, a column keeps these until the band comes to it.
    for (int column = 1; column <= staircase_.columns; ++column) {
      const int score = column <= staircase_.last_column(0) ? fill_.rules.edge_score(0, column) : none;
      Store(all(score), tag, scores_above_ + column * lanes);
      Store(less(all(score), all(fill_.rules.gap_open + fill_.rules.gap_extend)), tag,
            insertions_ + column * lanes);
    }
    fill_.bests = {};
  }

  /// `deletion` and `insertion` are those that leave a cell, and so enter the next.
  HWY_INLINE void sweep(int strip, const Scores& scores) {
    const Rules& rules = fill_.rules;
    const Vector extend = all(rules.gap_extend);
    const Vector open = all(rules.gap_open + rules.gap_extend);
    const int first = staircase_.first_column(strip);
    const int last = staircase_.last_column(strip);
    Vector left[rows];
    Vector deletion[rows];
    for (int row = 0; row < rows; ++row) {
      left[row] = all(first == 1 ? rules.edge_score(strip * rows + row + 1, 0) : none);
      deletion[row] = less(left[row], open);
    }
    Vector corner =
        first == 1 ? all(rules.edge_score(strip * rows, 0)) : Load(tag, scores_above_ + (first - 1) * lanes);
    Vector best = Zero(tag);
    Vector best_column = Zero(tag);
    Vector this_column = all(first);
    std::int16_t* cells = fill_.vectors + fill_.layout.column_at(strip, first) * lanes;
    const std::int16_t* const target = target_;
    std::int16_t* const scores_above = scores_above_;
    std::int16_t* const insertions = insertions_;
    for (std::ptrdiff_t at = first * lanes; at <= last * lanes; at += lanes, cells += rows * lanes) {
      const Four pairs = scores.against(Load(tag, target + at));
      Vector diagonal = corner;
      Vector insertion = Load(tag, insertions + at);
      corner = Load(tag, scores_above + at);
      for (int row = 0; row < rows; ++row) {
        const Vector cell = Max(Max(SaturatedAdd(diagonal, pairs.at[row]), deletion[row]), insertion);
        const Vector opened = less(cell, open);
        deletion[row] = Max(less(deletion[row], extend), opened);
        insertion = Max(less(insertion, extend), opened);
        diagonal = left[row];
        left[row] = cell;
        Store(cell, tag, cells + row * lanes);
      }
      Store(left[rows - 1], tag, scores_above + at);
      Store(insertion, tag, insertions + at);
      if constexpr (local) {
        const Vector highest = Max(Max(left[0], left[1]), Max(left[2], left[3]));
        best_column = IfThenElse(Gt(highest, best), this_column, best_column);
        best = Max(best, highest);
        this_column = Add(this_column, all(1));
      }
    }
    if constexpr (local) {
      keep_better(strip, best, best_column);
    }
  }

  /// In local mode it stops at 0. A gap then never scores less, and nor does the cell that it enters.
  HWY_INLINE static Vector less(Vector score, Vector cost) {
    if constexpr (local) {
      const hn::RebindToUnsigned<Tag> natural;
      return BitCast(tag, SaturatedSub(BitCast(natural, score), BitCast(natural, cost)));
    }
    return SaturatedSub(score, cost);
  }

  HWY_INLINE void keep_better(int strip, Vector score, Vector column) {
    LocalBests& bests = fill_.bests;
    const Vector old_score = LoadU(tag, bests.score);
    const Vector old_column = LoadU(tag, bests.column);
    const auto better = Or(Gt(score, old_score), And(Eq(score, old_score), Lt(column, old_column)));
    StoreU(Max(score, old_score), tag, bests.score);
    StoreU(IfThenElse(better, column, old_column), tag, bests.column);
    StoreU(IfThenElse(better, all(strip), LoadU(tag, bests.strip)), tag, bests.strip);
  }

  const Fill& fill_;
  const CpuStaircase staircase_;
  std::int16_t* target_;
  std::int16_t* scores_above_;
  std::int16_t* insertions_;
};

template <class Scores>
void fill_with(const Fill& fill) {
  if (fill.rules.local) {
    Filler<Scores, true>(fill).fill_all();
  } else {
    Filler<Scores, false>(fill).fill_all();
  }
}

void fill_any(const Fill& fill) {
  if (fill.rules.uniform) {
    fill_with<UniformScores>(fill);
  } else {
    fill_with<MatrixScores>(fill);
  }
}

int count_lanes() {
  return lanes;
}

}  // namespace
}  // namespace headrace::seq::pairs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::seq::pairs {

HWY_EXPORT(count_lanes);
HWY_EXPORT(fill_any);

int cpu_lanes() {
  return HWY_DYNAMIC_DISPATCH(count_lanes)();
}

void fill_lanes(const Fill& fill) {
  HWY_DYNAMIC_DISPATCH(fill_any)(fill);
}

}  // namespace headrace::seq::pairs
#endif

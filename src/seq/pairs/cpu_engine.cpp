// Tasks on one CPU thread: a vector's worth is filled at once, then each is walked while it is in the cache.
#include <algorithm>
#include <bit>
#include <cstring>

#include "headrace/core/buffer.hpp"
#include "headrace/kernel/room.hpp"
#include "seq/pairs/cpu_fill.hpp"
#include "seq/pairs/walk.hpp"

namespace headrace::seq::pairs {
namespace {

/// Larger fills would wait for memory, and `align` is as fast.
constexpr std::int64_t most_fill_bytes = std::int64_t{32} << 20;

/// One lane of a fill, for the walk.
class LaneMatrix {
 public:
  LaneMatrix(const Fill& fill, int lanes, int lane, std::vector<std::uint32_t>& runs)
      : layout_(fill.layout),
        cells_(fill.vectors + lane),
        lanes_(lanes),
        query_(fill.codes + fill.tasks[lane].query),
        target_(fill.codes + fill.tasks[lane].target),
        runs_(runs) {}

  int score(int row, int column) const {
    const int strip = CpuStaircase::strip_of(row);
    return cells_[(layout_.column_at(strip, column) + row - 1 - strip * cpu_strip_rows) * lanes_];
  }

  int shortfall(int row, int column, int most) const {
    return layout_.staircase.covers(CpuStaircase::strip_of(row), column) ? most - score(row, column)
                                                                         : not_computed;
  }

  int query(int row) const { return query_[row - 1]; }
  int target(int column) const { return target_[column - 1]; }

  int equal_letters(int row, int column) const {
    static_assert(std::endian::native == std::endian::little);
    return std::countl_zero(word_before(query_ + row) ^ word_before(target_ + column)) / 8;
  }

  void add_run(int /*index*/, std::uint32_t run) { runs_.push_back(run); }

 private:
  static std::uint64_t word_before(const std::uint8_t* end) {
    std::uint64_t word = 0;
    std::memcpy(&word, end - sizeof(word), sizeof(word));
    return word;
  }

  const FillLayout& layout_;
  const std::int16_t* cells_;
  int lanes_;
  const std::uint8_t* query_;
  const std::uint8_t* target_;
  std::vector<std::uint32_t>& runs_;
};

End local_end(const LocalBests& bests, int lane, const LaneMatrix& matrix) {
  End end{.score = bests.score[lane],
          .row = bests.strip[lane] * cpu_strip_rows + 1,
          .column = bests.column[lane]};
  if (end.score == 0) {
    return {};
  }
  while (matrix.score(end.row, end.column) != end.score) {
    ++end.row;
  }
  return end;
}

End end_on_far_edges(const Rules& rules, const Task& task, const LaneMatrix& matrix) {
  End best;
  if (task.rows == 0 || task.columns == 0) {
    return best;
  }
  const int first_column = rules.free.target_end ? std::max(task.rows + task.lowest, 1) : task.columns;
  for (int column = first_column; column <= task.columns; ++column) {
    best.offer({.score = matrix.score(task.rows, column), .row = task.rows, .column = column});
  }
  const int first_row = rules.free.query_end ? std::max(task.columns - task.highest, 1) : task.rows;
  for (int row = first_row; row < task.rows; ++row) {
    best.offer({.score = matrix.score(row, task.columns), .row = row, .column = task.columns});
  }
  return best;
}

/// A fill takes as long however few of its lanes are used. Both sides are in nanoseconds, roughly.
bool beats_align(const FillLayout& layout, std::span<const Task> tasks) {
  constexpr std::int64_t too_short_to_matter = 50'000;
  std::int64_t one_by_one = 0;
  for (const Task& task : tasks) {
    one_by_one += 5000 + 60 * (task.rows + task.columns) + task.rows * task.columns / 16;
  }
  return 2 * layout.cells() <= std::max(one_by_one, too_short_to_matter);
}

class CpuEngine final : public Engine {
 public:
  CpuEngine(CpuExecutor& cpu, const EngineSetup& setup)
      : cpu_(cpu),
        setup_(setup),
        lanes_(cpu_lanes()),
        most_vectors_(std::min(cpu.available_memory() / 2, most_fill_bytes) / 2 / lanes_) {
    for (int query = 0; query < PairTable::codes; ++query) {
      std::ranges::transform(setup.table->scores[query], scores_[query],
                             [](int score) { return static_cast<std::int8_t>(score); });
    }
  }

  std::uint8_t* room_for_codes(std::int64_t size) override {
    codes_.resize(std::max(codes_.size(), static_cast<std::size_t>(size)));
    return codes_.data();
  }

  std::span<const Found> run(std::span<const Task> tasks, std::vector<std::uint32_t>& runs) override {
    found_.clear();
    while (!tasks.empty()) {
      setup_.cancellation.throw_if_requested();
      tasks = tasks.subspan(run_first(tasks.first(std::min<std::size_t>(tasks.size(), lanes_)), runs));
    }
    return found_;
  }

 private:
  /// Does all of them, or declines the first and largest. Returns how many are dealt with.
  std::size_t run_first(std::span<const Task> tasks, std::vector<std::uint32_t>& runs) {
    const Hull hull(tasks);
    const FillLayout layout(hull);
    if (!in_range(hull) || layout.vectors() > most_vectors_ || !beats_align(layout, tasks)) {
      found_.emplace_back();
      return 1;
    }
    reserve(layout.vectors());
    LocalBests bests;
    const Rules& rules = setup_.rules;
    const Fill fill{.rules = rules,
                    .scores = scores_[0],
                    .codes = codes_.data(),
                    .tasks = tasks,
                    .layout = layout,
                    .vectors = vectors_.data(),
                    .bests = bests};
    fill_lanes(fill);
    for (int lane = 0; lane < std::ssize(tasks); ++lane) {
      LaneMatrix matrix(fill, lanes_, lane, runs);
      const End end =
          rules.local ? local_end(bests, lane, matrix) : end_on_far_edges(rules, tasks[lane], matrix);
      const auto first_run = static_cast<std::uint32_t>(runs.size());
      found_.push_back(conclude(rules, *setup_.table, tasks[lane], end, matrix));
      found_.back().first_run = first_run;
    }
    return tasks.size();
  }

  bool in_range(const Hull& hull) const {
    const Rules& rules = setup_.rules;
    const bool scores_fit = rules.uniform ? rules.best_pair - rules.worst_pair <= INT16_MAX
                                          : rules.best_pair <= INT8_MAX && rules.worst_pair >= INT8_MIN;
    return scores_fit && rules.score_range(hull.rows + cpu_strip_rows, hull.columns) <= INT16_MAX;
  }

  void reserve(std::int64_t vectors) {
    kernel::make_room(cpu_, vectors_, vectors * lanes_, most_vectors_ * lanes_);
  }

  CpuExecutor& cpu_;
  EngineSetup setup_;
  int lanes_;
  std::int64_t most_vectors_;
  std::int8_t scores_[PairTable::codes][PairTable::codes] = {};
  std::vector<std::uint8_t> codes_;
  Buffer<std::int16_t> vectors_;
  std::vector<Found> found_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(CpuExecutor& cpu, const EngineSetup& setup) {
  return std::make_unique<CpuEngine>(cpu, setup);
}

}  // namespace headrace::seq::pairs

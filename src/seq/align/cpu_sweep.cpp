// A sweep on the CPU: threads take strips in order, and hand rows down through one shared row.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "headrace/core/integers.hpp"
#include "seq/align/cpu_strip.hpp"
#include "seq/align/sweep.hpp"

namespace headrace::seq::pairwise {
namespace {

/// How much of the shared row a strip has filled for the one below.
struct alignas(64) Handover {
  std::int64_t first = 0;
  std::int64_t last_score = 0;       ///< Of the cell before `end`, once closed.
  std::atomic<std::int64_t> end{0};  ///< 0 while there is no cell.
  std::atomic<bool> closed{false};

  /// Waits for a column, and returns the end. That is not past the column only if the row stops short of it.
  std::int64_t wait_for(std::int64_t column) const {
    constexpr int eager_looks = 2000;
    for (int look = 0;; ++look) {
      const bool final = closed.load(std::memory_order_acquire);
      const std::int64_t filled = end.load(std::memory_order_acquire);
      if (filled > column || final) {
        return filled;
      }
      if (look < eager_looks) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
      }
    }
  }
};

class Pipeline {
 public:
  Pipeline(CpuExecutor& cpu, const Problem& problem, const Sweep& sweep, const TileShape& shape,
           const Tuning& tuning)
      : problem_(problem),
        rules_(problem.rules),
        sweep_(sweep),
        region_(sweep.region),
        shape_(shape),
        plan_(plan_strips(sweep, shape.rows, 0, tuning)),
        row_(cpu, region_.rightmost + 1 - sweep.top.first),
        handovers_(plan_.strips + 1),
        at_least_(region_.goal.at_least) {
    result_.saved = plan_.allocate(cpu);
    result_.right.assign(sweep.wants_right() ? sweep.rows() : 0, unknown_cell);
    std::ranges::copy(sweep.top.cells, row_.data());
    Handover& top = handovers_.front();
    top.first = sweep.top.first;
    top.last_score = sweep.top.cells.back().score();
    top.end = sweep.top.end();
    top.closed = true;
  }

  /// How many strips can be under way at once.
  std::int64_t depth() const {
    const std::int64_t width = region_.width(sweep_.top.first, shape_.rows);
    return std::min(plan_.strips, ceil_div(width, 2 * shape_.columns));
  }

  /// A strip waits only for an earlier one, which a running thread has taken: any number of threads can
  /// finish.
  void work() {
    const std::unique_ptr<CpuStrip> strip = make_cpu_strip(problem_, shape_, false);
    End best;
    for (std::int64_t index = next_strip_++; index < plan_.strips; index = next_strip_++) {
      try {
        run_strip(*strip, index, best);
      } catch (...) {
        failed_ = true;
        handovers_[index + 1].closed = true;
        throw;
      }
      handovers_[index + 1].closed = true;
    }
    const std::scoped_lock lock(mutex_);
    result_.end.offer(best);
  }

  SweepResult take_result() {
    result_.cells = cells_;
    return std::move(result_);
  }

 private:
  View<BorderCell> shared_cells(std::int64_t from, std::int64_t to) {
    return row_.view().subview(from - sweep_.top.first, to - from);
  }

  bool is_live(std::int64_t row, std::int64_t column, std::int64_t tilted) const {
    return !region_.prune ||
           region_.goal.ceiling(rules_, row, column, tilted) >= at_least_.load(std::memory_order_relaxed);
  }

  std::optional<std::int64_t> find_start(const Handover& above, std::int64_t top_row) {
    std::int64_t filled = above.wait_for(0);
    if (filled == 0) {
      return std::nullopt;
    }
    if (region_.starts_at_edge(top_row)) {
      return sweep_.top.first;
    }
    const std::int64_t last = region_.last_column(top_row);
    for (std::int64_t column = std::max(above.first, region_.first_column(top_row)); column <= last;
         ++column) {
      if (column >= filled) {
        filled = above.wait_for(column);
        if (column >= filled) {
          break;
        }
      }
      if (is_live(top_row, column, shared_cells(column, column + 1)[0].score())) {
        return column;
      }
    }
    return std::nullopt;
  }

  /// No cell of a column is more than gap_open above one below it, so a few samples bound them all.
  bool has_live_cell(const CpuStrip& strip, std::int64_t top_row, std::int64_t bottom_row,
                     std::int64_t column) const {
    constexpr int spacing = 32;
    for (std::int64_t row = top_row; row < bottom_row; row += spacing) {
      if (is_live(row, column, strip.score(std::min(row + spacing, bottom_row), column) + rules_.gap_open)) {
        return true;
      }
    }
    return false;
  }

  View<const BorderCell> left_of(std::int64_t top_row, int rows, std::int64_t column) const {
    const bool given = sweep_.sides && !sweep_.sides->left.empty() && column == sweep_.top.first;
    return given ? sweep_.sides->left.subview(top_row + 1 - sweep_.top.row, rows) : View<const BorderCell>();
  }

  void run_strip(CpuStrip& strip, std::int64_t index, End& best) {
    const Handover& above = handovers_[index];
    const std::int64_t top_row = plan_.top_of(index);
    const std::int64_t bottom_row = std::min(top_row + shape_.rows, sweep_.bottom_row());
    const std::optional<std::int64_t> first = find_start(above, top_row);
    if (!first || failed_) {
      return;
    }
    const int rows = static_cast<int>(bottom_row - top_row);
    const bool search = sweep_.find_end && rules_.local;
    std::int64_t next = *first + 1;
    BorderCell& corner = shared_cells(*first, next)[0];
    corner = strip.start_beside(top_row, rows, *first, corner, left_of(top_row, rows, *first));
    handovers_[index + 1].first = *first;
    hand_down(index, *first, next, best);

    const std::int64_t limit = region_.last_column(bottom_row) + 1;
    while (next < limit && !failed_) {
      const std::int64_t to = std::min(next + shape_.columns, limit);
      const std::int64_t filled = above.wait_for(to - 1);
      if (filled <= next && !has_live_cell(strip, top_row, bottom_row, next - 1)) {
        break;
      }
      for (std::int64_t column = std::max(next, filled); column < to; ++column) {
        shared_cells(column, to)[0] = cell_beyond(rules_, above.last_score, top_row, column);
      }
      strip.advance(shared_cells(next, to), search ? &best : nullptr, at_least_);
      hand_down(index, next, to, best);
      report(
          static_cast<double>(index) + static_cast<double>(to - *first) / static_cast<double>(limit - *first),
          rows * (to - next), best);
      next = to;
    }
    if (sweep_.wants_right() && next > region_.rightmost) {
      strip.copy_column(view_of(result_.right).subview(top_row - sweep_.top.row, rows));
    }
    if (sweep_.find_end && !rules_.local && region_.goal.any_row && next > region_.goal.column) {
      for (std::int64_t row = top_row + 1; row <= bottom_row; ++row) {
        offer_end(best, row, next - 1, strip.score(row, next - 1));
      }
    }
  }

  /// Publishes the columns [from, to) of a strip's bottom row. The strip below will overwrite them.
  void hand_down(std::int64_t index, std::int64_t from, std::int64_t to, End& best) {
    Handover& handover = handovers_[index + 1];
    const View<BorderCell> cells = shared_cells(from, to);
    if (const std::int64_t saved = plan_.saved_index(index); saved >= 0) {
      SavedRows& rows = result_.saved;
      std::ranges::copy(
          cells, rows.cells.view().subview(saved * rows.stride + from - handover.first, to - from).data());
      rows.extents[saved] = {
          .row = std::min(plan_.top_of(index + 1), sweep_.bottom_row()), .first = handover.first, .end = to};
    }
    const bool at_goal = index + 1 == plan_.strips && sweep_.bottom_row() == region_.goal.row;
    if (sweep_.find_end && !rules_.local && at_goal) {
      for (std::int64_t column = from; column < to; ++column) {
        offer_end(best, region_.goal.row, column, cells[column - from].score());
      }
    }
    handover.last_score = cells[to - from - 1].score();
    handover.end.store(to, std::memory_order_release);
  }

  void offer_end(End& best, std::int64_t row, std::int64_t column, std::int64_t tilted) const {
    if (region_.goal.admits(rules_, row, column)) {
      best.offer({.score = tilted - rules_.tilt(row, column), .row = row, .column = column});
    }
  }

  /// Shares a thread's best score, which raises the bar for all, and its progress.
  void report(double strips_done, std::int64_t cells, const End& best) {
    std::int64_t known = at_least_.load(std::memory_order_relaxed);
    while (best.score > known && !at_least_.compare_exchange_weak(known, best.score)) {
    }
    constexpr std::int64_t cells_between_checkpoints = std::int64_t{1} << 22;
    const std::int64_t before = cells_.fetch_add(cells, std::memory_order_relaxed);
    if (before == 0 || before % cells_between_checkpoints + cells >= cells_between_checkpoints) {
      sweep_.checkpoint(strips_done / static_cast<double>(plan_.strips));
    }
  }

  const Problem& problem_;
  const Rules rules_;
  const Sweep& sweep_;
  const Region region_;
  const TileShape shape_;
  const StripPlan plan_;
  Buffer<BorderCell> row_;
  std::vector<Handover> handovers_;  // Entry i is the row above strip i.
  std::atomic<std::int64_t> at_least_;
  std::atomic<bool> failed_{false};
  alignas(64) std::atomic<std::int64_t> next_strip_{0};
  std::atomic<std::int64_t> cells_{0};
  std::mutex mutex_;
  SweepResult result_;
};

class CpuSweeper final : public Sweeper {
 public:
  CpuSweeper(CpuExecutor& cpu, const Problem& problem, const Tuning& tuning)
      : cpu_(cpu), problem_(problem), tuning_(tuning) {}

  SweepResult run(const Sweep& sweep) override {
    return sweep.blocks.count > 1 ? run_blocks(sweep) : run_pipeline(sweep, cpu_.threads());
  }

  ColumnBlocks cut_columns(std::int64_t columns, std::int64_t span) const override {
    // Where the overlap costs little, blocks also save the memory of a whole row.
    const ColumnBlocks blocks =
        ColumnBlocks::of(columns, span, std::max(16 * span, tuning_.least_block_step));
    const std::int64_t busy_without =
        std::min<std::int64_t>(problem_.rows() / least_efficient_rows, cpu_.threads());
    return blocks.count >= 4 * busy_without ? blocks : ColumnBlocks{};
  }

  std::int64_t least_rows() const override { return cpu_row_step; }

  std::int64_t busy_rows() const override { return std::int64_t{2} * least_efficient_rows * cpu_.threads(); }

  std::int64_t cells_to_save() const override { return pairwise::cells_to_save(cpu_, problem_, 4); }

 private:
  static constexpr int least_efficient_rows = 256;

  SweepResult run_pipeline(const Sweep& sweep, int threads) {
    // Less than this is over before a second thread would have woken.
    constexpr std::int64_t cells_per_thread = std::int64_t{1} << 18;
    const std::int64_t rows = sweep.rows();
    const std::int64_t width = sweep.region.width(sweep.top.first, 0);
    Pipeline pipeline(cpu_, problem_, sweep, choose_shape(sweep, rows, width, threads), tuning_);
    const std::int64_t workers =
        std::clamp<std::int64_t>(std::min(pipeline.depth(), rows * width / cells_per_thread), 1, threads);
    cpu_.parallel_for(workers, 1, [&](std::int64_t, std::int64_t) { pipeline.work(); });
    return pipeline.take_result();
  }

  /// A thread to a block.
  SweepResult run_blocks(const Sweep& sweep) {
    SweepResult total;
    std::atomic<std::int64_t> next_block{0};
    std::mutex mutex;
    const auto checkpoint = [&](double) {
      sweep.checkpoint(
          std::min(static_cast<double>(next_block) / static_cast<double>(sweep.blocks.count), 1.0));
    };
    cpu_.parallel_for(cpu_.threads(), 1, [&](std::int64_t, std::int64_t) {
      Region region = sweep.region;
      for (std::int64_t block = next_block++; block < sweep.blocks.count; block = next_block++) {
        const std::int64_t shift = block * sweep.blocks.step;
        region.rightmost = std::min(sweep.region.rightmost + shift, region.goal.column);
        const Border top = first_row(problem_, sweep.top.first + shift, region.rightmost + 1);
        const SweepResult result =
            run_pipeline({.top = top, .region = region, .find_end = true, .checkpoint = checkpoint}, 1);
        const std::scoped_lock lock(mutex);
        total.end.offer(result.end);
        total.cells += result.cells;
        region.goal.at_least = std::max(region.goal.at_least, total.end.score);
      }
    });
    return total;
  }

  TileShape choose_shape(const Sweep& sweep, std::int64_t rows, std::int64_t width, int threads) const {
    // In a band, a strip's corners are waste, and each strip starts a strip's height after the one above.
    const bool banded = width <= sweep.region.rightmost - sweep.top.first;
    std::int64_t wanted = banded ? width / (4 + 2 * threads) : rows;
    if (threads > 1) {
      // Equal shares of strips let the threads finish together.
      const std::int64_t rounds = ceil_div(rows, std::int64_t{threads} * tuning_.cpu_strip_rows);
      wanted = std::min(wanted, ceil_div(rows, rounds * threads));
    }
    wanted =
        std::min<std::int64_t>(std::max<std::int64_t>(wanted, least_efficient_rows), tuning_.cpu_strip_rows);
    wanted = round_up(std::min(wanted, rows), cpu_row_step);
    if (!sweep.find_end) {
      // Leaves right away if there is room for their borders, and in any case two strips.
      const bool last_level = rows <= std::int64_t{tuning_.leaf_rows} * tuning_.saved_rows &&
                              rows / tuning_.leaf_rows * width <= sweep.saved_cells;
      wanted = std::min(wanted, last_level ? tuning_.leaf_rows : round_up(rows / 2, cpu_row_step));
    }
    return fit_tile(problem_.rules,
                    {.rows = static_cast<int>(wanted),
                     .columns = tuning_.cpu_tile_columns,
                     .wide_lanes = tuning_.wide_lanes},
                    least_efficient_rows);
  }

  CpuExecutor& cpu_;
  const Problem& problem_;
  const Tuning tuning_;
};

}  // namespace

std::unique_ptr<Sweeper> make_sweeper(CpuExecutor& cpu, const Problem& problem, const Tuning& tuning) {
  return std::make_unique<CpuSweeper>(cpu, problem, tuning);
}

}  // namespace headrace::seq::pairwise

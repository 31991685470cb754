#include "seq/align/rank_strip.hpp"

#include <algorithm>
#include <utility>

#include "headrace/core/stopwatch.hpp"
#include "headrace/kernel/message.hpp"
#include "seq/align/seam.hpp"
#include "seq/align/traceback.hpp"

namespace headrace::seq::pairwise {
namespace {

constexpr std::string_view phase = "scoring";

}  // namespace

/// The way down a strip of a pipeline. The best score so far goes to both neighbours, and raises their bars.
class RankStrip::Descent {
 public:
  Descent(RankStrip& strip, const Region& region, const Cut& cut)
      : strip_(strip),
        ranks_(strip.ranks_),
        rank_(ranks_.place().rank),
        last_rank_(rank_ + 1 == ranks_.place().size),
        rules_(strip.problem_.rules),
        cut_(cut),
        region_(region),
        above_(first_row(strip.problem_, cut.left, cut.right + 1)) {
    region_.rightmost = cut.right;
  }

  StripResult run() {
    const std::int64_t rows = region_.goal.row;
    for (std::int64_t top = 0; top < rows; top += cut_.block_rows) {
      const std::int64_t bottom = std::min(top + cut_.block_rows, rows);
      std::vector<BorderCell> left = rank_ == 0 ? first_column(top, bottom) : receive_border();
      hear_from_the_right();
      trim_above();
      if (top > 0 && cut_.keep_every > 0 && top % cut_.keep_every == 0) {
        strip_.kept_.push_back(above_);
      }
      pass_on(sweep_block(top, bottom, std::move(left)), top);
    }
    return result_;
  }

 private:
  bool is_live(std::int64_t row, std::int64_t column, BorderCell cell) const {
    return !region_.prune || region_.goal.ceiling(rules_, row, column, cell.score()) >= region_.goal.at_least;
  }

  /// Of the cells of a column below `top`. It is `top` if none is live.
  std::int64_t last_live_row(const std::vector<BorderCell>& cells, std::int64_t top,
                             std::int64_t column) const {
    std::int64_t row = top + std::ssize(cells);
    while (row > top && !is_live(row, column, cells[row - top - 1])) {
      --row;
    }
    return row;
  }

  void raise_bar(std::int64_t score) { region_.goal.at_least = std::max(region_.goal.at_least, score); }

  std::vector<BorderCell> first_column(std::int64_t top, std::int64_t bottom) const {
    std::vector<BorderCell> cells;
    for (std::int64_t row = top + 1; row <= bottom; ++row) {
      const std::int64_t score = strip_.problem_.edge_score(row, 0) + rules_.tilt(row, 0);
      cells.push_back(BorderCell::of(score, score - rules_.gap_open));
    }
    return cells;
  }

  std::vector<BorderCell> receive_border() {
    std::int64_t bar = 0;
    std::vector<BorderCell> cells;
    kernel::unpack(ranks_.receive(rank_ - 1, border_channel, strip_.context_.options().cancellation), bar,
                   cells);
    raise_bar(bar);
    return cells;
  }

  void hear_from_the_right() {
    while (const std::optional<Message> message = ranks_.try_receive(rank_ + 1, bar_channel())) {
      raise_bar(kernel::MessageReader(*message).take<std::int64_t>());
    }
  }

  /// A bar that is left unread must not reach a later sweep, so each has a channel of its own.
  int bar_channel() const { return border_channel + cut_.sweep; }

  void pass_on(std::vector<BorderCell> right, std::int64_t top) {
    if (!last_rank_) {
      right.resize(last_live_row(right, top, cut_.right) - top);
      ranks_.send(rank_ + 1, border_channel, kernel::pack(region_.goal.at_least, right));
    }
    if (rank_ > 0) {
      ranks_.send(rank_ - 1, bar_channel(), kernel::pack(region_.goal.at_least));
    }
  }

  void trim_above() {
    if (!above_) {
      return;
    }
    const auto live = [this](std::int64_t column) {
      return is_live(above_->row, column, above_->cells[column - above_->first]);
    };
    std::int64_t first = above_->first;
    std::int64_t end = above_->end();
    while (first < end && !live(first)) {
      ++first;
    }
    while (first < end && !live(end - 1)) {
      --end;
    }
    if (first == end) {
      above_.reset();
    } else if (end - first < std::ssize(above_->cells)) {
      above_ = above_->part(first, end);
    }
  }

  /// Replaces the row above by the block's bottom row, and returns its right border.
  std::vector<BorderCell> sweep_block(std::int64_t top, std::int64_t bottom, std::vector<BorderCell> left) {
    Region region = region_;
    region.last_start_row = last_live_row(left, top, cut_.left);
    Corner corner;
    if (region.last_start_row > top) {
      left.resize(bottom - top, unknown_cell);
      corner = fit_corner(rules_, top, cut_.left, std::exchange(above_, {}), std::move(left));
      // Each strip down to the last live row starts at the left border, though the band may miss it there.
      region.lowest_diagonal = std::min(region.lowest_diagonal, cut_.left - region.last_start_row);
      region.highest_diagonal = std::max(region.highest_diagonal, cut_.left - top);
    } else if (above_) {
      corner.top = *std::exchange(above_, {});
    } else {
      return {};
    }
    const auto checkpoint = [&](double done) {
      strip_.context_.checkpoint(phase,
                                 (static_cast<double>(top) + done * static_cast<double>(bottom - top)) /
                                     static_cast<double>(region.goal.row));
    };
    SweepResult block = strip_.sweeper_.run(
        {.top = corner.top,
         .region = region,
         .find_end = true,
         .sides = Sides{.bottom_row = bottom, .left = view_of(corner.left), .wants_right = !last_rank_},
         .checkpoint = checkpoint});
    result_.end.offer(block.end);
    result_.cells += block.cells;
    raise_bar(block.end.score);
    if (!block.saved.extents.empty()) {
      const SavedRows::Extent& extent = block.saved.extents.front();
      if (extent.first < std::min(extent.end, cut_.right + 1)) {
        above_ = block.saved.part(0, extent.first, std::min(extent.end, cut_.right + 1));
      }
    }
    return std::move(block.right);
  }

  RankStrip& strip_;
  Communicator& ranks_;
  const int rank_;
  const bool last_rank_;
  const Rules rules_;
  const Cut cut_;
  Region region_;
  std::optional<Border> above_;
  StripResult result_;
};

RankStrip::RankStrip(Context& context, const Problem& problem, Sweeper& sweeper)
    : context_(context), ranks_(*context.options().ranks), problem_(problem), sweeper_(sweeper) {}

Ability RankStrip::measure(const SharedSweep& sweep, double seconds) {
  constexpr int kept_cells_per_letter = 8;
  return {.speed = measure_speed(sweep, seconds),
          .busy_rows = sweeper_.busy_rows(),
          .row_step = sweeper_.least_rows(),
          .cells_to_keep = cells_to_save(context_.cpu(), problem_, kept_cells_per_letter)};
}

/// Samples grow until one is long enough to tell how long a whole strip would take, and that is repeated.
double RankStrip::measure_speed(const SharedSweep& sweep, double wanted_seconds) {
  constexpr std::int64_t first_columns = 1024;
  constexpr std::int64_t growth = 4;
  const std::int64_t rows =
      sweep.overlap > 0 ? problem_.rows() : std::min(problem_.rows(), sweeper_.busy_rows());
  const std::int64_t strip_columns = problem_.columns() / ranks_.place().size;
  // A sixteenth of this rank's work.
  const std::int64_t affordable_columns = strip_columns / 16 * (problem_.rows() / rows);
  const std::int64_t most_columns = std::min(strip_columns, affordable_columns);

  // The first sample also wakes the threads, or loads the kernel.
  std::int64_t columns = std::clamp<std::int64_t>(most_columns / growth, 1, first_columns);
  time_sample(sweep, rows, columns);
  double seconds = time_sample(sweep, rows, columns);
  // Filling a device's own pipeline takes a time that does not grow with the columns.
  double growing_share = 1;
  while (seconds < wanted_seconds && growth * columns <= most_columns) {
    columns *= growth;
    const double shorter = std::exchange(seconds, time_sample(sweep, rows, columns));
    growing_share = std::clamp((1 - shorter / seconds) * growth / (growth - 1), 0.1, 1.0);
  }
  std::int64_t samples = 1;
  for (; seconds < wanted_seconds && (samples + 1) * columns <= affordable_columns; ++samples) {
    seconds += time_sample(sweep, rows, columns);
  }
  const double times_wider = static_cast<double>(strip_columns) / static_cast<double>(columns);
  const double strip_seconds =
      seconds / static_cast<double>(samples) * (1 + growing_share * (times_wider - 1));
  return static_cast<double>(rows) * static_cast<double>(strip_columns) / strip_seconds;
}

double RankStrip::time_sample(const SharedSweep& sweep, std::int64_t rows, std::int64_t columns) {
  const Stopwatch stopwatch;
  if (sweep.overlap > 0) {
    run_overlapping(sweep, 0, columns);
    return stopwatch.seconds();
  }
  const Border top = first_row(problem_, 0, columns + 1);
  Region region = region_below(problem_, top, sweep.region.goal, false);
  region.rightmost = columns;
  sweeper_.run({.top = top,
                .region = region,
                .find_end = true,
                .sides = Sides{.bottom_row = rows},
                .checkpoint = [this](double) { context_.checkpoint(phase, 0); }});
  return stopwatch.seconds();
}

StripResult RankStrip::run(const SharedSweep& sweep, const Cut& cut) {
  kept_.clear();
  return sweep.overlap > 0 ? run_overlapping(sweep, cut.left, cut.right)
                           : Descent(*this, sweep.region, cut).run();
}

StripResult RankStrip::run_overlapping(const SharedSweep& sweep, std::int64_t left, std::int64_t right) {
  const std::int64_t last = std::min(right + sweep.overlap, problem_.columns());
  const ColumnBlocks blocks = sweeper_.cut_columns(last - left, sweep.overlap);
  const bool whole = blocks.count == 1;
  const Border top = first_row(problem_, left, (whole ? last : left) + 1);
  Region region = region_below(problem_, top, sweep.region.goal, sweep.region.prune);
  region.rightmost = whole ? last : left + blocks.step + sweep.overlap;
  const SweepResult result = sweeper_.run(
      {.top = top, .region = region, .find_end = true, .blocks = blocks, .checkpoint = [this](double done) {
         context_.checkpoint(phase, done);
       }});
  return {.end = result.end, .cells = result.cells};
}

std::optional<Border> RankStrip::useful_part(std::size_t index, const Goal& goal) const {
  const std::optional<Border>& row = kept_[index];
  if (!row || row->first > goal.column) {
    return std::nullopt;
  }
  return pairwise::useful_part(problem_.rules, *row, goal);
}

}  // namespace headrace::seq::pairwise

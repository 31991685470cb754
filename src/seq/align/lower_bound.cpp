#include "seq/align/lower_bound.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "seq/align/chain.hpp"
#include "seq/align/cpu_strip.hpp"

namespace headrace::seq::pairwise {
namespace {

/// The best score between two cells that lie close together.
class Bridge {
 public:
  explicit Bridge(const Problem& problem)
      : problem_(problem),
        shape_(fit_tile(problem.rules, {.rows = 2048, .columns = 256}, 256)),
        strip_(make_cpu_strip(problem, shape_, false)),
        edge_(shape_.columns) {}

  /// Whether a rectangle fits one strip, and is a small part of the matrix each way.
  bool is_cheap(std::int64_t rows, std::int64_t columns) const {
    return rows > 0 && rows <= std::min<std::int64_t>(shape_.rows, problem_.rows() / 8) &&
           columns <= std::min(std::int64_t{4} * shape_.rows, problem_.columns() / 8);
  }

  std::int64_t score(std::int64_t row, std::int64_t column, std::int64_t to_row, std::int64_t to_column) {
    const Rules& rules = problem_.rules;
    // From this high up no floor is in reach, and the matrix's free edges are lower.
    const std::int64_t start =
        rules.tilt(to_row, to_column) + 2 * rules.gap_cost(shape_.columns + shape_.rows);
    strip_->start(row, static_cast<int>(to_row - row), column, BorderCell::of(start, start - rules.gap_open));
    for (std::int64_t done = column; done < to_column; done += shape_.columns) {
      const View<BorderCell> edge(edge_.data(), std::min<std::int64_t>(shape_.columns, to_column - done));
      std::ranges::fill(edge, cell_beyond(rules, start, row, column));
      strip_->advance(edge, nullptr, 0);
    }
    return strip_->score(to_row, to_column) - start - rules.tilt(to_row - row, to_column - column);
  }

 private:
  const Problem& problem_;
  TileShape shape_;
  std::unique_ptr<CpuStrip> strip_;
  std::vector<BorderCell> edge_;
};

struct Tally {
  std::int64_t floor = 0;
  std::int64_t total = 0;
  std::int64_t best = 0;

  void add(std::int64_t score) {
    total = std::max(total + score, floor);
    best = std::max(best, total);
  }
};

/// Scores a path from the matrix's first corner to its last. In local mode it keeps the path's best stretch.
class PathScorer {
 public:
  explicit PathScorer(const Problem& problem)
      : problem_(problem), bridge_(problem), tally_{.floor = problem.rules.local ? 0 : no_score} {}

  /// Goes to a cell by pairs and at most one gap. Where that loses much, it finds the best way.
  void go_to(std::int64_t row, std::int64_t column) {
    const Rules& rules = problem_.rules;
    const std::int64_t from_row = row_;
    const std::int64_t from_column = column_;
    const std::int64_t before = tally_.total;
    go_simply_to(row, column);
    const Goal goal{.row = row, .column = column};
    const std::int64_t loss = goal.ceiling(rules, from_row, from_column, rules.tilt(from_row, from_column)) -
                              (tally_.total - before);
    constexpr std::int64_t tolerated_edits = 8;
    if (loss > tolerated_edits * (rules.steepest() + rules.gap_open) &&
        bridge_.is_cheap(row - from_row, column - from_column)) {
      tally_.add(std::max<std::int64_t>(
          before + bridge_.score(from_row, from_column, row, column) - tally_.total, 0));
    }
  }

  std::int64_t score() const { return problem_.rules.local ? tally_.best : tally_.total; }

 private:
  void go_simply_to(std::int64_t row, std::int64_t column) {
    const FreeEnds& free = problem_.free_ends;
    const std::int64_t rows = row - row_;
    const std::int64_t columns = column - column_;
    const std::int64_t pairs = std::min(rows, columns);
    const bool free_first =
        row_ == 0 && column_ == 0 && (rows > columns ? free.query_start : free.target_start);
    const bool free_last = row == problem_.rows() && column == problem_.columns() &&
                           (rows > columns ? free.query_end : free.target_end);
    std::int64_t before_gap = free_first ? 0 : pairs;
    if (!free_first && !free_last) {
      before_gap = rows == columns ? pairs : best_split(row - pairs, column - pairs, pairs);
    }
    take_pairs(before_gap);
    tally_.add(free_first || free_last ? 0 : -problem_.rules.gap_cost(std::abs(rows - columns)));
    row_ += rows - pairs;
    column_ += columns - pairs;
    take_pairs(pairs - before_gap);
  }

  /// How many of `pairs` pairs to take on this diagonal, if the rest lie on that of another cell.
  std::int64_t best_split(std::int64_t other_row, std::int64_t other_column, std::int64_t pairs) const {
    std::int64_t split = 0;
    std::int64_t best_gain = 0;
    std::int64_t gain = 0;
    for (std::int64_t step = 1; step <= pairs; ++step) {
      gain += problem_.pair_score(row_ + step, column_ + step) -
              problem_.pair_score(other_row + step, other_column + step);
      if (gain > best_gain) {
        best_gain = gain;
        split = step;
      }
    }
    return split;
  }

  void take_pairs(std::int64_t count) {
    Tally tally = tally_;
    for (std::int64_t step = 1; step <= count; ++step) {
      tally.add(problem_.pair_score(row_ + step, column_ + step));
    }
    tally_ = tally;
    row_ += count;
    column_ += count;
  }

  const Problem& problem_;
  Bridge bridge_;
  std::int64_t row_ = 0;
  std::int64_t column_ = 0;
  Tally tally_;
};

}  // namespace

std::int64_t score_lower_bound(const Problem& problem, const Cancellation& cancellation) {
  PathScorer path(problem);
  for (const Anchor& anchor : chain_matches(problem, cancellation)) {
    cancellation.throw_if_requested();
    path.go_to(anchor.row, anchor.column);
    path.go_to(anchor.end_row(), anchor.end_column());
  }
  path.go_to(problem.rows(), problem.columns());
  return path.score();
}

}  // namespace headrace::seq::pairwise

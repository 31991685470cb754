// The driver: bound the score, sweep the matrix for the best end, and trace the path back from it.
#include "headrace/seq/align.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "headrace/core/bytes.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "seq/align/lower_bound.hpp"
#include "seq/align/problem.hpp"
#include "seq/align/split.hpp"
#include "seq/align/sweep.hpp"
#include "seq/align/traceback.hpp"
#include "seq/align/tuning.hpp"

namespace headrace::seq {
namespace pairwise {
namespace {

/// The best end in row 0 or column 0, where sweeps do not look. Scores never rise along those.
End best_on_edges(const Problem& problem) {
  const Goal goal = problem.goal();
  End best;
  for (const auto& [row, column] :
       {std::pair<std::int64_t, std::int64_t>{0, 0}, {goal.row, 0}, {0, goal.column}}) {
    if (goal.admits(problem.rules, row, column)) {
      best.offer({.score = problem.edge_score(row, column), .row = row, .column = column});
    }
  }
  return best;
}

/// What an alignment would score if every pair were the best.
std::int64_t score_upper_bound(const Problem& problem) {
  const FreeEnds& free = problem.free_ends;
  Goal goal = problem.goal();
  goal.any_row = free.query_start || free.query_end;
  goal.any_column = free.target_start || free.target_end;
  return goal.ceiling(problem.rules, 0, 0, 0);
}

/// One strand's alignment, from the search for its end to its path.
class Search {
 public:
  Search(Context& context, Executor& executor, SplitJob& job, Problem problem, const Tuning& tuning)
      : context_(context),
        job_(job),
        tuning_(tuning),
        first_band_(executor.on_gpu() ? tuning.gpu_first_band : tuning.cpu_first_band),
        problem_(std::move(problem)),
        sweeper_(kernel::dispatch(executor,
                                  [&](auto& device) { return make_sweeper(device, problem_, tuning); })) {}

  /// The score of some alignment. Even without pruning it tells which tiles cannot hold a local one's end.
  std::int64_t sure_score(const AlignOptions& options) const {
    const std::int64_t on_edges = best_on_edges(problem_).score;
    return is_large() && (options.prune || problem_.rules.local)
               ? std::max(on_edges, score_lower_bound(problem_, context_.options().cancellation))
               : on_edges;
  }

  /// Finds the best end if it scores `at_least` that much, and else a worse one or none.
  void find_end(std::int64_t at_least, const AlignOptions& options) {
    if (problem_.rows() > 0 && problem_.columns() > 0) {
      for (const std::int64_t bar : bars(at_least, prunes(options))) {
        sweep(bar, options);
        if (result_.end.score >= bar) {
          break;
        }
      }
    }
    result_.end.offer(best_on_edges(problem_));
  }

  const End& end() const { return result_.end; }
  std::int64_t cells() const { return cells_; }

  Path trace() {
    return trace_back(context_, problem_, tuning_, *sweeper_, result_,
                      swept_together_ ? split_->kept_rows() : DistantRows{});
  }

 private:
  bool prunes(const AlignOptions& options) const { return options.prune && is_large(); }

  bool is_large() const {
    const double cells = static_cast<double>(problem_.rows()) * static_cast<double>(problem_.columns());
    return cells > 0 && cells >= static_cast<double>(tuning_.prune_from_cells);
  }

  /// The scores to ask for in turn. A high bar makes a narrow band, and a sweep that reaches its bar has
  /// proved the band wide enough. Guesses go on while all of them cost little beside the sweep that cannot
  /// fail.
  std::vector<std::int64_t> bars(std::int64_t at_least, bool prune) const {
    if (problem_.rules.local) {
      return {std::max<std::int64_t>(at_least, 1)};
    }
    std::vector<std::int64_t> bars;
    const std::int64_t ceiling = score_upper_bound(problem_);
    for (std::int64_t slack = first_band_ * std::max(problem_.rules.steepest(), 1) / 2 + 1;
         prune && 8 * slack <= ceiling - at_least; slack *= 4) {
      bars.push_back(ceiling - slack);
    }
    bars.push_back(at_least);
    return bars;
  }

  /// Every strip runs at least as far as the top row, so that must not go on past its last live cell.
  std::int64_t top_length(const Goal& goal, bool prune) const {
    const Rules& rules = problem_.rules;
    std::int64_t last = first_row_length(problem_) - 1;
    while (prune && last > 0 && goal.ceiling(rules, 0, last, rules.tilt(0, last)) < goal.at_least) {
      --last;
    }
    return last + 1;
  }

  void sweep(std::int64_t bar, const AlignOptions& options) {
    Goal goal = problem_.goal();
    goal.at_least = bar;
    const std::optional<std::int64_t> span = widest_alignment(problem_, goal);
    // Rows saved by a failed attempt go first.
    result_ = {};
    swept_together_ = context_.options().ranks != nullptr && sweep_together(goal, span, options);
    if (!swept_together_) {
      sweep_alone(goal, span, options);
    }
    cells_ += result_.cells;
  }

  /// False if that would not pay.
  bool sweep_together(const Goal& goal, std::optional<std::int64_t> span, const AlignOptions& options) {
    const Border top = first_row(problem_, 0, top_length(goal, prunes(options)));
    const Region region = region_below(problem_, top, goal, prunes(options));
    if (!worth_sharing(context_, region, tuning_)) {
      return false;
    }
    if (!split_) {
      split_.emplace(context_, job_, problem_, *sweeper_, tuning_);
    }
    const StripResult all = split_->sweep(region, span, !options.score_only);
    result_.end = all.end;
    result_.cells = all.cells;
    return true;
  }

  void sweep_alone(const Goal& goal, std::optional<std::int64_t> span, const AlignOptions& options) {
    const ColumnBlocks blocks =
        span && *span < goal.column ? sweeper_->cut_columns(goal.column, *span) : ColumnBlocks{};
    const bool whole = blocks.count == 1;
    const Border top = first_row(problem_, 0, whole ? top_length(goal, prunes(options)) : 1);
    Region region = region_below(problem_, top, goal, prunes(options));
    region.rightmost = whole ? goal.column : blocks.step + *span;
    result_ = sweeper_->run({.top = top,
                             .region = region,
                             .find_end = true,
                             .saved_cells = whole && !options.score_only ? sweeper_->cells_to_save() : 0,
                             .blocks = blocks,
                             .checkpoint = [this](double done) { context_.checkpoint("scoring", done); }});
  }

  Context& context_;
  SplitJob& job_;
  const Tuning& tuning_;
  std::int64_t first_band_;
  Problem problem_;
  std::unique_ptr<Sweeper> sweeper_;
  std::optional<SplitMatrix> split_;
  bool swept_together_ = false;
  SweepResult result_;
  std::int64_t cells_ = 0;
};

/// At worst each level of the traceback saves one whole row, and halves the rows. A sweep takes no more than
/// a third of what is left.
std::int64_t ample_memory(std::int64_t rows, std::int64_t columns, const AlignOptions& options) {
  const auto levels = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(rows / Tuning{}.leaf_rows)));
  const std::int64_t kept_rows = 2 + (options.score_only ? 0 : 3 * levels);
  const std::int64_t row_bytes = (columns + 1024) * std::int64_t{sizeof(BorderCell)};
  // A GPU also holds the letters, and the state of paused strips.
  const std::int64_t other_bytes = 16 * rows + 2 * columns;
  return (options.strand == Strand::both ? 2 : 1) * (kept_rows * row_bytes + other_bytes);
}

Alignment align_strands(Context& context, std::string_view query, std::string_view target,
                        const AlignOptions& options, const Tuning& tuning) {
  const Scoring scoring =
      options.scoring ? *options.scoring : Scoring::default_for(detect_alphabet(query, target));
  const bool both = options.strand == Strand::both;
  if (both && scoring.matrix.alphabet() == Alphabet::protein) {
    throw InputError("proteins have no reverse strand");
  }
  Problem problem = make_problem(query, target, scoring, options);
  SplitJob job{.cost = alignment_cost(problem.rows(), problem.columns(), options)};
  Executor& executor = context.choose(job.cost);
  Search forward(context, executor, job, std::move(problem), tuning);
  std::optional<Search> reverse;
  std::int64_t at_least = forward.sure_score(options);
  if (both) {
    // Whichever strand fits well prunes the other.
    reverse.emplace(context, executor, job, make_problem(reverse_complement(query), target, scoring, options),
                    tuning);
    at_least = std::max(at_least, reverse->sure_score(options));
  }
  forward.find_end(at_least, options);
  if (reverse) {
    reverse->find_end(std::max(at_least, forward.end().score + 1), options);
  }

  Alignment alignment;
  alignment.reverse = reverse && reverse->end().score > forward.end().score;
  Search& winner = reverse && alignment.reverse ? *reverse : forward;
  const End end = winner.end();
  Path path = options.score_only ? Path{} : winner.trace();
  const std::int64_t rows = std::ssize(query);
  alignment.score = static_cast<double>(end.score) / scoring.scale;
  alignment.query_begin = alignment.reverse ? rows - end.row : path.first_row;
  alignment.query_end = alignment.reverse ? rows - path.first_row : end.row;
  alignment.target_begin = path.first_column;
  alignment.target_end = end.column;
  alignment.has_path = !options.score_only;
  alignment.cigar = std::move(path.cigar);
  alignment.device = executor.device();
  alignment.cells = forward.cells() + (reverse ? reverse->cells() : 0);
  return alignment;
}

}  // namespace

Alignment align(Context& context, std::string_view query, std::string_view target,
                const AlignOptions& options, const Tuning& tuning) {
  try {
    return align_strands(context, query, target, options, tuning);
  } catch (const MemoryError& error) {
    throw MemoryError(std::string(error.what()) + "; " +
                      format_bytes(ample_memory(std::ssize(query), std::ssize(target), options)) +
                      " is enough for the whole alignment");
  }
}

}  // namespace pairwise

Cost alignment_cost(std::int64_t query_length, std::int64_t target_length, const AlignOptions& options) {
  constexpr double cpu_cells_per_second = 12e9;
  constexpr double cpu_seconds_per_column = 20e-9;
  constexpr double gpu_cells_per_second = 5e12;
  constexpr double gpu_seconds_per_column = 50e-9;
  constexpr double gpu_seconds_per_pair = 200e-6;
  const auto rows = static_cast<double>(query_length);
  const auto columns = static_cast<double>(target_length);
  const double strands = options.strand == Strand::both ? 2 : 1;
  const double cells = rows * columns * (options.prune ? 0.5 : 1);
  // However narrow the band, the GPU's pipeline crosses the matrix, or a block of it, a column at a time.
  const bool in_blocks = options.mode == Mode::local || options.mode == Mode::semiglobal;
  const double in_turn = rows / 2 + (in_blocks ? std::min(columns, 10 * rows + 20000) : columns);
  return {.cpu_thread_seconds = strands * (cells / cpu_cells_per_second + columns * cpu_seconds_per_column),
          .gpu_seconds = strands * (gpu_seconds_per_pair + std::max(cells / gpu_cells_per_second,
                                                                    in_turn * gpu_seconds_per_column))};
}

Alignment align(Context& context, std::string_view query, std::string_view target,
                const AlignOptions& options) {
  return pairwise::align(context, query, target, options, {});
}

}  // namespace headrace::seq

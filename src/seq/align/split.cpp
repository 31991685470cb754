#include "seq/align/split.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "headrace/core/integers.hpp"
#include "headrace/kernel/message.hpp"
#include "seq/align/orders.hpp"
#include "seq/align/seam.hpp"
#include "seq/joint_jobs.hpp"

namespace headrace::seq::pairwise {
namespace {

/// Low blocks let the last rank start soon, and tall ones waste less of a device between blocks. The sum of
/// the two losses is least at about this height. A GPU is best filled by a power of two.
std::int64_t best_block_rows(std::int64_t rows, std::int64_t busy_rows, int ranks) {
  constexpr double loss_between_lowest_blocks = 0.15;
  const double multiple = std::sqrt(loss_between_lowest_blocks * static_cast<double>(rows) /
                                    static_cast<double>(busy_rows * (ranks - 1)));
  return busy_rows << std::max(std::lround(std::log2(multiple)), 0L);
}

double total_speed(const std::vector<Ability>& abilities) {
  double total = 0;
  for (const Ability& ability : abilities) {
    total += ability.speed;
  }
  return total;
}

}  // namespace

std::vector<Cut> cut_by_speed(std::int64_t columns, const std::vector<Ability>& abilities) {
  const double all_speeds = total_speed(abilities);
  const auto spare_columns = static_cast<double>(columns - std::ssize(abilities));
  std::vector<Cut> cuts;
  double speeds_so_far = 0;
  for (const Ability& ability : abilities) {
    speeds_so_far += ability.speed;
    cuts.push_back(
        {.left = cuts.empty() ? 0 : cuts.back().right,
         .right = std::ssize(cuts) + 1 + std::llround(speeds_so_far / all_speeds * spare_columns)});
  }
  return cuts;
}

bool worth_sharing(const Context& context, const Region& region, const Tuning& tuning) {
  const Communicator* const ranks = context.options().ranks;
  if (ranks == nullptr || !ranks->leads() || ranks->place().size == 1 ||
      region.goal.column < ranks->place().size) {
    return false;
  }
  const auto width = static_cast<double>(region.width(0, 0));
  // A band that is narrower than a strip would have the ranks work one after another.
  const bool wide = width * ranks->place().size >= static_cast<double>(region.goal.column);
  constexpr double least_cells = 0x1p32;
  return tuning.split_block_rows > 0 || (wide && width * static_cast<double>(region.goal.row) >= least_cells);
}

SplitMatrix::SplitMatrix(Context& context, SplitJob& job, const Problem& problem, Sweeper& sweeper,
                         const Tuning& tuning)
    : context_(context),
      ranks_(*context.options().ranks),
      job_(job),
      problem_(problem),
      tuning_(tuning),
      number_(job.matrices++),
      own_(context, problem, sweeper) {
  if (!job.job) {
    job.job.emplace(ranks_, kernel::pack(JobKind::align, job.cost, tuning));
  }
  tell_others(for_sweeps(
      problem, [this](const auto&... parts) { return kernel::pack(Order::load, number_, parts...); }));
}

StripResult SplitMatrix::sweep(const Region& region, std::optional<std::int64_t> span, bool for_path) {
  constexpr std::int64_t least_spans_in_strip = 4;
  const bool apart = span && *span <= problem_.columns() / ranks_.place().size / least_spans_in_strip;
  const SharedSweep sweep{.region = region, .overlap = apart ? *span : 0};
  const std::vector<Cut> cuts = cut(sweep, measure(sweep), for_path);
  keep_every_ = cuts.front().keep_every;
  for (int rank = 1; rank < std::ssize(cuts); ++rank) {
    ranks_.send(rank, order_channel, kernel::pack(Order::sweep, number_, sweep, cuts[rank]));
  }
  StripResult total;
  for (const StripResult& strip : gather(own_.run(sweep, cuts.front()))) {
    total.end.offer(strip.end);
    total.cells += strip.cells;
  }
  return total;
}

/// The whole sweep waits for a rank that was overrated, so a long one is worth a closer look.
std::vector<Ability> SplitMatrix::measure(const SharedSweep& sweep) {
  constexpr double glance_seconds = 0.02;
  constexpr double most_seconds = 1;
  constexpr double share_of_the_sweep = 0.005;
  const auto measure_for = [&](double seconds) {
    tell_others(kernel::pack(Order::measure, number_, sweep, seconds));
    return gather(own_.measure(sweep, seconds));
  };
  const std::vector<Ability> abilities = measure_for(glance_seconds);
  const double cells = static_cast<double>(problem_.rows()) * static_cast<double>(problem_.columns());
  const double seconds = std::min(share_of_the_sweep * cells / total_speed(abilities), most_seconds);
  return seconds > 2 * glance_seconds ? measure_for(seconds) : abilities;
}

std::vector<Cut> SplitMatrix::cut(const SharedSweep& sweep, const std::vector<Ability>& abilities,
                                  bool for_path) {
  const auto of_all = [&](auto Ability::* figure) { return abilities | std::views::transform(figure); };
  std::vector<Cut> cuts = cut_by_speed(problem_.columns(), abilities);
  const std::int64_t widest =
      std::ranges::max(cuts | std::views::transform([](const Cut& cut) { return cut.right - cut.left; }));

  const std::int64_t wanted_rows =
      tuning_.split_block_rows > 0
          ? tuning_.split_block_rows
          : best_block_rows(problem_.rows(), std::ranges::max(of_all(&Ability::busy_rows)),
                            ranks_.place().size);
  const std::int64_t block_rows = round_up(wanted_rows, std::ranges::max(of_all(&Ability::row_step)));
  const std::int64_t affordable_rows = std::min<std::int64_t>(
      std::ranges::min(of_all(&Ability::cells_to_keep)) / std::min(widest + 1, sweep.region.width(0, 0)),
      tuning_.saved_rows);
  const std::int64_t keep_every = round_up(ceil_div(problem_.rows(), affordable_rows + 1), block_rows);
  ++job_.sweeps;
  for (Cut& cut : cuts) {
    cut.block_rows = block_rows;
    cut.keep_every = for_path && sweep.overlap == 0 ? keep_every : 0;
    cut.sweep = job_.sweeps;
  }
  return cuts;
}

DistantRows SplitMatrix::kept_rows() {
  return {.spacing = keep_every_,
          .useful_part = [this](std::size_t index, const Goal& goal) { return useful_part(index, goal); }};
}

Border SplitMatrix::useful_part(std::size_t index, const Goal& goal) {
  const Rules& rules = problem_.rules;
  const std::int64_t row = static_cast<std::int64_t>(index + 1) * keep_every_;
  tell_others(kernel::pack(Order::read, number_, index, goal));
  std::vector<Border> parts;
  if (last_start_row(rules, row, goal) > row) {
    // The path may start further down in column 0, though this cell of it was pruned.
    const std::int64_t zero = rules.tilt(row, 0);
    parts.push_back({.row = row, .first = 0, .cells = {BorderCell::of(zero, zero - rules.gap_open)}});
  }
  if (std::optional<Border> own = own_.useful_part(index, goal)) {
    parts.push_back(std::move(*own));
  }
  for (int rank = 1; rank < ranks_.place().size; ++rank) {
    Border part{.row = row, .first = 0, .cells = {}};
    kernel::unpack(ranks_.receive(rank, order_channel, context_.options().cancellation), part.first,
                   part.cells);
    if (!part.cells.empty()) {
      parts.push_back(std::move(part));
    }
  }
  return join(rules, parts);
}

void SplitMatrix::tell_others(const Message& order) {
  for (int rank = 1; rank < ranks_.place().size; ++rank) {
    ranks_.send(rank, order_channel, order);
  }
}

template <class Answer>
std::vector<Answer> SplitMatrix::gather(const Answer& own) {
  std::vector<Answer> answers{own};
  for (int rank = 1; rank < ranks_.place().size; ++rank) {
    kernel::unpack(ranks_.receive(rank, order_channel, context_.options().cancellation),
                   answers.emplace_back());
  }
  return answers;
}

}  // namespace headrace::seq::pairwise

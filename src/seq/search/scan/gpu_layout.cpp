#include "seq/search/scan/gpu_layout.hpp"

#include <algorithm>
#include <numeric>

#include "headrace/core/integers.hpp"

namespace headrace::seq::scan {
namespace {

using Line = std::vector<Seat>;

void append(Line& line, Seat seat, std::int64_t rows) {
  // A stripe's first thread takes the row above from memory as it is, so no query may begin there but the
  // first.
  if (!line.empty() && line.size() % team_threads == 0) {
    line.emplace_back();
  }
  do {
    seat.rows = static_cast<std::int32_t>(std::min<std::int64_t>(rows, thread_rows));
    line.push_back(seat);
    seat.first_letter += thread_rows;
    seat.continues = 1;
    rows -= thread_rows;
  } while (rows > 0);
}

}  // namespace

std::vector<Seat> seat_queries(const Tables& tables, std::span<const Wanted> queries, int halves,
                               std::int32_t highest_bar) {
  // The longest first, each in the shortest line, leaves the lines nearly equal.
  std::vector<std::int32_t> order(queries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::ranges::greater(),
                           [&](std::int32_t index) { return tables.length(queries[index].query); });
  std::vector<Line> lines(halves);
  for (const std::int32_t index : order) {
    const Wanted& wanted = queries[index];
    append(*std::ranges::min_element(lines, {}, &Line::size),
           {.first_letter = tables.starts[wanted.query],
            .wanted = index,
            .bar = static_cast<std::int32_t>(std::clamp<std::int64_t>(wanted.bar, 0, highest_bar))},
           tables.length(wanted.query));
  }

  const std::size_t longest = std::ranges::max_element(lines, {}, &Line::size)->size();
  std::vector<Seat> seats(round_up(longest, std::size_t{team_threads}) * halves);
  for (int half = 0; half < halves; ++half) {
    for (std::size_t index = 0; index < lines[half].size(); ++index) {
      seats[index * halves + half] = lines[half][index];
    }
  }
  return seats;
}

std::vector<Bundle> bundle_targets(std::span<const std::string_view> targets, std::int64_t most_letters) {
  std::vector<Bundle> bundles;
  for (std::size_t first = 0; first < targets.size(); first += warp_targets) {
    std::size_t longest = 0;
    for (std::size_t index = first; index < std::min(first + warp_targets, targets.size()); ++index) {
      longest = std::max(longest, targets[index].size());
    }
    const Bundle bundle{
        .start = bundles.empty() ? 0 : bundles.back().end(),
        .steps = narrow<std::int32_t>(ceil_div(longest, std::size_t{step_letters}) + team_threads - 1)};
    if (!bundles.empty() && bundle.end() > most_letters) {
      break;
    }
    bundles.push_back(bundle);
  }
  return bundles;
}

void write_padded(std::span<const std::string_view> targets, std::span<const Bundle> bundles, char* letters) {
  char* next = letters;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    char* const start =
        letters + bundles[index / warp_targets].first_letter(static_cast<int>(index % warp_targets));
    std::fill(next, start, '\0');
    next = std::ranges::copy(targets[index], start).out;
  }
  std::fill(next, letters + bundles.back().end(), '\0');
}

}  // namespace headrace::seq::scan

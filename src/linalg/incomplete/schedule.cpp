#include "linalg/incomplete/schedule.hpp"

#include <string>

#include "linalg/sparse/loops.hpp"
#include "linalg/sparse/tune.hpp"

namespace headrace::linalg {
namespace {

/// From so many rows on, a level is worth a launch or the waking of threads.
std::int64_t wide_level(const Executor& executor) {
  return executor.on_gpu() ? tune("WIDE", 100'000) : 2048;
}

/// How many lanes share a row, as a power of two.
int shift_for(const Executor& executor, std::int64_t rows, std::int64_t longest, int block) {
  int shift = 0;
  if (!executor.on_gpu()) {
    // A vector runs along the rows only if there are too few to run across them.
    while (rows << shift < lane_step && longest >> shift > 2) {
      ++shift;
    }
    return shift;
  }
  // In a thin level the time is that of one lane, which should have no more than one round of loads.
  const std::int64_t a_lane = rows >= wide_level(executor) ? 64 : tune("ALANE", block == 1 ? 4 : 3);
  while (1 << shift < slice_lanes && ceil_div(longest, 1 << shift) > a_lane) {
    ++shift;
  }
  return shift;
}

std::vector<Index> longest_spans(ThisExecutor& device, const Spans& spans, const std::vector<Group>& groups) {
  std::vector<Index> host_firsts;
  host_firsts.reserve(groups.size());
  for (const Group& group : groups) {
    host_firsts.push_back(group.first);
  }
  const Buffer<Index> first_buffer(device, view_of(host_firsts));
  Buffer<Index> lengths(device, first_buffer.size());
  lengths.fill_bytes(0);
  const View<const Index> firsts = first_buffer.view();
  const View<Index> longest = lengths.view();
  for_each(device, spans.columns, [=] HEADRACE_KERNEL(std::int64_t row) {
    Index& most = longest[lower_bound(firsts.data(), 0, firsts.size(), row + 1) - 1];
    const auto length = static_cast<Index>(spans.ends[row] - spans.begins[row]);
    if (length > kernel::atomic_load(most)) {
      kernel::atomic_max(most, length);
    }
  });
  return lengths.download();
}

std::vector<Phase> phases_of(const Executor& executor, const std::vector<Group>& groups,
                             const Slices& slices) {
  const int block = slices.source.block;
  std::vector<Phase> phases;
  bool after_thin = false;
  for (std::size_t first = 0, end = 0; first < groups.size(); first = end) {
    while (end < groups.size() && groups[end].level == groups[first].level) {
      ++end;
    }
    const Phase level{slices.first_of_band[first], slices.first_of_band[end], groups[first].first * block,
                      (groups[end - 1].first + groups[end - 1].rows) * block};
    const bool thin = level.end_row - level.first_row < wide_level(executor);
    if (thin && after_thin) {
      phases.back().end = level.end;
      phases.back().end_row = level.end_row;
      ++phases.back().levels;
    } else {
      phases.push_back(level);
    }
    after_thin = thin;
  }
  return phases;
}

Triangle make_triangle(ThisExecutor& device, const Spans& spans, const std::vector<Group>& groups,
                       bool upper) {
  const std::vector<Index> longest = longest_spans(device, spans, groups);
  std::vector<Band> bands;
  bands.reserve(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const Index rows = groups[group].rows * spans.block;
    bands.push_back(
        {groups[group].first * spans.block, rows, shift_for(device, rows, longest[group], spans.block)});
  }
  Triangle triangle{.slices = slice(device, spans, bands), .upper = upper};
  triangle.phases = phases_of(device, groups, triangle.slices);
  return triangle;
}

}  // namespace

Schedule make_schedule(ThisExecutor& device, const Pattern& blocks, int block, std::vector<Group> groups) {
  Schedule schedule{blocks, block, std::move(groups), {device, blocks.rows}, {device, blocks.rows}};
  const View<Offset> diagonal = schedule.diagonal.view();
  const View<Offset> past_diagonal = schedule.past_diagonal.view();
  SumSpace space(device);
  const Sums<1> missing =
      total_of<1>(device, space, blocks.rows, [=] HEADRACE_KERNEL(std::int64_t row, Sums<1>& sums) {
        diagonal[row] = find_entry(blocks, row, row);
        past_diagonal[row] = diagonal[row] + 1;
        sums[0] += diagonal[row] < 0 ? 1 : 0;
      });
  if (missing[0] > 0) {
    throw InputError(
        std::to_string(static_cast<std::int64_t>(missing[0])) +
        " blocks of the diagonal are empty, so there is no block factorisation; try blocks of 1");
  }
  const Offset* const offsets = blocks.offsets.data();
  const Index* const indices = blocks.indices.data();
  schedule.lower =
      make_triangle(device, {offsets, diagonal.data(), indices, blocks.rows, block}, schedule.groups, false);
  schedule.upper = make_triangle(device, {past_diagonal.data(), offsets + 1, indices, blocks.rows, block},
                                 schedule.groups, true);
  return schedule;
}

}  // namespace headrace::linalg

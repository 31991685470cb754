#include "linalg/incomplete/schedule.hpp"

#include <string>

#include "linalg/sparse/loops.hpp"

namespace headrace::linalg {
namespace {

// `wide_level` is the number of rows from which a level is worth a launch or the waking of threads.
// `shift_for` says how many lanes share a row, as a power of two.
#ifdef HEADRACE_COMPILING_FOR_GPU

/// Between launches a GPU runs half empty, which costs more than the marks do unless a level is many waves
/// long.
std::int64_t wide_level(const GpuExecutor& gpu) {
  return std::int64_t{8192} * gpu.multiprocessors();
}

/// Until a level fills the GPU its time is that of one lane, which should need only one round of loads.
int shift_for(const GpuExecutor& gpu, std::int64_t rows, std::int64_t longest, int block) {
  const std::int64_t filling = std::int64_t{512} * gpu.multiprocessors();
  const std::int64_t a_round = block == 1 ? round_slots : block_round_slots;
  int shift = 0;
  while (1 << shift < slice_lanes &&
         ceil_div(longest, 1 << shift) > (rows << shift < filling ? a_round : 64)) {
    ++shift;
  }
  return shift;
}

#else

std::int64_t wide_level(const CpuExecutor& /*cpu*/) {
  return 2048;
}

/// A vector runs along the rows only if there are too few to run across them.
int shift_for(const CpuExecutor& /*cpu*/, std::int64_t rows, std::int64_t longest, int /*block*/) {
  int shift = 0;
  while (rows << shift < lane_step && longest >> shift > 2) {
    ++shift;
  }
  return shift;
}

#endif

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

std::vector<Phase> phases_of(const std::vector<Group>& groups, const Slices& slices, std::int64_t wide_rows) {
  std::vector<Phase> phases;
  bool after_thin = false;
  for (std::size_t first = 0, end = 0; first < groups.size(); first = end) {
    std::int64_t rows = 0;
    for (; end < groups.size() && groups[end].level == groups[first].level; ++end) {
      rows += groups[end].rows * slices.source.block;
    }
    const auto end_slice = static_cast<int>(slices.first_of_band[end]);
    if (rows < wide_rows && after_thin) {
      phases.back().end = end_slice;
      ++phases.back().levels;
    } else {
      phases.push_back({static_cast<int>(slices.first_of_band[first]), end_slice});
    }
    after_thin = rows < wide_rows;
  }
  return phases;
}

Triangle make_triangle(ThisExecutor& device, const std::vector<Group>& groups, const Spans& spans,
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
  triangle.phases = phases_of(groups, triangle.slices, wide_level(device));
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
      make_triangle(device, schedule.groups, {offsets, diagonal.data(), indices, blocks.rows, block}, false);
  schedule.upper = make_triangle(device, schedule.groups,
                                 {past_diagonal.data(), offsets + 1, indices, blocks.rows, block}, true);
  return schedule;
}

}  // namespace headrace::linalg

#include "linalg/product/layout.hpp"

#include <bit>
#include <cmath>

#include "headrace/core/compact.hpp"
#include "headrace/core/sort.hpp"
#include "linalg/product/balanced.hpp"
#include "linalg/sparse/loops.hpp"

namespace headrace::linalg {
namespace {

/// HMEC has an ELL block for each number of lanes a row.
constexpr int ell_blocks = 6;

/// Whether a matrix has too few entries to fill a GPU. Its time is then that of one lane, and rows get more
/// lanes.
bool is_small([[maybe_unused]] const ThisExecutor& device, [[maybe_unused]] const Pattern& pattern) {
#ifdef HEADRACE_COMPILING_FOR_GPU
  return pattern.entries() < Offset{8192} * device.multiprocessors();
#else
  return false;
#endif
}

Spans whole_rows(const Pattern& pattern, bool ones) {
  return {.begins = pattern.offsets.data(),
          .ends = pattern.offsets.data() + 1,
          .indices = pattern.indices.data(),
          .columns = pattern.columns,
          .ones = ones};
}

struct SellShape {
  double padded = 0;    ///< Entries, with the padding.
  double too_wide = 0;  ///< Slices that would keep one warp busy long after the others.
};

SellShape shape_in_slices(ThisExecutor& device, const Pattern& pattern) {
  const Offset widest = std::max<Offset>(256, pattern.entries() / 50'000);
  SumSpace space(device);
  const auto [padded, too_wide] =
      total_of<2>(device, space, ceil_div(pattern.rows, slice_lanes),
                  [=] HEADRACE_KERNEL(std::int64_t slice, Sums<2>& sums) {
                    const std::int64_t end = std::min(pattern.rows, (slice + 1) * slice_lanes);
                    Offset longest = 0;
                    for (std::int64_t row = slice * slice_lanes; row < end; ++row) {
                      longest = std::max(longest, pattern.offsets[row + 1] - pattern.offsets[row]);
                    }
                    sums[0] += static_cast<double>(longest * (end - slice * slice_lanes));
                    sums[1] += longest > widest ? 1 : 0;
                  });
  return {padded, too_wide};
}

Storage choose_storage(ThisExecutor& device, const Pattern& pattern) {
  // Sorting rows by length scatters the result and the reading of x, which costs about as much as this.
  constexpr double most_padding = 1.35;
  const SellShape shape = shape_in_slices(device, pattern);
  return shape.too_wide == 0 && shape.padded <= most_padding * static_cast<double>(pattern.entries())
             ? Storage::sell
             : Storage::hmec;
}

void set_rest(ThisExecutor& device, Layout& layout, Buffer<Index> rows) {
  layout.rest_rows = std::move(rows);
  if (layout.rest_rows.size() > 0) {
    layout.rest_copy = rearranged(device, layout.source, layout.rest_rows.view(), {});
    layout.rest = layout.rest_copy.view();
  }
}

void cut_rest_into_tiles(ThisExecutor& device, Layout& layout) {
  const Pattern rest = layout.rest;
  const Offset items = device.on_gpu() ? gpu_tile_items : cpu_tile_items;
  layout.first_rows = Buffer<Index>(device, ceil_div(rest.rows + rest.entries(), items) + 1);
  const View<Index> first_rows = layout.first_rows.view();
  for_each(device, first_rows.size(), [=] HEADRACE_KERNEL(std::int64_t tile) {
    first_rows[tile] = static_cast<Index>(
        first_not(0, rest.rows + 1, [&](Offset row) { return row + rest.offsets[row] <= tile * items; }) - 1);
  });
}

/// Rows from the longest to the shortest: first the rest, then an ELL block for each number of lanes.
void lay_out_hmec(ThisExecutor& device, Layout& layout) {
  const Pattern pattern = layout.source;
  const int a_lane = is_small(device, pattern) ? 2 * round_slots : 32;
  const Offset longest = Offset{a_lane} << (ell_blocks - 1);
  Buffer<Index> shortfalls(device, pattern.rows);
  const View<Index> keys = shortfalls.view();
  for_each(device, pattern.rows, [=] HEADRACE_KERNEL(std::int64_t row) {
    keys[row] =
        static_cast<Index>(std::max<Offset>(-1, longest - pattern.offsets[row + 1] + pattern.offsets[row]));
  });
  layout.order = composed(device, {}, {}, pattern.rows);
  sort_pairs<Index, Index>(device, keys, layout.order.view(), keys, layout.order.view());

  Buffer<Index> boundaries(device, ell_blocks);
  const View<Index> firsts = boundaries.view();
  for_each(device, ell_blocks, [=] HEADRACE_KERNEL(std::int64_t block) {
    firsts[block] =
        static_cast<Index>(lower_bound(keys.data(), 0, keys.size(), longest - (longest >> block)));
  });
  std::vector<Index> first = boundaries.download();
  first.push_back(static_cast<Index>(pattern.rows));
  std::vector<Band> bands;
  for (int block = 0; block < ell_blocks; ++block) {
    if (first[block + 1] > first[block]) {
      bands.push_back({first[block], first[block + 1] - first[block], ell_blocks - 1 - block});
    }
  }
  Spans spans = whole_rows(pattern, layout.ones);
  spans.order = {layout.order.view()};
  layout.slices = slice(device, spans, bands);
  set_rest(device, layout, composed(device, {layout.order.view()}, {}, first[0]));
}

/// Rows that are far longer than most, as those of wells are, go to the rest. So do those that reach a last
/// block that is not whole.
void lay_out_bhyb(ThisExecutor& device, Layout& layout, int block) {
  layout.blocks = blocks_of(device, layout.source, block);
  const Pattern blocks = layout.blocks.view();
  const std::int64_t rows = layout.source.rows;
  const std::int64_t whole_columns = layout.source.columns / block;
  const Offset longest = 8 + 3 * blocks.entries() / std::max<std::int64_t>(blocks.rows, 1);
  layout.span_ends = Buffer<Offset>(device, blocks.rows);
  Buffer<std::uint8_t> flags(device, rows);
  const View<Offset> ends = layout.span_ends.view();
  const View<std::uint8_t> in_rest = flags.view();
  for_each(device, blocks.rows, [=] HEADRACE_KERNEL(std::int64_t block_row) {
    const Offset begin = blocks.offsets[block_row];
    const Offset end = blocks.offsets[block_row + 1];
    const bool left_out = end - begin > longest || (end > begin && blocks.indices[end - 1] >= whole_columns);
    ends[block_row] = left_out ? begin : end;
    for (std::int64_t row = block_row * block; row < std::min(rows, (block_row + 1) * block); ++row) {
      in_rest[row] = left_out ? 1 : 0;
    }
  });
  const Spans spans{blocks.offsets.data(), ends.data(), blocks.indices.data(), whole_columns, block};
  layout.slices = slice(device, spans, {{0, static_cast<Index>(rows), 0}});

  Buffer<Index> rest_rows(device, count_flags(device, in_rest));
  if (rest_rows.size() > 0) {
    compact<Index>(device, composed(device, {}, {}, rows).view(), in_rest, rest_rows.view());
  }
  set_rest(device, layout, std::move(rest_rows));
}

}  // namespace

int best_block(ThisExecutor& device, const Pattern& pattern, double least_fill) {
  constexpr int largest = 8;
  int best = 1;
  // Bytes an entry, with indices of 2 or 4 bytes.
  double least_bytes = 11;
  for (int block = 2; block <= largest && 2 * block * pattern.rows <= pattern.entries(); ++block) {
    const double fill = fill_of_blocks(device, pattern, block);
    if (fill >= least_fill && (8 + 3.0 / block) / fill < least_bytes) {
      least_bytes = (8 + 3.0 / block) / fill;
      best = block;
    }
  }
  return best;
}

Layout lay_out(ThisExecutor& device, const Pattern& pattern, const ProductOptions& options, bool ones) {
  Layout layout{.storage = options.storage, .source = pattern, .ones = ones};
  int block = options.block;
  if (layout.storage == Storage::automatic || layout.storage == Storage::bhyb) {
    block = block > 0 ? block : best_block(device, pattern, least_block_fill);
    const bool pays =
        block > 1 && (options.block == 0 || fill_of_blocks(device, pattern, block) >= least_block_fill);
    if (layout.storage == Storage::automatic) {
      layout.storage = pays ? Storage::bhyb : choose_storage(device, pattern);
    }
  }
  if (layout.storage == Storage::sell) {
    int shift = 0;
    while (is_small(device, pattern) && 1 << shift < slice_lanes &&
           pattern.entries() > (round_slots * pattern.rows << shift)) {
      ++shift;
    }
    layout.slices = slice(device, whole_rows(pattern, ones), {{0, static_cast<Index>(pattern.rows), shift}});
  } else if (layout.storage == Storage::hmec) {
#ifdef HEADRACE_COMPILING_FOR_GPU
    layout.panels = split_off_panels(device, pattern, ones);
    layout.source = layout.panels != nullptr ? layout.panels->cold.view() : pattern;
#endif
    lay_out_hmec(device, layout);
  } else if (layout.storage == Storage::bhyb) {
    lay_out_bhyb(device, layout, block);
  } else {
    layout.rest = pattern;
  }
  if (layout.rest.rows > 0) {
    cut_rest_into_tiles(device, layout);
  }
  return layout;
}

template <Real T>
Buffer<T> rest_values(ThisExecutor& device, const Layout& layout, View<const T> values) {
  Buffer<T> result(device, layout.rest.entries());
  const View<T> copy = result.view();
  const View<const Index> rows = layout.rest_rows.view();
  const View<const Offset> from = layout.source.offsets;
  const View<const Offset> to = layout.rest.offsets;
  for_each_entry(device, layout.rest, [=] HEADRACE_KERNEL(Index row, Offset entry) {
    copy[entry] = values[from[rows[row]] + entry - to[row]];
  });
  return result;
}

template <Real T>
void take_dots(ThisExecutor& device, SumSpace& space, View<const T> y, DotsWanted<T> dots) {
  sum_each<2>(
      device, space, y.size(),
      [=] HEADRACE_KERNEL(std::int64_t row, Sums<2>& sums) {
        sums[0] += double{y[row]} * dots.with[row];
        sums[1] += double{y[row]} * y[row];
      },
      [=] HEADRACE_KERNEL(const Sums<2>& totals) { *dots.parts = {totals[0], totals[1]}; });
}

template Buffer<float> rest_values(ThisExecutor&, const Layout&, View<const float>);
template Buffer<double> rest_values(ThisExecutor&, const Layout&, View<const double>);
template void take_dots(ThisExecutor&, SumSpace&, View<const float>, DotsWanted<float>);
template void take_dots(ThisExecutor&, SumSpace&, View<const double>, DotsWanted<double>);

}  // namespace headrace::linalg

// Makes panels: ranks the columns, sorts the entries by panel, and cuts those of each panel into segments.
#include <algorithm>
#include <array>

#include "headrace/core/compact.hpp"
#include "headrace/core/sort.hpp"
#include "linalg/product/panels.hpp"
#include "linalg/sparse/loops.hpp"

namespace headrace::linalg {
namespace {

/// Of 256 KiB, this leaves the cache enough for the loads that are in flight.
constexpr int widest_panel = 24'576;
constexpr int most_panels = 63;
constexpr int longest_segment = 1024;
constexpr int lane_entries = longest_segment / slice_lanes;
constexpr int shifts = 6;

struct Source {
  Index row;
  std::uint32_t entry;
};

/// A row has a segment in a panel if it is so long that several of its entries can be expected there.
struct Eligibility {
  int width = 0;
  int panels = 0;
  std::array<Index, most_panels> least_length{};
};

Eligibility plan_panels(GpuExecutor& gpu, const Pattern& pattern, View<const Index> falling_counts,
                        int width) {
  constexpr std::int64_t least_expected = 5;
  constexpr Offset least_uses = 16;
  const Buffer<Offset> before =
      offsets_of(gpu, std::min<std::int64_t>(pattern.columns, most_panels * width),
                 [=] __device__(std::int64_t rank) { return Offset{falling_counts[rank]}; });
  Buffer<Offset> shares(gpu, most_panels);
  const View<const Offset> sums = before.view();
  const View<Offset> entries = shares.view();
  for_each(gpu, most_panels, [=] __device__(std::int64_t panel) {
    const std::int64_t last = sums.size() - 1;
    entries[panel] = sums[std::min(last, (panel + 1) * width)] - sums[std::min(last, panel * width)];
  });
  Eligibility plan{.width = width};
  // Loading a panel is worth its while only if each element is used many times.
  for (const Offset count : shares.download()) {
    if (count >= least_uses * width) {
      plan.least_length[plan.panels++] =
          static_cast<Index>(ceil_div(least_expected * pattern.entries(), count));
    }
  }
  return plan;
}

/// Gives each entry its panel, or the number of panels if it stays out. Returns how many are in.
Offset assign_panels(GpuExecutor& gpu, const Pattern& pattern, const Eligibility& plan,
                     View<const Index> ranks, View<Index> panel_of, View<Source> sources) {
  const Buffer<Index> lengths(gpu, view_of(plan.least_length));
  const Index* const least_length = lengths.data();
  const int width = plan.width;
  const int panels = plan.panels;
  for_each_entry(gpu, pattern, [=] __device__(Index row, Offset entry) {
    const int panel = ranks[pattern.indices[entry]] / width;
    const bool is_in =
        panel < panels && pattern.offsets[row + 1] - pattern.offsets[row] >= least_length[panel];
    panel_of[entry] = is_in ? panel : panels;
    sources[entry] = {row, static_cast<std::uint32_t>(entry)};
  });
  sort_pairs<Index, Source>(gpu, panel_of, sources, panel_of, sources);
  Buffer<Offset> found(gpu, 1);
  Offset* const count = found.data();
  for_each(gpu, 1, [=] __device__(std::int64_t) {
    *count = lower_bound(panel_of.data(), 0, panel_of.size(), panels);
  });
  return element_of(gpu, found, 0);
}

/// The views are of the entries that are in.
OwnedPattern cut_segments(GpuExecutor& gpu, const Pattern& pattern, View<const Index> ranks, int width,
                          View<const Index> panel_of, View<const Source> sources) {
  const Offset entries = sources.size();
  Buffer<std::uint8_t> flags(gpu, entries + 1);
  Buffer<Index> columns(gpu, entries);
  const View<std::uint8_t> begins = flags.view();
  const View<Index> indices = columns.view();
  for_each(gpu, entries + 1, [=] __device__(Offset place) {
    begins[place] = place % longest_segment == 0 || place == entries ||
                    sources[place].row != sources[place - 1].row || panel_of[place] != panel_of[place - 1];
    if (place < entries) {
      indices[place] = ranks[pattern.indices[sources[place].entry]] % width;
    }
  });
  Buffer<Offset> offsets = compact_indices(gpu, begins);
  return {offsets.size() - 1, width, std::move(offsets), std::move(columns)};
}

void slice_segments(GpuExecutor& gpu, int count, View<const Index> panel_of, bool ones, Panels& panels) {
  const Pattern segments = panels.segments.view();
  Buffer<Index> key_buffer(gpu, segments.rows);
  const View<Index> keys = key_buffer.view();
  for_each(gpu, segments.rows, [=] __device__(std::int64_t segment) {
    const Offset begin = segments.offsets[segment];
    keys[segment] =
        static_cast<Index>((panel_of[begin] + 1) * longest_segment - (segments.offsets[segment + 1] - begin));
  });
  panels.order = composed(gpu, {}, {}, segments.rows);
  sort_pairs<Index, Index>(gpu, keys, panels.order.view(), keys, panels.order.view());

  Buffer<Index> boundaries(gpu, count * shifts + 1);
  const View<Index> firsts = boundaries.view();
  for_each(gpu, firsts.size(), [=] __device__(std::int64_t band) {
    const std::int64_t key = (band / shifts + 1) * longest_segment - (longest_segment >> band % shifts);
    firsts[band] = static_cast<Index>(lower_bound(keys.data(), 0, keys.size(), key));
  });
  const std::vector<Index> first = boundaries.download();
  std::vector<Band> bands(first.size() - 1);
  for (int band = 0; band < std::ssize(bands); ++band) {
    bands[band] = {first[band], first[band + 1] - first[band], shifts - 1 - band % shifts};
  }
  static_assert(longest_segment >> (shifts - 1) == lane_entries);
  const Offset* const offsets = segments.offsets.data();
  panels.slices = slice(
      gpu,
      {offsets, offsets + 1, segments.indices.data(), panels.width, 1, {panels.order.view()}, ones, true},
      bands);
  std::vector<int> first_slices(count + 1);
  for (int panel = 0; panel <= count; ++panel) {
    first_slices[panel] = static_cast<int>(panels.slices.first_of_band[panel * shifts]);
  }
  panels.first_slices = Buffer<int>(gpu, view_of(first_slices));
}

/// Cuts the slices into a share for each multiprocessor. The unit of work is a slot.
void share_out(GpuExecutor& gpu, Panels& panels) {
  constexpr Offset a_slice = 4;
  constexpr Offset a_panel = 1024;
  panels.shares = Buffer<int>(gpu, gpu.multiprocessors() + 1);
  const View<const Slice> table = panels.slices.table.view();
  const View<const int> first_slices = panels.first_slices.view();
  const View<int> shares = panels.shares.view();
  for_each(gpu, shares.size(), [=] __device__(std::int64_t block) {
    const auto work_before = [&](Offset number) {
      const Offset loads = lower_bound(first_slices.data(), 0, first_slices.size(), number + 1) - 1;
      return table[number].values_at / (slice_lanes / lane_step) + a_slice * number + a_panel * loads;
    };
    const Offset wanted = (work_before(table.size() - 1) + 1) * block;
    shares[block] = static_cast<int>(first_not(
        0, table.size(), [&](Offset number) { return work_before(number) * (shares.size() - 1) < wanted; }));
  });
}

void link_segments(GpuExecutor& gpu, View<const Source> sources, Panels& panels) {
  const Pattern segments = panels.segments.view();
  const View<const Index> order = panels.order.view();
  Buffer<Index> row_buffer(gpu, segments.rows);
  const View<Index> rows = row_buffer.view();
  for_each(gpu, rows.size(),
           [=] __device__(std::int64_t place) { rows[place] = sources[segments.offsets[order[place]]].row; });
  Buffer<Index> places = composed(gpu, {}, {}, rows.size());
  sort_pairs<Index, Index>(gpu, rows, places.view(), rows, places.view());

  Buffer<std::uint8_t> flags(gpu, rows.size() + 1);
  const View<std::uint8_t> begins = flags.view();
  for_each(gpu, begins.size(), [=] __device__(std::int64_t link) {
    begins[link] = link == 0 || link == rows.size() || rows[link] != rows[link - 1];
  });
  Buffer<Offset> offsets = compact_indices(gpu, begins);
  panels.linked_rows = Buffer<Index>(gpu, offsets.size() - 1);
  compact<Index>(gpu, rows, begins.subview(0, rows.size()), panels.linked_rows.view());
  panels.links = {offsets.size() - 1, rows.size(), std::move(offsets), std::move(places)};
}

OwnedPattern gather_cold(GpuExecutor& gpu, const Pattern& pattern, View<const Source> sources) {
  OwnedPattern cold{pattern.rows, pattern.columns, {gpu, pattern.rows + 1}, {gpu, sources.size()}};
  const View<Offset> offsets = cold.offsets.view();
  const View<Index> indices = cold.indices.view();
  for_each(gpu, offsets.size(), [=] __device__(std::int64_t row) {
    offsets[row] = first_not(0, sources.size(), [&](Offset place) { return sources[place].row < row; });
  });
  for_each(gpu, indices.size(),
           [=] __device__(Offset place) { indices[place] = pattern.indices[sources[place].entry]; });
  return cold;
}

}  // namespace

std::unique_ptr<Panels> split_off_panels(GpuExecutor& gpu, const Pattern& pattern, bool ones) {
  constexpr std::int64_t least_entries_a_multiprocessor = 50'000;
  // The sort's input and output, and the lists.
  constexpr std::int64_t bytes_an_entry = 48;
  if (pattern.entries() < least_entries_a_multiprocessor * gpu.multiprocessors() ||
      pattern.entries() > INT32_MAX || gpu.available_memory() < bytes_an_entry * pattern.entries()) {
    return nullptr;
  }
  auto panels = std::make_unique<Panels>();
  panels->width =
      static_cast<int>(std::min<std::int64_t>(widest_panel, gpu.max_shared_memory() / 9 / 256 * 256));
  Buffer<Index> counts = count_in_columns(gpu, pattern);
  const Buffer<Index> by_use = falling_order(gpu, counts.view());
  const Eligibility plan = plan_panels(gpu, pattern, counts.view(), panels->width);
  // A mesh has no columns that are used far more than others.
  if (plan.panels == 0 || plan.least_length[0] > 8 * ceil_div(pattern.entries(), pattern.rows)) {
    return nullptr;
  }
  const Buffer<Index> ranks = inverse_of(gpu, by_use.view());
  Buffer<Index> panel_of(gpu, pattern.entries());
  Buffer<Source> source_buffer(gpu, pattern.entries());
  const View<Source> sources = source_buffer.view();
  const Offset hot = assign_panels(gpu, pattern, plan, ranks.view(), panel_of.view(), sources);
  if (4 * hot < pattern.entries()) {
    return nullptr;
  }
  panels->columns =
      composed(gpu, {by_use.view()}, {}, std::min<std::int64_t>(pattern.columns, plan.panels * plan.width));
  panels->segments =
      cut_segments(gpu, pattern, ranks.view(), plan.width, panel_of.view(), sources.subview(0, hot));
  slice_segments(gpu, plan.panels, panel_of.view(), ones, *panels);
  share_out(gpu, *panels);
  link_segments(gpu, sources, *panels);
  panels->cold = gather_cold(gpu, pattern, sources.subview(hot, sources.size() - hot));
  panels->sources = Buffer<std::uint32_t>(gpu, ones ? 0 : sources.size());
  const View<std::uint32_t> entries = panels->sources.view();
  for_each(gpu, entries.size(), [=] __device__(Offset place) { entries[place] = sources[place].entry; });
  return panels;
}

template <Real T>
PanelValues<T> fill_panels(GpuExecutor& gpu, const Panels& panels, View<const T> values, Buffer<T>& cold) {
  PanelValues<T> filled{.x = {gpu, panels.columns.size()}, .sums = {gpu, panels.segments.rows}};
  if (values.empty()) {
    return filled;
  }
  Buffer<T> hot(gpu, panels.segments.indices.size());
  cold = Buffer<T>(gpu, values.size() - hot.size());
  const View<const std::uint32_t> sources = panels.sources.view();
  const View<T> in = hot.view();
  const View<T> out = cold.view();
  for_each(gpu, values.size(), [=] __device__(Offset place) {
    (place < in.size() ? in[place] : out[place - in.size()]) = values[sources[place]];
  });
  filled.sliced = sliced_values<T>(gpu, panels.slices, in);
  return filled;
}

template PanelValues<float> fill_panels(GpuExecutor&, const Panels&, View<const float>, Buffer<float>&);
template PanelValues<double> fill_panels(GpuExecutor&, const Panels&, View<const double>, Buffer<double>&);

}  // namespace headrace::linalg

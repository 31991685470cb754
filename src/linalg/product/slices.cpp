// Makes slices: measures each, gives it room, and writes its indices and its values.
#include "linalg/product/slices.hpp"

#include <string>

#include "linalg/sparse/loops.hpp"

namespace headrace::linalg {
namespace {

constexpr int most_diagonals = 96;
/// A slice is 32 rows of work.
constexpr std::int64_t slice_grain = 64;

/// Threads that copy one lane's values. On a GPU, so many use whole sectors both of a row and of a slot.
constexpr int parts = std::is_same_v<ThisExecutor, GpuExecutor> ? 4 : 1;

/// One row's stretch.
struct Span {
  Index row;
  Index block_row;
  Offset begin;
  Offset length;
};

HEADRACE_KERNEL Span span_at(const Spans& spans, std::int64_t place) {
  const Index row = spans.order(place);
  const Index block_row = spans.block == 1 ? row : row / spans.block;
  return {row, block_row, spans.begins[block_row], spans.ends[block_row] - spans.begins[block_row]};
}

/// Lists the diagonals on which a slice has entries. Returns their number, or -1 if they would cost more than
/// indices do, or lead a lane out of the matrix.
HEADRACE_KERNEL int find_diagonals(const Spans& spans, const Slice& slice, int most, Index* diagonals) {
  int count = 0;
  for (int row = 0; row < slice.rows(); row += 1) {
    const Span span = span_at(spans, slice.first + row);
    int at = 0;
    for (Offset entry = 0; entry < span.length && (row == 0 || span.row % spans.block == 0); ++entry) {
      const Index diagonal = spans.indices[span.begin + entry] - span.block_row;
      while (at < count && diagonals[at] < diagonal) {
        ++at;
      }
      if (at == count || diagonals[at] != diagonal) {
        if (count == most) {
          return -1;
        }
        for (int later = count++; later > at; --later) {
          diagonals[later] = diagonals[later - 1];
        }
        diagonals[at] = diagonal;
      }
    }
  }
  const std::int64_t last_row = (slice.first + slice.lanes() - 1) / spans.block;
  const bool inside = count == 0 || (slice.first / spans.block + diagonals[0] >= 0 &&
                                     last_row + diagonals[count - 1] < spans.columns);
  return inside ? count : -1;
}

struct ColumnRange {
  Index least = INT32_MAX;
  Index most = 0;
};

HEADRACE_KERNEL ColumnRange columns_in_slot(const Spans& spans, const Slice& slice, int slot) {
  ColumnRange range;
  const Offset first = Offset{slot} << slice.shift();
  for (int row = 0; row < slice.rows(); ++row) {
    const Span span = span_at(spans, slice.first + row);
    if (first < span.length) {
      const Offset last = std::min(span.length, first + (1 << slice.shift())) - 1;
      range.least = std::min(range.least, spans.indices[span.begin + first]);
      range.most = std::max(range.most, spans.indices[span.begin + last]);
    }
  }
  return range;
}

/// Gives a slice that has its rows a width and a coding. Returns false if it is too wide.
HEADRACE_KERNEL bool measure(const Spans& spans, Slice& slice) {
  const int rows = slice.rows();
  const int shift = slice.shift();
  Offset longest = 0;
  for (int row = 0; row < rows; ++row) {
    longest = std::max(longest, span_at(spans, slice.first + row).length);
  }
  if (ceil_div(longest, 1 << shift) > Slice::widest) {
    return false;
  }
  const int width = static_cast<int>(ceil_div(longest, 1 << shift));
  if (shift == 0 && spans.order.list.empty() && !spans.ones && width <= most_diagonals) {
    // A slot of padding costs as much as the narrow indices of four values.
    const int most = std::min(int{most_diagonals}, width + (width + 2) / (4 * spans.block));
    Index diagonals[most_diagonals];
    if (const int count = find_diagonals(spans, slice, most, diagonals); count >= 0) {
      slice.shape = Slice::shape_of(count, rows, 0, Coding::diagonals);
      return true;
    }
  }
  bool narrow = !spans.ones || spans.narrow;
  for (int slot = 0; slot < width && narrow && !spans.narrow; ++slot) {
    const ColumnRange range = columns_in_slot(spans, slice, slot);
    narrow = range.most - range.least <= UINT16_MAX;
  }
  slice.shape = Slice::shape_of(width, rows, shift, narrow ? Coding::narrow : Coding::wide);
  return true;
}

HEADRACE_KERNEL Offset words_of(const Slice& slice) {
  const int lanes = slice.lanes();
  const int a_slot = slice.coding() == Coding::diagonals ? 1
                     : slice.coding() == Coding::wide    ? lanes
                                                         : 1 + lanes / 2;
  return Offset{slice.width()} * a_slot;
}

HEADRACE_KERNEL void write_slot_words(const Spans& spans, const Slice& slice, Index* words) {
  if (slice.coding() == Coding::diagonals) {
    find_diagonals(spans, slice, slice.width(), words);
  } else if (slice.coding() == Coding::narrow) {
    for (int slot = 0; slot < slice.width(); ++slot) {
      words[slot] = spans.narrow ? 0 : columns_in_slot(spans, slice, slot).least;
    }
  }
}

HEADRACE_KERNEL Span span_of_lane(const Spans& spans, const Slice& slice, int lane) {
  const int row = lane >> slice.shift();
  return row < slice.rows() ? span_at(spans, slice.first + row) : Span{};
}

HEADRACE_KERNEL void write_lane_words(const Spans& spans, const Slice& slice, int lane, Index* words) {
  const Span span = span_of_lane(spans, slice, lane);
  const int row_lanes = 1 << slice.shift();
  auto* const halves = reinterpret_cast<std::uint16_t*>(words + slice.width());
  Offset entry = lane % row_lanes;
  for (int slot = 0; slot < slice.width(); ++slot, entry += row_lanes) {
    const Offset place = Offset{slot} * slice.lanes() + lane;
    const Index base = slice.coding() == Coding::narrow ? words[slot] : 0;
    const Index padding = spans.ones ? static_cast<Index>(spans.columns) : base;
    const Index column = entry < span.length ? spans.indices[span.begin + entry] : padding;
    if (slice.coding() == Coding::narrow) {
      halves[place] = static_cast<std::uint16_t>(column - base);
    } else {
      words[place] = column;
    }
  }
}

Buffer<Slice> measured_slices(ThisExecutor& device, const Spans& spans, const std::vector<Band>& host_bands,
                              const std::vector<std::int64_t>& first_of_band) {
  const Buffer<Band> band_buffer(device, view_of(host_bands));
  const Buffer<std::int64_t> first_buffer(device, view_of(first_of_band));
  Buffer<Slice> slices(device, first_of_band.back());
  Buffer<int> failure(device, 1);
  failure.fill_bytes(0);
  const View<const Band> bands = band_buffer.view();
  const View<const std::int64_t> firsts = first_buffer.view();
  const View<Slice> table = slices.view();
  int* const too_wide = failure.data();
  for_each(
      device, table.size(),
      [=] HEADRACE_KERNEL(std::int64_t index) {
        const std::int64_t number = lower_bound(firsts.data(), 0, firsts.size(), index + 1) - 1;
        const Band band = bands[number];
        const int most = slice_lanes >> band.shift;
        const auto before = static_cast<Index>((index - firsts[number]) * most);
        const int rows = std::min(most, band.rows - before);
        Slice slice{0, 0, band.first + before, Slice::shape_of(0, rows, band.shift, Coding::wide)};
        if (!measure(spans, slice)) {
          kernel::atomic_store(*too_wide, 1);
        }
        table[index] = slice;
      },
      slice_grain);
  if (element_of(device, failure, 0) != 0) {
    throw InputError("a row of more than " + std::to_string(Slice::widest) +
                     " entries does not fit sliced ELL: choose the storage hmec or csr");
  }
  return slices;
}

}  // namespace

Slices slice(ThisExecutor& device, const Spans& spans, const std::vector<Band>& bands) {
  Slices slices{.source = spans, .first_of_band = {0}};
  for (const Band& band : bands) {
    slices.first_of_band.push_back(slices.first_of_band.back() +
                                   ceil_div(band.rows, slice_lanes >> band.shift));
  }
  narrow<int>(2 * slices.first_of_band.back(), "the size of the sliced matrix");
  slices.table = measured_slices(device, spans, bands, slices.first_of_band);
  const View<Slice> table = slices.table.view();

  const Buffer<Offset> value_steps =
      offsets_of(device, table.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
        return Offset{table[index].width()} * (table[index].lanes() / lane_step);
      });
  const Buffer<Offset> word_steps = offsets_of(device, table.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    return ceil_div(words_of(table[index]), word_step);
  });
  const auto total = [&](const Buffer<Offset>& steps) -> Offset {
    return narrow<std::uint32_t>(element_of(device, steps, table.size()), "the size of the sliced matrix");
  };
  slices.values = total(value_steps) * lane_step * spans.block;
  slices.words = Buffer<Index>(device, total(word_steps) * word_step);

  const Offset* const values_at = value_steps.data();
  const Offset* const words_at = word_steps.data();
  Index* const words = slices.words.data();
  for_each(
      device, table.size(),
      [=] HEADRACE_KERNEL(std::int64_t index) {
        table[index].values_at = static_cast<std::uint32_t>(values_at[index]);
        table[index].words_at = static_cast<std::uint32_t>(words_at[index]);
        const Slice slice = table[index];
        write_slot_words(spans, slice, words + slice.first_word());
      },
      slice_grain);
  for_each(device, table.size() * slice_lanes, [=] HEADRACE_KERNEL(std::int64_t index) {
    const Slice slice = table[index / slice_lanes];
    const int lane = static_cast<int>(index % slice_lanes);
    if (slice.coding() != Coding::diagonals && lane < slice.lanes()) {
      write_lane_words(spans, slice, lane, words + slice.first_word());
    }
  });
  return slices;
}

template <Real T>
Buffer<T> sliced_values(ThisExecutor& device, const Slices& slices, View<const T> values) {
  Buffer<T> result(device, slices.values);
  const View<const Slice> table = slices.table.view();
  const Spans spans = slices.source;
  const Index* const words = slices.words.data();
  T* const sliced = result.data();
  for_each(device, table.size() * slice_lanes * parts, [=] HEADRACE_KERNEL(std::int64_t index) {
    const Slice slice = table[index / (slice_lanes * parts)];
    const int lane = static_cast<int>(index / parts % slice_lanes);
    if (lane >= slice.lanes()) {
      return;
    }
    const int block = spans.block;
    const Span span = span_of_lane(spans, slice, lane);
    const int row_in_block = span.row - span.block_row * block;
    const bool has_gaps = slice.coding() == Coding::diagonals && span.length < slice.width();
    for (int slot = static_cast<int>(index % parts); slot < slice.width(); slot += parts) {
      Offset entry = (Offset{slot} << slice.shift()) + (lane & ((1 << slice.shift()) - 1));
      if (has_gaps) {
        const Index column = words[slice.first_word() + slot] + span.block_row;
        entry = lower_bound(spans.indices + span.begin, 0, span.length, column);
        entry = entry < span.length && spans.indices[span.begin + entry] == column ? entry : span.length;
      }
      T* const place = sliced + slice.first_value(block) + Offset{slot} * block * slice.lanes() + lane;
      for (int column = 0; column < block; ++column) {
        place[column * slice.lanes()] =
            entry < span.length ? values[((span.begin + entry) * block + row_in_block) * block + column] : 0;
      }
    }
  });
  return result;
}

template Buffer<float> sliced_values(ThisExecutor&, const Slices&, View<const float>);
template Buffer<double> sliced_values(ThisExecutor&, const Slices&, View<const double>);

}  // namespace headrace::linalg

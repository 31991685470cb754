// A counting sort by row. Each thread owns a range of rows and goes through the triplets in their order, so
// sums are the same at any number of threads. It passes over the runs of triplets that have none of its rows,
// which in a sorted or banded matrix are nearly all those of the other threads. Triplets whose rows jump
// about are first copied into groups of nearby rows.
#include "linalg/sparse/triplets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "headrace/core/error.hpp"
#include "headrace/core/integers.hpp"
#include "linalg/sparse/room.hpp"

namespace headrace::linalg {
namespace {

constexpr std::int64_t run_length = 512;
constexpr std::int64_t triplets_worth_a_thread = 1 << 14;
constexpr std::int64_t rows_worth_a_thread = 1 << 10;

/// From `first` to `last`, both included.
struct Interval {
  Index first = std::numeric_limits<Index>::max();
  Index last = std::numeric_limits<Index>::min();

  void include(Index index) {
    first = std::min(first, index);
    last = std::max(last, index);
  }
  /// One comparison, so that it needs no branch. The interval must not be empty.
  bool has(Index index) const {
    return static_cast<std::uint32_t>(index - first) <= static_cast<std::uint32_t>(last - first);
  }
  /// Whether so many rows are likely to stay in the cache.
  bool is_short() const { return last - first < (1 << 16); }
  bool holds(Interval other) const { return other.first >= first && other.last <= last; }
  bool meets(Interval other) const { return other.first <= last && other.last >= first; }
};

class Runs {
 public:
  Runs(CpuExecutor& cpu, View<const Triplet> triplets, Mirror mirror)
      : cpu_(&cpu), triplets_(triplets), mirror_(mirror), bounds_(ceil_div(triplets.size(), run_length)) {
    cpu.parallel_for(std::ssize(bounds_), triplets_worth_a_thread / run_length,
                     [&](std::int64_t begin, std::int64_t end) {
                       for (std::int64_t index = begin; index < end; ++index) {
                         Bounds bounds;
                         for (const Triplet& triplet : run(index)) {
                           bounds.rows.include(triplet.row);
                           bounds.columns.include(triplet.column);
                         }
                         bounds_[index] = bounds;
                       }
                     });
  }

  void require_within(std::int64_t rows, std::int64_t columns) const {
    const auto is_inside = [&](Index row, Index column) {
      return row >= 0 && row < rows && column >= 0 && column < columns;
    };
    for (std::int64_t index = 0; index < std::ssize(bounds_); ++index) {
      const Bounds& bounds = bounds_[index];
      if (is_inside(bounds.rows.first, bounds.columns.first) &&
          is_inside(bounds.rows.last, bounds.columns.last)) {
        continue;
      }
      for (const Triplet& triplet : run(index)) {
        if (!is_inside(triplet.row, triplet.column)) {
          throw InputError(fmt::format("the entry ({}, {}), counted from 0, is outside a matrix of {} x {}",
                                       triplet.row, triplet.column, rows, columns));
        }
      }
    }
  }

  /// Whether most runs have rows from all over a large matrix.
  bool are_scattered() const {
    const auto is_local = [&](const Bounds& bounds) {
      return bounds.rows.is_short() && (mirror_ == Mirror::none || bounds.columns.is_short());
    };
    return 2 * std::ranges::count_if(bounds_, is_local) < std::ssize(bounds_);
  }

  /// The entries, mirrored ones too, in groups of nearby rows. Within a group they keep their order.
  std::vector<Triplet> grouped(std::int64_t rows, std::int64_t parts) const {
    // Each thread writes to this many places at once, which the cache can hold.
    constexpr int group_bits = 8;
    using Places = std::array<Offset, 1 << group_bits>;
    const int shift =
        std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(rows))) - group_bits, 0);
    std::vector<Places> places(parts);
    const auto in_parts = [&](const auto& visit) {
      cpu_->parallel_for(parts, 1, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t part = begin; part < end; ++part) {
          const std::int64_t last = std::ssize(bounds_) * (part + 1) / parts;
          for (std::int64_t index = std::ssize(bounds_) * part / parts; index < last; ++index) {
            cpu_->cancellation().throw_if_requested();
            visit_all(run(index),
                      [&](const Triplet& triplet) { visit(triplet, places[part][triplet.row >> shift]++); });
          }
        }
      });
    };
    in_parts([](const Triplet& /*triplet*/, Offset /*place*/) {});
    Offset count = 0;
    for (std::size_t group = 0; group < Places().size(); ++group) {
      for (Places& of_part : places) {
        count += std::exchange(of_part[group], count);
      }
    }
    std::vector<Triplet> copy = large_zeros<Triplet>(count);
    in_parts([to = view_of(copy)](const Triplet& triplet, Offset place) { to[place] = triplet; });
    return copy;
  }

  /// Calls `visit` on every entry, mirrored ones too. Each part, from one of `starts` to the next, has its
  /// own thread.
  template <class Visit>
  void for_each(const std::vector<Index>& starts, const Visit& visit) const {
    cpu_->parallel_for(std::ssize(starts) - 1, 1, [&](std::int64_t begin, std::int64_t end) {
      const Interval owned{.first = starts[begin], .last = starts[end] - 1};
      Room room;
      for (std::int64_t index = 0; index < std::ssize(bounds_) && owned.first <= owned.last; ++index) {
        cpu_->cancellation().throw_if_requested();
        const Bounds& bounds = bounds_[index];
        if (owned.holds(bounds.rows) && (mirror_ == Mirror::none || owned.holds(bounds.columns))) {
          visit_all(run(index), visit);
          continue;
        }
        for (const Triplet& triplet : select(index, owned, room)) {
          visit(triplet);
        }
      }
    });
  }

 private:
  struct Bounds {
    Interval rows{};
    Interval columns{};
  };

  using Room = std::array<Triplet, 2 * run_length>;

  View<const Triplet> run(std::int64_t index) const {
    const std::int64_t first = index * run_length;
    return triplets_.subview(first, std::min(run_length, triplets_.size() - first));
  }

  Triplet mirrored(const Triplet& triplet) const {
    return {.row = triplet.column,
            .column = triplet.row,
            .value = mirror_ == Mirror::negated ? -triplet.value : triplet.value};
  }

  template <class Visit>
  void visit_all(View<const Triplet> triplets, const Visit& visit) const {
    for (const Triplet triplet : triplets) {
      visit(triplet);
      if (mirror_ != Mirror::none && triplet.row != triplet.column) {
        visit(mirrored(triplet));
      }
    }
  }

  // Whose row comes next cannot be predicted, so each entry is written and only the count depends on it.
  View<const Triplet> select(std::int64_t index, Interval owned, Room& room) const {
    const Bounds& bounds = bounds_[index];
    std::int64_t count = 0;
    if (mirror_ != Mirror::none && owned.meets(bounds.columns)) {
      for (const Triplet triplet : run(index)) {
        room[count] = triplet;
        count += static_cast<int>(owned.has(triplet.row));
        room[count] = mirrored(triplet);
        count +=
            static_cast<int>(owned.has(triplet.column)) & static_cast<int>(triplet.row != triplet.column);
      }
    } else if (owned.meets(bounds.rows)) {
      for (const Triplet triplet : run(index)) {
        room[count] = triplet;
        count += static_cast<int>(owned.has(triplet.row));
      }
    }
    return {room.data(), count};
  }

  CpuExecutor* cpu_;
  View<const Triplet> triplets_;
  Mirror mirror_;
  std::vector<Bounds> bounds_;
};

/// Leaves each row's entries in the order given.
void sort_by_row(CpuExecutor& cpu, const Runs& runs, std::int64_t parts, SparseMatrix<double>& matrix) {
  // A row's slot holds its count, then its start, and at last its end, which is the next row's offset.
  const View<Offset> slots = view_of(matrix.offsets).subview(1, matrix.rows);
  std::vector<Index> starts(parts + 1);
  for (std::int64_t part = 0; part <= parts; ++part) {
    starts[part] = static_cast<Index>(matrix.rows * part / parts);
  }
  runs.for_each(starts, [slots](const Triplet& triplet) { ++slots[triplet.row]; });
  Offset entries = 0;
  for (Offset& slot : slots) {
    entries += std::exchange(slot, entries);
  }

  require_memory(cpu, 8.0 * matrix.rows + 12.0 * entries, fmt::format("a matrix of {} entries", entries));
  cpu.parallel_for(2, parts > 1 ? 1 : 2, [&](std::int64_t begin, std::int64_t end) {
    if (begin == 0) {
      matrix.values = large_zeros<double>(entries);
    }
    if (end == 2) {
      matrix.indices = large_zeros<Index>(entries);
    }
  });
  for (std::int64_t part = 1; part < parts; ++part) {
    starts[part] =
        static_cast<Index>(std::ranges::lower_bound(slots, entries / parts * part) - slots.begin());
  }
  const View<Index> indices = view_of(matrix.indices);
  const View<double> values = view_of(matrix.values);
  runs.for_each(starts, [=](const Triplet& triplet) {
    const Offset place = slots[triplet.row]++;
    indices[place] = triplet.column;
    values[place] = triplet.value;
  });
}

constexpr Index unused = -1;

/// Sorts a row, keeping the order of the entries of one column.
void sort_row(View<Index> indices, View<double> values, std::vector<std::pair<Index, double>>& room) {
  constexpr std::int64_t short_row = 48;
  if (indices.size() <= short_row) {
    for (std::int64_t next = 1; next < indices.size(); ++next) {
      const Index index = indices[next];
      const double value = values[next];
      std::int64_t place = next;
      for (; place > 0 && indices[place - 1] > index; --place) {
        indices[place] = indices[place - 1];
        values[place] = values[place - 1];
      }
      indices[place] = index;
      values[place] = value;
    }
    return;
  }
  room.resize(indices.size());
  for (std::int64_t place = 0; place < indices.size(); ++place) {
    room[place] = {indices[place], values[place]};
  }
  std::ranges::stable_sort(room, {}, &std::pair<Index, double>::first);
  for (std::int64_t place = 0; place < indices.size(); ++place) {
    indices[place] = room[place].first;
    values[place] = room[place].second;
  }
}

/// Adds the later entries of a column to its first, and marks them. Returns whether there were any.
bool add_duplicates(View<Index> indices, View<double> values) {
  bool any = false;
  for (std::int64_t place = 1, kept = 0; place < indices.size(); ++place) {
    if (indices[place] == indices[kept]) {
      values[kept] += values[place];
      indices[place] = unused;
      any = true;
    } else {
      kept = place;
    }
  }
  return any;
}

/// Returns whether that left unused places.
bool order_rows(CpuExecutor& cpu, SparseMatrix<double>& matrix) {
  std::atomic<bool> has_gaps = false;
  cpu.parallel_for(matrix.rows, rows_worth_a_thread, [&](std::int64_t begin, std::int64_t end) {
    std::vector<std::pair<Index, double>> room;
    bool found_duplicates = false;
    for (std::int64_t row = begin; row < end; ++row) {
      const Offset first = matrix.offsets[row];
      const View<Index> indices = view_of(matrix.indices).subview(first, matrix.offsets[row + 1] - first);
      if (std::ranges::adjacent_find(indices, std::greater_equal()) != indices.end()) {
        cpu.cancellation().throw_if_requested();
        const View<double> values = view_of(matrix.values).subview(first, indices.size());
        sort_row(indices, values, room);
        found_duplicates = add_duplicates(indices, values) || found_duplicates;
      }
    }
    if (found_duplicates) {
      has_gaps = true;
    }
  });
  return has_gaps;
}

void close_gaps(SparseMatrix<double>& matrix) {
  Offset kept = 0;
  Offset place = 0;
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (const Offset end = matrix.offsets[row + 1]; place < end; ++place) {
      matrix.indices[kept] = matrix.indices[place];
      matrix.values[kept] = matrix.values[place];
      kept += matrix.indices[place] != unused ? 1 : 0;
    }
    matrix.offsets[row + 1] = kept;
  }
  matrix.indices.resize(kept);
  matrix.values.resize(kept);
  if (kept < place / 2) {
    matrix.indices.shrink_to_fit();
    matrix.values.shrink_to_fit();
  }
}

}  // namespace

SparseMatrix<double> assemble(CpuExecutor& cpu, std::int64_t rows, std::int64_t columns,
                              View<const Triplet> triplets, Mirror mirror) {
  if (std::min(rows, columns) < 0 || std::max(rows, columns) > most_rows) {
    throw InputError(
        fmt::format("a matrix cannot be {} x {}: each size must be from 0 to {}", rows, columns, most_rows));
  }
  const Runs runs(cpu, triplets, mirror);
  runs.require_within(rows, columns);
  require_memory(cpu, 8.0 * rows, fmt::format("a matrix of {} rows", rows));
  SparseMatrix<double> matrix{.rows = rows, .columns = columns, .offsets = large_zeros<Offset>(rows + 1)};
  const auto parts = std::clamp<std::int64_t>(triplets.size() / triplets_worth_a_thread, 1, cpu.threads());
  // The triplets, their copy and the matrix, if each has a mirror.
  constexpr std::int64_t bytes_with_copy = 3 * sizeof(Triplet) + 24;
  if (runs.are_scattered() && 8 * rows + bytes_with_copy * triplets.size() < cpu.available_memory()) {
    const std::vector<Triplet> grouped = runs.grouped(rows, parts);
    sort_by_row(cpu, Runs(cpu, view_of(grouped), Mirror::none), parts, matrix);
  } else {
    sort_by_row(cpu, runs, parts, matrix);
  }
  if (order_rows(cpu, matrix)) {
    close_gaps(matrix);
  }
  return matrix;
}

SparseMatrix<double> from_triplets(CpuExecutor& cpu, std::int64_t rows, std::int64_t columns,
                                   View<const Triplet> triplets) {
  return assemble(cpu, rows, columns, triplets, Mirror::none);
}

}  // namespace headrace::linalg

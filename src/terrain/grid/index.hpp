// Points in two levels: strips of equally many from south to north, each in order from west to east. Both
// follow the points' density. A search from far off to one side still looks into every strip.
#pragma once

#include <cstdint>

#include "headrace/core/buffer.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/view.hpp"
#include "terrain/summary.hpp"

namespace headrace::terrain {

struct alignas(16) Spot {
  double x;
  double y;
};

struct Strip {
  double south;
  double north;

  HEADRACE_HOST_DEVICE double gap_to(double y) const {
    return y < south ? south - y : (y > north ? y - north : 0);
  }
};

/// The first number from `first` to `end` at which `is_before` fails, as it does at all later ones.
template <class IsBefore>
HEADRACE_HOST_DEVICE std::int32_t first_not_before(std::int32_t first, std::int32_t end,
                                                   const IsBefore& is_before) {
  std::int32_t count = end - first;
  for (; count > 1; count -= count / 2) {
    first = is_before(first + count / 2) ? first + count / 2 : first;
  }
  return count > 0 && is_before(first) ? first + 1 : first;
}

/// Distances are squared. Rounding keeps the order of gaps and distances, so no point is missed.
struct Index {
  View<const Spot> spots;
  View<const double> values;
  View<const Strip> strips;
  std::int64_t strip_size;

  HEADRACE_HOST_DEVICE std::int32_t strip_count() const { return static_cast<std::int32_t>(strips.size()); }
  HEADRACE_HOST_DEVICE std::int32_t begin_of(std::int32_t strip) const {
    return static_cast<std::int32_t>(strip * strip_size < spots.size() ? strip * strip_size : spots.size());
  }

  /// Calls `visit(point, dx, dy, distance)` for the points no farther than `reach`, in the order of the
  /// index, while that returns true.
  template <class Visit>
  HEADRACE_HOST_DEVICE void visit_within(Spot centre, double reach, const Visit& visit) const {
    std::int32_t strip = first_not_before(0, strip_count(), [&](std::int32_t other) {
      const double gap = centre.y - strips[other].north;
      return gap > 0 && gap * gap > reach;
    });
    for (; strip < strip_count(); ++strip) {
      const double gap = strips[strip].gap_to(centre.y);
      if (gap * gap > reach) {
        return;
      }
      const std::int32_t end = begin_of(strip + 1);
      std::int32_t point = first_not_before(begin_of(strip), end, [&](std::int32_t other) {
        const double dx = spots[other].x - centre.x;
        return (dx < 0) & (dx * dx + gap * gap > reach);
      });
      for (; point < end; ++point) {
        const Spot spot = spots[point];
        const double dx = spot.x - centre.x;
        const double dy = spot.y - centre.y;
        if (dx * dx + gap * gap > reach) {
          break;
        }
        if (dx * dx + dy * dy <= reach && !visit(point, dx, dy, dx * dx + dy * dy)) {
          return;
        }
      }
    }
  }

  /// Calls `offer(dx, dy, distance)` for the points nearer than `reach()`, which may shrink on the way. It
  /// works outward from the centre.
  template <class Reach, class Offer>
  HEADRACE_HOST_DEVICE void close_in(Spot centre, const Reach& reach, const Offer& offer) const {
    std::int32_t above = first_not_before(0, strip_count(),
                                          [&](std::int32_t other) { return strips[other].north < centre.y; });
    std::int32_t below = above - 1;
    while (below >= 0 || above < strip_count()) {
      const bool goes_up = below < 0 || (above < strip_count() &&
                                         strips[above].gap_to(centre.y) <= strips[below].gap_to(centre.y));
      const std::int32_t strip = goes_up ? above++ : below--;
      const double gap = strips[strip].gap_to(centre.y);
      if (gap * gap >= reach()) {
        return;
      }
      const std::int32_t first = begin_of(strip);
      const std::int32_t end = begin_of(strip + 1);
      std::int32_t east =
          first_not_before(first, end, [&](std::int32_t other) { return spots[other].x < centre.x; });
      std::int32_t west = east - 1;
      while (west >= first || east < end) {
        const bool goes_east =
            west < first || (east < end && spots[east].x - centre.x <= centre.x - spots[west].x);
        const Spot spot = spots[goes_east ? east : west];
        east += goes_east ? 1 : 0;
        west -= goes_east ? 0 : 1;
        const double dx = spot.x - centre.x;
        const double dy = spot.y - centre.y;
        if (dx * dx + gap * gap >= reach()) {
          break;
        }
        if (dx * dx + dy * dy < reach()) {
          offer(dx, dy, dx * dx + dy * dy);
        }
      }
    }
  }
};

struct IndexArrays {
  Buffer<Spot> spots;
  Buffer<double> values;
  Buffer<Strip> strips;
  std::int64_t strip_size;

  Index view() const { return {spots.view(), values.view(), strips.view(), strip_size}; }
};

struct Extent {
  Summary x;
  Summary y;
};

// The coordinates are x, y and z of each point in turn, in the executor's memory.

/// Throws InputError, naming the point, unless all are finite.
Extent extent_of(CpuExecutor& device, View<const double> coordinates);
Extent extent_of(GpuExecutor& device, View<const double> coordinates);

/// Points at one spot keep their order.
IndexArrays build_index(CpuExecutor& device, View<const double> coordinates, const Extent& extent);
IndexArrays build_index(GpuExecutor& device, View<const double> coordinates, const Extent& extent);

Summary summarize_cells(CpuExecutor& device, View<const double> cells);
Summary summarize_cells(GpuExecutor& device, View<const double> cells);

}  // namespace headrace::terrain

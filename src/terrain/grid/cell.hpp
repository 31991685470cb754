// The value of one cell. A first search finds how far its neighbourhood reaches, and a second weighs what is
// within that, so that no list of neighbours is kept. Distances are squared.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "headrace/core/executor.hpp"
#include "terrain/grid/index.hpp"
#include "terrain/lattice.hpp"

namespace headrace::terrain {

/// A Weighting as kernels use it.
struct Rule {
  double power;
  double smoothing;
  double reach;  ///< Of the ellipse's longer axis, or infinite.
  bool is_ellipse;
  double cosine;
  double sine;
  double first_axis;
  double second_axis;
  std::int32_t nearest;  ///< 0 for all.
  std::int64_t least_points;
  double on_centre;  ///< A point nearer than this, with the smoothing, decides alone.

  /// Of a point within reach.
  HEADRACE_HOST_DEVICE bool admits(double dx, double dy) const {
    if (!is_ellipse) {
      return true;
    }
    const double along = dx * cosine + dy * sine;
    const double across = dy * cosine - dx * sine;
    return second_axis * along * along + first_axis * across * across <= first_axis * second_axis;
  }
};

struct Gridding {
  Index index;
  Rule rule;
  Lattice lattice;
  Spot corner;  ///< North-west.
  double cell_width;
  double cell_height;
  View<double> cells;

  HEADRACE_HOST_DEVICE Spot centre_of(double column, double row) const {
    return {corner.x + (column + 0.5) * cell_width, corner.y - (row + 0.5) * cell_height};
  }
};

/// All points nearer than `reach`, and the first `ties` in the index of those just as far.
struct Neighbourhood {
  double reach;
  std::int32_t ties;
};

inline constexpr int most_in_registers = 16;

/// The nearest distances are kept in rising order, after as many of -1 as there are places to spare.
HEADRACE_HOST_DEVICE inline Neighbourhood nearest_few(const Index& index, const Rule& rule, Spot centre,
                                                      int count) {
  double best[most_in_registers];
  for (int place = 0; place < most_in_registers; ++place) {
    best[place] = place + count < most_in_registers ? -1 : rule.reach;
  }
  const auto insert = [&](double dx, double dy, double distance) {
    if (rule.admits(dx, dy)) {
      for (int place = most_in_registers - 1; place > 0; --place) {
        const double lesser = distance < best[place] ? distance : best[place];
        best[place] = best[place - 1] > lesser ? best[place - 1] : lesser;
      }
      best[0] = distance < best[0] ? distance : best[0];
    }
  };
  index.close_in(centre, [&] { return best[most_in_registers - 1]; }, insert);
  Neighbourhood found{best[most_in_registers - 1], 0};
  for (const double distance : best) {
    found.ties += distance == found.reach ? 1 : 0;
  }
  return found;
}

/// Beyond a few, it widens the reach until that holds enough, and then bisects its bits.
HEADRACE_HOST_DEVICE inline Neighbourhood neighbourhood_of(const Index& index, const Rule& rule,
                                                           Spot centre) {
  if (rule.nearest == 0) {
    return {rule.reach, INT32_MAX};
  }
  const Neighbourhood few =
      nearest_few(index, rule, centre, rule.nearest < most_in_registers ? rule.nearest : most_in_registers);
  if (rule.nearest <= most_in_registers) {
    return few;
  }
  constexpr std::int64_t doubling = std::int64_t{1} << 52;
  const auto limit = std::bit_cast<std::int64_t>(rule.reach);
  std::int64_t low = std::bit_cast<std::int64_t>(few.reach) - 1;
  std::int32_t within_low = most_in_registers - few.ties;
  std::int64_t high = -1;
  while (high != low + 1 || high < 0) {
    const std::int64_t tried =
        high >= 0 ? low + (high - low) / 2 : (limit - doubling > low ? low + doubling : limit);
    std::int32_t within = 0;
    index.visit_within(centre, std::bit_cast<double>(tried), [&](std::int32_t, double dx, double dy, double) {
      within += rule.admits(dx, dy) ? 1 : 0;
      return within <= rule.nearest;
    });
    if (within == rule.nearest || (within < rule.nearest && tried == limit)) {
      return {std::bit_cast<double>(tried), INT32_MAX};
    }
    (within < rule.nearest ? low : high) = tried;
    within_low = within < rule.nearest ? within : within_low;
  }
  return {std::bit_cast<double>(high), rule.nearest - within_low};
}

HEADRACE_HOST_DEVICE inline double value_at(const Index& index, const Rule& rule, Spot centre) {
  Neighbourhood near = neighbourhood_of(index, rule, centre);
  double weighted = 0;
  double weights = 0;
  std::int32_t points = 0;
  std::int32_t on_centre = -1;
  index.visit_within(centre, near.reach, [&](std::int32_t point, double dx, double dy, double distance) {
    if (!rule.admits(dx, dy) || (distance == near.reach && near.ties-- <= 0)) {
      return true;
    }
    const double smoothed = distance + rule.smoothing;
    const double weight = rule.power == 2 ? 1 / smoothed : std::exp(-rule.power / 2 * std::log(smoothed));
    on_centre = on_centre < 0 && smoothed < rule.on_centre ? point : on_centre;
    weighted += weight * index.values[point];
    weights += weight;
    ++points;
    return true;
  });
  if (on_centre >= 0) {
    return index.values[on_centre];
  }
  return points >= rule.least_points && weights > 0 ? weighted / weights : no_number<double>;
}

/// Fills the cells of some rows.
void interpolate(CpuExecutor& cpu, const Gridding& job, std::int32_t first_row, std::int32_t rows);
void interpolate(GpuExecutor& gpu, const Gridding& job, std::int32_t first_row, std::int32_t rows);

}  // namespace headrace::terrain

// A thread takes a tile of cells, and searches the index once for all points that any of them can need. Each
// lane then has a cell, and all meet those points in turn. Where cells are so large that they share few
// points, the tile is cut smaller, down to single cells.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "headrace/core/integers.hpp"
#include "terrain/grid/cell.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "terrain/grid/cpu_tiles.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#ifndef HEADRACE_GRID_TILES
#define HEADRACE_GRID_TILES
namespace headrace::terrain {
namespace {

constexpr int most_in_lanes = 128;
/// The cells that meet the points together, at most.
constexpr int patch_columns = 4;
constexpr int patch_rows = 2;
constexpr int patch_cells = patch_columns * patch_rows;

struct Candidate {
  Spot spot;
  double value;
};

/// Two searches' results. The second is taken from the first, and is a little larger than a patch needs.
struct Candidates {
  std::vector<Candidate> of_tile;
  std::vector<Candidate> of_patch;
};

struct Tile {
  std::int64_t column;
  std::int64_t row;
  int side;
};

}  // namespace
}  // namespace headrace::terrain
#endif

HWY_BEFORE_NAMESPACE();
namespace headrace::terrain::HWY_NAMESPACE {
namespace {

namespace simd = hwy::HWY_NAMESPACE;
using Doubles = simd::CappedTag<double, patch_cells>;
using Lanes = simd::Vec<Doubles>;
constexpr Doubles tag;

/// Infinite for a point outside the ellipse.
HWY_INLINE Lanes distances(const Rule& rule, Spot spot, Lanes x, Lanes y) {
  const Lanes dx = simd::Sub(simd::Set(tag, spot.x), x);
  const Lanes dy = simd::Sub(simd::Set(tag, spot.y), y);
  const Lanes distance = simd::Add(simd::Mul(dx, dx), simd::Mul(dy, dy));
  if (!rule.is_ellipse) {
    return distance;
  }
  const Lanes cosine = simd::Set(tag, rule.cosine);
  const Lanes sine = simd::Set(tag, rule.sine);
  const Lanes along = simd::Add(simd::Mul(dx, cosine), simd::Mul(dy, sine));
  const Lanes across = simd::Sub(simd::Mul(dy, cosine), simd::Mul(dx, sine));
  const Lanes measure = simd::Add(simd::Mul(simd::Mul(simd::Set(tag, rule.second_axis), along), along),
                                  simd::Mul(simd::Mul(simd::Set(tag, rule.first_axis), across), across));
  return simd::IfThenElse(simd::Le(measure, simd::Set(tag, rule.first_axis * rule.second_axis)), distance,
                          simd::Set(tag, infinity<double>));
}

/// As `nearest_few`. With a count that is a constant, the list stays in registers.
template <int fixed_count>
HWY_INLINE void find_nearest(const Rule& rule, View<const Candidate> candidates, Lanes x, Lanes y,
                             Lanes& reach, Lanes& ties) {
  const int count = fixed_count > 0 ? fixed_count : rule.nearest;
  Lanes best[fixed_count > 0 ? fixed_count : most_in_lanes];
  for (int place = 0; place < count; ++place) {
    best[place] = reach;
  }
  for (const Candidate& candidate : candidates) {
    const Lanes distance = distances(rule, candidate.spot, x, y);
    for (int place = count - 1; place > 0; --place) {
      best[place] = simd::Max(best[place - 1], simd::Min(best[place], distance));
    }
    best[0] = simd::Min(best[0], distance);
  }
  reach = best[count - 1];
  ties = simd::Zero(tag);
  for (int place = 0; place < count; ++place) {
    ties = simd::Add(ties, simd::IfThenElseZero(simd::Eq(best[place], reach), simd::Set(tag, 1)));
  }
}

/// As `value_at`.
Lanes values_at(const Rule& given, View<const Candidate> candidates, Lanes x, Lanes y) {
  constexpr int usual_count = 12;
  const Rule rule = given;
  const Lanes zero = simd::Zero(tag);
  const Lanes one = simd::Set(tag, 1);
  Lanes reach = simd::Set(tag, rule.reach);
  Lanes ties = simd::Set(tag, infinity<double>);
  if (rule.nearest == usual_count) {
    find_nearest<usual_count>(rule, candidates, x, y, reach, ties);
  } else if (rule.nearest > 0) {
    find_nearest<0>(rule, candidates, x, y, reach, ties);
  }

  Lanes weighted = zero;
  Lanes weights = zero;
  Lanes points = zero;
  Lanes on_centre = simd::Set(tag, no_number<double>);
  for (const Candidate& candidate : candidates) {
    const Lanes distance = distances(rule, candidate.spot, x, y);
    const auto is_tie = simd::Eq(distance, reach);
    const auto is_taken = simd::Or(simd::Lt(distance, reach), simd::And(is_tie, simd::Gt(ties, zero)));
    ties = simd::Sub(ties, simd::IfThenElseZero(is_tie, one));
    const Lanes smoothed = simd::Add(distance, simd::Set(tag, rule.smoothing));
    const Lanes weight = simd::IfThenElseZero(
        is_taken, rule.power == 2
                      ? simd::Div(one, smoothed)
                      : simd::Exp(tag, simd::Mul(simd::Set(tag, -rule.power / 2), simd::Log(tag, smoothed))));
    const Lanes value = simd::Set(tag, candidate.value);
    if (const auto is_on = simd::Lt(smoothed, simd::Set(tag, rule.on_centre)); !simd::AllFalse(tag, is_on)) {
      on_centre =
          simd::IfThenElse(simd::And(simd::And(is_on, is_taken), simd::IsNaN(on_centre)), value, on_centre);
    }
    weighted = simd::Add(weighted, simd::Mul(weight, value));
    weights = simd::Add(weights, weight);
    points = simd::Add(points, simd::IfThenElseZero(is_taken, one));
  }
  const auto has_data = simd::And(simd::Ge(points, simd::Set(tag, static_cast<double>(rule.least_points))),
                                  simd::Gt(weights, zero));
  return simd::IfThenElse(simd::And(has_data, simd::IsNaN(on_centre)), simd::Div(weighted, weights),
                          on_centre);
}

void interpolate_patch(const Gridding& job, View<const Candidate> candidates, std::int64_t column,
                       std::int64_t row, std::int64_t end_row) {
  HWY_ALIGN double x[patch_cells];
  HWY_ALIGN double y[patch_cells];
  HWY_ALIGN double values[patch_cells];
  for (int cell = 0; cell < patch_cells; ++cell) {
    const std::int64_t own_row = row + cell / patch_columns;
    const Spot centre =
        job.centre_of(static_cast<double>(column + cell % patch_columns), static_cast<double>(own_row));
    x[cell] = centre.x;
    y[cell] = centre.y;
  }
  for (std::size_t first = 0; first < patch_cells; first += simd::Lanes(tag)) {
    simd::Store(values_at(job.rule, candidates, simd::Load(tag, x + first), simd::Load(tag, y + first)), tag,
                values + first);
  }
  for (int cell = 0; cell < patch_cells; ++cell) {
    if (column + cell % patch_columns < job.lattice.width && row + cell / patch_columns < end_row) {
      job.cells[(row + cell / patch_columns) * job.lattice.width + column + cell % patch_columns] =
          values[cell];
    }
  }
}

}  // namespace
}  // namespace headrace::terrain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::terrain {
namespace {

HWY_EXPORT(interpolate_patch);

constexpr int largest_tile = 8;

/// From the middle of a block of cells to the centre of its farthest, with room for the rounding of both.
double half_diagonal(const Gridding& job, Spot middle, int columns, int rows) {
  const double width = (columns - 1) * job.cell_width;
  const double height = (rows - 1) * job.cell_height;
  return std::sqrt(width * width + height * height) / 2 +
         1e-14 * (std::abs(middle.x) + std::abs(middle.y) + std::abs(job.corner.x) + std::abs(job.corner.y));
}

double squared_with_room(double length) {
  return length * length * (1 + 1e-12);
}

/// The rows of one thread's task.
class Band {
 public:
  Band(const Gridding& job, std::int64_t end_row) : job_(&job), end_row_(end_row) {}

  void take(const Tile& tile) {
    const Gridding& job = *job_;
    if (tile.column >= job.lattice.width || tile.row >= end_row_) {
      return;
    }
    if (tile.side < patch_columns || job.rule.nearest > most_in_lanes) {
      take_singly(tile);
      return;
    }
    const Spot middle = middle_of(tile.column, tile.row, tile.side, tile.side);
    const double radius = std::sqrt(job.rule.reach);
    // An ellipse that has moved need not hold the same points, so there the nearest bound nothing.
    const double nearest =
        job.rule.is_ellipse ? radius : std::sqrt(neighbourhood_of(job.index, job.rule, middle).reach);
    const double spread = half_diagonal(job, middle, tile.side, tile.side);
    if (spread > (tile.side > patch_columns ? 1 : 2.5) * nearest ||
        !gather(middle, std::min(nearest + spread, radius) + spread)) {
      const int half = tile.side / 2;
      for (int quarter = 0; quarter < 4; ++quarter) {
        take({tile.column + quarter % 2 * half, tile.row + quarter / 2 * half, half});
      }
      return;
    }
    for (std::int64_t row = tile.row; row < std::min(tile.row + tile.side, end_row_); row += patch_rows) {
      for (std::int64_t column = tile.column; column < tile.column + tile.side; column += patch_columns) {
        take_patch(column, row, middle, nearest);
      }
    }
  }

 private:
  /// False if the points are far more than a cell takes, as they are when a tile sees a cluster from afar.
  bool gather(Spot middle, double radius) {
    const Index& index = job_->index;
    const bool takes_all = job_->rule.nearest == 0 || job_->rule.is_ellipse;
    const std::int64_t most = takes_all ? index.spots.size() : 400 + 20 * job_->rule.nearest;
    std::vector<Candidate>& found = candidates_.of_tile;
    found.clear();
    index.visit_within(middle, squared_with_room(radius), [&](std::int32_t point, double, double, double) {
      found.push_back({index.spots[point], index.values[point]});
      return std::ssize(found) <= most;
    });
    return std::ssize(found) <= most;
  }

  Spot middle_of(std::int64_t column, std::int64_t row, int columns, int rows) const {
    return job_->centre_of(static_cast<double>(column) + (columns - 1) / 2.0,
                           static_cast<double>(row) + (rows - 1) / 2.0);
  }

  /// A cell's nearest points are no farther than those of the tile's middle, plus its own way from there.
  void take_patch(std::int64_t column, std::int64_t row, Spot tile_middle, double nearest) {
    const Spot middle = middle_of(column, row, patch_columns, patch_rows);
    const auto distance_to = [&](Spot spot) {
      return (spot.x - middle.x) * (spot.x - middle.x) + (spot.y - middle.y) * (spot.y - middle.y);
    };
    const double spread = half_diagonal(*job_, middle, patch_columns, patch_rows);
    const double reach = squared_with_room(
        std::min(nearest + std::sqrt(distance_to(tile_middle)) + spread, std::sqrt(job_->rule.reach)) +
        spread);
    View<const Candidate> kept = view_of(candidates_.of_tile);
    if (std::isfinite(reach)) {
      candidates_.of_patch.resize(std::max(candidates_.of_patch.size(), candidates_.of_tile.size()));
      std::int64_t count = 0;
      for (const Candidate& candidate : candidates_.of_tile) {
        candidates_.of_patch[count] = candidate;
        count += distance_to(candidate.spot) <= reach ? 1 : 0;
      }
      kept = {candidates_.of_patch.data(), count};
    }
    HWY_DYNAMIC_DISPATCH(interpolate_patch)(*job_, kept, column, row, end_row_);
  }

  void take_singly(const Tile& tile) const {
    const std::int64_t end_column = std::min<std::int64_t>(tile.column + tile.side, job_->lattice.width);
    for (std::int64_t row = tile.row; row < std::min(tile.row + tile.side, end_row_); ++row) {
      for (std::int64_t column = tile.column; column < end_column; ++column) {
        job_->cells[row * job_->lattice.width + column] =
            value_at(job_->index, job_->rule, middle_of(column, row, 1, 1));
      }
    }
  }

  const Gridding* job_;
  std::int64_t end_row_;
  Candidates candidates_;
};

}  // namespace

void interpolate(CpuExecutor& cpu, const Gridding& job, std::int32_t first_row, std::int32_t rows) {
  const std::int64_t across = ceil_div(job.lattice.width, largest_tile);
  cpu.parallel_for(across * ceil_div(rows, largest_tile), 4, [&](std::int64_t begin, std::int64_t end) {
    Band band(job, first_row + rows);
    for (std::int64_t tile = begin; tile < end; ++tile) {
      cpu.cancellation().throw_if_requested();
      band.take({tile % across * largest_tile, first_row + tile / across * largest_tile, largest_tile});
    }
  });
}

}  // namespace headrace::terrain
#endif

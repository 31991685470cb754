#include "flow/shallow/rises.hpp"

#include <algorithm>
#include <cmath>

namespace headrace::flow {
namespace {

using Kind = Opening::Kind;

double cell_length(const io::RasterLayout& layout, int side) {
  return side < 2 ? layout.cell_width : layout.cell_height;
}

/// How much the bed falls toward a side from cell to cell, over the shortest of some stretches in which it
/// does, or 0.
double mean_fall(const Terrain& terrain, int side, std::int64_t cell) {
  constexpr double least_slope = 1e-5;
  const io::RasterLayout& layout = terrain.layout;
  const std::int64_t inward = (side < 2 ? 1 : layout.width) * (side % 2 == 0 ? 1 : -1);
  const std::int64_t most = (side < 2 ? layout.width : layout.height) - 1;
  for (std::int64_t stretch = 8; most > 0 && stretch < std::max<std::int64_t>(2 * most, 9); stretch *= 2) {
    const std::int64_t cells = std::min(stretch, most);
    const double fall = (terrain.bed[cell + cells * inward] - terrain.bed[cell]) / static_cast<double>(cells);
    if (fall > least_slope * cell_length(layout, side)) {
      return fall;
    }
  }
  return 0;
}

bool has_sources(const ShallowProblem& problem) {
  return !problem.inflows.empty() ||
         std::ranges::any_of(problem.rain.values, [](double rate) { return rate > 0; }) ||
         std::ranges::count(problem.options.openings, Kind::inflow, &Opening::kind) > 0;
}

/// The water that is joined to a wet cell at the start. Its cells are marked as seen.
std::vector<std::int64_t> water_joined_to(const ShallowProblem& problem, std::int64_t first,
                                          std::vector<bool>& is_seen) {
  const std::int64_t width = problem.terrain.layout.width;
  std::vector<std::int64_t> cells{first};
  is_seen[first] = true;
  for (std::size_t next = 0; next < cells.size(); ++next) {
    const std::int64_t cell = cells[next];
    for (const std::int64_t other : {cell % width > 0 ? cell - 1 : -1,
                                     cell % width + 1 < width ? cell + 1 : -1, cell - width, cell + width}) {
      if (other >= 0 && other < std::ssize(is_seen) && !is_seen[other] && problem.depth[other] > 0) {
        is_seen[other] = true;
        cells.push_back(other);
      }
    }
  }
  return cells;
}

bool is_lake(const ShallowProblem& problem, const std::vector<std::int64_t>& cells) {
  constexpr double tolerance = 1e-3;
  const auto level = [&](std::int64_t cell) { return problem.terrain.bed[cell] + problem.depth[cell]; };
  const auto moves = [&](std::int64_t cell) {
    return std::ranges::any_of(
        problem.discharges, [&](const std::vector<double>& all) { return !all.empty() && all[cell] != 0; });
  };
  const auto [low, high] = std::ranges::minmax(cells, {}, level);
  return level(high) - level(low) < tolerance && std::ranges::none_of(cells, moves);
}

/// Only a fall beyond a free edge balances friction, so without one a river would be dammed there. But a lake
/// that stands at a level edge is to stay.
class Falls {
 public:
  explicit Falls(const ShallowProblem& problem)
      : problem_(&problem), is_fed_(has_sources(problem)), is_in_lake_(problem.depth.size()) {
    const bool may_have_lakes =
        !is_fed_ && std::ranges::count(problem.options.openings, Kind::stage, &Opening::kind) == 0;
    const auto along = openings_along(problem.terrain, problem.options.openings);
    std::vector<bool> is_seen(problem.depth.size());
    for (int side = 0; side < 4; ++side) {
      std::int64_t falling_less_level = 0;
      for (std::int64_t place = 0; place < std::ssize(along[side]); ++place) {
        if (along[side][place] == nullptr || along[side][place]->kind != Kind::free) {
          continue;
        }
        const std::int64_t cell = cell_along(problem.terrain.layout, side, place);
        falling_less_level += mean_fall(problem.terrain, side, cell) > 0 ? 1 : -1;
        if (may_have_lakes && problem.depth[cell] > 0 && !is_seen[cell]) {
          mark_if_lake(water_joined_to(problem, cell, is_seen));
        }
      }
      has_way_out_ = has_way_out_ || falling_less_level > 0;
    }
  }

  double least_beyond(int side, std::int64_t cell) const {
    constexpr double slope_if_none = 1e-3;
    const double friction =
        problem_->manning.empty() ? problem_->resistance.manning : problem_->manning[cell];
    const bool is_dry = problem_->depth[cell] == 0;
    if (problem_->is_debris || friction == 0 || is_in_lake_[cell]) {
      return 0;
    }
    const double fall = mean_fall(problem_->terrain, side, cell);
    return fall == 0 && !has_way_out_ && (is_fed_ || is_dry)
               ? slope_if_none * cell_length(problem_->terrain.layout, side)
               : fall;
  }

 private:
  void mark_if_lake(const std::vector<std::int64_t>& cells) {
    if (is_lake(*problem_, cells)) {
      std::ranges::for_each(cells, [&](std::int64_t cell) { is_in_lake_[cell] = true; });
    }
  }

  const ShallowProblem* problem_;
  bool is_fed_;
  std::vector<bool> is_in_lake_;
  bool has_way_out_ = false;  ///< Whether the bed falls toward most of some free edge.
};

std::vector<double> rises_along(const ShallowProblem& problem, const Falls& falls, int axis) {
  const io::RasterLayout& layout = problem.terrain.layout;
  const std::vector<double>& bed = problem.terrain.bed;
  const std::int64_t pitch = layout.width + 4;
  const std::int64_t next = axis == 0 ? 1 : layout.width;
  const auto place_of = [&](std::int64_t cell) {
    return (cell / layout.width + 2) * pitch + cell % layout.width + 2;
  };
  std::vector<double> rises(pitch * (layout.height + 4), -wall_rise);
  for (std::int64_t row = 0; row < layout.height; ++row) {
    for (std::int64_t column = 0; column < layout.width; ++column) {
      const std::int64_t cell = row * layout.width + column;
      const bool has_next =
          (axis == 0 ? column + 1 < layout.width : row + 1 < layout.height) && !std::isnan(bed[cell + next]);
      rises[(row + 2) * pitch + column + 2] = std::isnan(bed[cell]) ? -wall_rise
                                              : has_next            ? bed[cell + next] - bed[cell]
                                                                    : wall_rise;
    }
  }
  const auto along = openings_along(problem.terrain, problem.options.openings);
  const std::int64_t back = axis == 0 ? 1 : pitch;
  for (int high = 0; high < 2; ++high) {
    const int side = 2 * axis + high;
    const int inward = 1 - 2 * high;
    for (std::int64_t place = 0; place < std::ssize(along[side]); ++place) {
      const std::int64_t cell = cell_along(layout, side, place);
      const std::int64_t edge = place_of(cell) - (1 - high) * back;
      const Kind kind = along[side][place] != nullptr ? along[side][place]->kind : Kind::wall;
      if (kind == Kind::stage) {
        rises[edge] = 0;
      } else if (kind == Kind::free) {
        const double inner = rises[edge + inward * back];
        const double last_fall = std::abs(inner) < wall_rise / 2 ? inward * inner : 0;
        rises[edge] = rises[edge - inward * back] =
            inward * std::max(last_fall, falls.least_beyond(side, cell));
      }
    }
  }
  return rises;
}

}  // namespace

std::array<std::vector<double>, 2> rises_of(const ShallowProblem& problem) {
  const Falls falls(problem);
  return {rises_along(problem, falls, 0), rises_along(problem, falls, 1)};
}

}  // namespace headrace::flow

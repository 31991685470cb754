#include "terrain/reference.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <numbers>
#include <queue>
#include <utility>

namespace headrace::terrain::reference {
namespace {

/// In the order in which ties are settled.
constexpr std::array codes_in_order{128, 1, 2, 4, 8, 16, 32, 64};

double slope(const io::RasterLayout& layout, const Cells& heights, std::int64_t cell, int code) {
  const std::int64_t other = downstream(layout, cell, code);
  const double across = other % layout.width != cell % layout.width ? layout.cell_width : 0;
  const double along = other / layout.width != cell / layout.width ? layout.cell_height : 0;
  return other < 0 ? 0 : (heights[cell] - heights[other]) / std::sqrt(across * across + along * along);
}

}  // namespace

std::int64_t downstream(const io::RasterLayout& layout, std::int64_t cell, int code) {
  constexpr std::array east{1, 1, 0, -1, -1, -1, 0, 1};
  constexpr std::array south{0, 1, 1, 1, 0, -1, -1, -1};
  if (!std::has_single_bit(static_cast<unsigned>(code))) {
    return -1;
  }
  const std::int64_t column = cell % layout.width + east.at(std::countr_zero(static_cast<unsigned>(code)));
  const std::int64_t row = cell / layout.width + south.at(std::countr_zero(static_cast<unsigned>(code)));
  return column < 0 || row < 0 || column >= layout.width || row >= layout.height
             ? -1
             : row * layout.width + column;
}

Cells fill(const io::RasterLayout& layout, const Cells& heights, Holes holes) {
  Cells filled = heights;
  std::vector<bool> reached(heights.size());
  using Entry = std::pair<double, std::int64_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  const auto reach = [&](std::int64_t cell, double level) {
    reached[cell] = true;
    filled[cell] = std::max(heights[cell], level);
    queue.emplace(std::isnan(heights[cell]) ? -HUGE_VAL : filled[cell], cell);
  };
  for (std::int64_t cell = 0; cell < layout.cells(); ++cell) {
    const auto leaves = [&](int code) { return downstream(layout, cell, code) < 0; };
    if (std::ranges::any_of(codes_in_order, leaves) ||
        (holes == Holes::outlet && std::isnan(heights[cell]))) {
      reach(cell, -HUGE_VAL);
    }
  }
  while (!queue.empty()) {
    const auto [level, cell] = queue.top();
    queue.pop();
    for (const int code : codes_in_order) {
      const std::int64_t other = downstream(layout, cell, code);
      if (other >= 0 && !reached[other] && (!std::isnan(heights[other]) || std::isnan(heights[cell]))) {
        reach(other, level);
      }
    }
  }
  return filled;
}

int steepest(const io::RasterLayout& layout, const Cells& heights, std::int64_t cell) {
  int best = 0;
  for (const int code : codes_in_order) {
    best = slope(layout, heights, cell, code) > slope(layout, heights, cell, best) ? code : best;
  }
  return best;
}

Cells accumulate(const io::RasterLayout& layout, const Cells& heights, const std::vector<std::uint8_t>& codes,
                 const AccumulateOptions& options) {
  std::vector<std::vector<std::pair<std::int64_t, double>>> shares(heights.size());
  std::vector<int> inflows(heights.size());
  Cells flow(heights.size());
  for (std::int64_t cell = 0; cell < layout.cells(); ++cell) {
    const double weight = options.weights.empty() ? 1 : options.weights[cell];
    flow[cell] = std::isnan(heights[cell]) ? heights[cell] : (std::isnan(weight) ? 0 : weight);
    const int best = steepest(layout, heights, cell);
    for (const int code : codes_in_order) {
      const double own = slope(layout, heights, cell, code);
      if (best == 0 ? code == codes[cell] : (options.method == FlowMethod::d8 ? code == best : own > 0)) {
        shares[cell].emplace_back(downstream(layout, cell, code),
                                  best == 0 ? 1 : std::pow(own, options.exponent));
        ++inflows.at(shares[cell].back().first);
      }
    }
  }
  std::vector<std::int64_t> order;
  for (std::int64_t cell = 0; cell < layout.cells(); ++cell) {
    if (inflows[cell] == 0) {
      order.push_back(cell);
    }
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    double total = 0;
    for (const auto& share : shares[order[next]]) {
      total += share.second;
    }
    for (const auto& [receiver, share] : shares[order[next]]) {
      flow[receiver] += flow[order[next]] * (share / total);
      if (--inflows[receiver] == 0) {
        order.push_back(receiver);
      }
    }
  }
  return order.size() == flow.size() ? flow : Cells(flow.size(), std::nan(""));
}

Cells grid(const io::RasterLayout& layout, const std::vector<double>& points, const Weighting& weighting) {
  Cells cells;
  const double angle = weighting.angle * std::numbers::pi / 180;
  for (std::int64_t cell = 0; cell < layout.cells(); ++cell) {
    const std::int64_t row = cell / layout.width;
    const double x = layout.west + (static_cast<double>(cell % layout.width) + 0.5) * layout.cell_width;
    const double y = layout.north - (static_cast<double>(row) + 0.5) * layout.cell_height;
    std::vector<std::pair<double, double>> near;
    for (std::size_t first = 0; first < points.size(); first += 3) {
      const double dx = points[first] - x;
      const double dy = points[first + 1] - y;
      if (weighting.radius1 == 0 ||
          std::hypot((dx * std::cos(angle) + dy * std::sin(angle)) / weighting.radius1,
                     (dy * std::cos(angle) - dx * std::sin(angle)) / weighting.radius2) <= 1) {
        near.emplace_back(dx * dx + dy * dy + weighting.smoothing * weighting.smoothing, points[first + 2]);
      }
    }
    std::ranges::sort(near);
    near.resize(weighting.max_points > 0 ? std::min<std::size_t>(near.size(), weighting.max_points)
                                         : near.size());
    double weighted = 0;
    double weights = 0;
    for (const auto& [distance, value] : near) {
      weighted += value * std::pow(distance, -weighting.power / 2);
      weights += std::pow(distance, -weighting.power / 2);
    }
    const bool on_centre = !near.empty() && near[0].first == 0;
    cells.push_back(on_centre
                        ? near[0].second
                        : (std::ssize(near) < weighting.min_points ? std::nan("") : weighted / weights));
  }
  return cells;
}

}  // namespace headrace::terrain::reference

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "headrace/io/panel.hpp"
#include "headrace/mining/corr.hpp"
#include "headrace/mining/kmeans.hpp"
#include "mining/screen/draws.hpp"

namespace headrace::mining {
namespace {

using Row = std::vector<double>;

double dot(const Row& one, const Row& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

void add(Row& sum, const Row& row, double factor) {
  std::ranges::transform(sum, row, sum.begin(),
                         [&](double own, double other) { return own + factor * other; });
}

/// By the power method, at a right angle to another. It is 0 if the rows do not vary there.
Row principal_axis(const std::vector<Row>& rows, const Row& other) {
  Row axis(other.size());
  std::ranges::generate(axis, [draws = Draws(1)]() mutable { return draws.share(); });
  for (int turn = 0; turn < 40; ++turn) {
    Row next(axis.size());
    for (const Row& row : rows) {
      add(next, row, dot(row, axis));
    }
    add(next, other, -dot(next, other));
    const double length = std::sqrt(dot(next, next));
    std::ranges::transform(next, axis.begin(), [&](double value) { return length > 0 ? value / length : 0; });
  }
  return axis;
}

io::Color color_of(std::int32_t cluster) {
  constexpr std::array<io::Color, 12> colors{{{31, 119, 180},
                                              {255, 127, 14},
                                              {44, 160, 44},
                                              {214, 39, 40},
                                              {148, 103, 189},
                                              {140, 86, 75},
                                              {227, 119, 194},
                                              {127, 127, 127},
                                              {188, 189, 34},
                                              {23, 190, 207},
                                              {0, 60, 110},
                                              {250, 200, 60}}};
  return colors[cluster % colors.size()];
}

/// Blue through white to red, and grey for NaN.
io::Color shade_of(double r) {
  if (std::isnan(r)) {
    return {170, 170, 170};
  }
  const io::Color end = r < 0 ? io::Color{33, 102, 172} : io::Color{178, 24, 43};
  const auto mix = [&](std::uint8_t full) {
    return static_cast<std::uint8_t>(255 - std::abs(r) * (255 - full));
  };
  return {mix(end.red), mix(end.green), mix(end.blue)};
}

}  // namespace

io::Figure draw_clusters(const Matrix& rows, const KmeansResult& result) {
  const std::int64_t stride = rows.rows / std::clamp<std::int64_t>(2'000'000 / rows.columns, 100, 10000) + 1;
  std::vector<Row> points;
  Row mean(rows.columns);
  for (std::int64_t row = 0; row < rows.rows; row += stride) {
    Row& point = points.emplace_back(rows.columns);
    std::ranges::generate(point, [&, column = 0]() mutable { return rows.at(row, column++); });
    add(mean, point, 1);
  }
  const std::size_t shown = points.size();
  const bool is_flat = rows.columns == 2;
  const auto centre = [&](Row& point) { add(point, mean, is_flat ? 0 : -1.0 / static_cast<double>(shown)); };
  std::ranges::for_each(points, centre);
  const Row first = is_flat ? Row{1, 0} : principal_axis(points, Row(rows.columns));
  const Row second = is_flat ? Row{0, 1} : principal_axis(points, first);
  for (auto values = result.centres.begin(); values != result.centres.end(); values += rows.columns) {
    centre(points.emplace_back(values, values + rows.columns));
  }
  std::vector<double> across;
  std::vector<double> up;
  for (const Row& point : points) {
    across.push_back(dot(point, first));
    up.push_back(dot(point, second));
  }
  const io::Panel panel{{90, 40},
                        640,
                        520,
                        io::axis_over(across, is_flat ? "first column" : "first principal component"),
                        io::axis_over(up, is_flat ? "second column" : "second principal component")};
  io::Figure figure{770, 620};
  panel.draw_axes(figure);
  figure.shapes.emplace_back(io::Label{{90, 28},
                                       fmt::format("{} clusters of {} rows, with an inertia of {:.6g}",
                                                   result.sizes.size(), rows.rows, result.inertia),
                                       13});
  for (std::size_t place = 0; place < points.size(); ++place) {
    const io::Point at = panel.locate(across[place], up[place]);
    const double size = place < shown ? 3 : 7;
    figure.shapes.emplace_back(
        io::Box{{at.x - size / 2, at.y - size / 2},
                size,
                size,
                place < shown ? color_of(result.labels[place * stride]) : io::Color()});
    if (place >= shown && result.sizes.size() <= 40) {
      figure.shapes.emplace_back(io::Label{{at.x + 7, at.y - 5}, std::to_string(place - shown), 14});
    }
  }
  return figure;
}

io::Figure draw_heat_map(std::span<const double> matrix, const std::vector<std::string>& names) {
  const auto rows = static_cast<std::size_t>(std::llround(std::sqrt(matrix.size())));
  const bool has_names = names.size() == rows && rows <= 60;
  const double margin = has_names ? 180 : 30;
  constexpr double side = 600;
  const std::size_t pixels = std::min<std::size_t>(rows, 1200);
  io::Image image{{margin, 30}, side, side, static_cast<int>(pixels)};
  for (std::size_t pixel = 0; pixel < pixels * pixels; ++pixel) {
    image.pixels.push_back(
        shade_of(matrix[pixel / pixels * rows / pixels * rows + pixel % pixels * rows / pixels]));
  }
  io::Image legend{{margin + side + 25, 30}, 18, side, 1};
  for (int step = 100; step >= -100; --step) {
    legend.pixels.push_back(shade_of(step / 100.0));
  }
  io::Figure figure{
      static_cast<int>(margin + side + 100), static_cast<int>(margin + side + 30), {image, legend}};
  for (const double r : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
    figure.shapes.emplace_back(
        io::Label{{margin + side + 50, 34 + (1 - r) / 2 * side}, fmt::format("{}", r)});
  }
  for (std::size_t row = 0; row < rows && has_names; ++row) {
    const double middle = (static_cast<double>(row) + 0.5) * side / static_cast<double>(rows);
    const std::string name = names[row].size() > 26 ? names[row].substr(0, 24) + ".." : names[row];
    figure.shapes.emplace_back(
        io::Label{{margin - 6, 34 + middle}, name, rows > 40 ? 9.0 : 11, io::Anchor::end});
    figure.shapes.emplace_back(
        io::Label{{margin + middle + 4, side + 36}, name, rows > 40 ? 9.0 : 11, io::Anchor::end, true});
  }
  return figure;
}

}  // namespace headrace::mining

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "headrace/io/panel.hpp"
#include "headrace/particles/md.hpp"
#include "headrace/particles/nbody.hpp"

namespace headrace::particles {
namespace {

constexpr std::array<io::Color, 3> colors{{{31, 104, 172}, {217, 95, 2}, {27, 158, 119}}};

struct Chart {
  std::vector<double> times;
  std::string title;
  std::vector<std::vector<double>> curves;
};

void draw(io::Figure& figure, const Chart& chart, int place, const std::string& time_title) {
  std::vector<double> all;
  for (const std::vector<double>& curve : chart.curves) {
    all.insert(all.end(), curve.begin(), curve.end());
  }
  const int row = place / 2;
  const io::Panel panel{{120.0 + 520 * (place % 2), 40.0 + 260 * row},
                        380,
                        180,
                        io::axis_over(chart.times, time_title),
                        io::axis_over(all, "")};
  panel.draw_axes(figure);
  figure.shapes.emplace_back(io::Label{{panel.corner.x, panel.corner.y - 10}, chart.title, 13});
  for (std::size_t number = 0; number < chart.curves.size(); ++number) {
    io::Polyline line{.color = colors[number], .width = 1.2};
    for (std::size_t point = 0; point < chart.times.size(); ++point) {
      if (std::isfinite(chart.curves[number][point])) {
        line.points.push_back(panel.locate(chart.times[point], chart.curves[number][point]));
      }
    }
    if (line.points.size() > 1) {
      figure.shapes.emplace_back(std::move(line));
    }
  }
}

}  // namespace

io::Figure draw_thermo(const MdResult& result) {
  std::vector<Chart> charts;
  const io::Table& thermo = result.thermo;
  for (std::size_t column = 3; column < thermo.names.size(); ++column) {
    const std::string& name = thermo.names[column];
    const std::vector<double> values = thermo.column(name);
    if (name != "kinetic" && name != "volume" && !values.empty() && std::isfinite(values[0]) &&
        (name != "density" || std::ranges::min(values) < std::ranges::max(values))) {
      charts.push_back({thermo.column("time"), result.headings[column], {values}});
    }
  }
  if (result.conductivity) {
    const io::Table& running = result.conductivity->running;
    charts.push_back({running.column("time"),
                      "conductivity(W/m/K): x blue, y orange, z green",
                      {running.column("x"), running.column("y"), running.column("z")}});
  }
  io::Figure figure{1060, 20 + 260 * static_cast<int>((charts.size() + 1) / 2)};
  for (int place = 0; place < std::ssize(charts); ++place) {
    draw(figure, charts[place], place, result.headings[2]);
  }
  return figure;
}

io::Figure draw_bodies(const NbodyResult& result) {
  const Bodies& bodies = result.bodies;
  Vector centre;
  double mass = 0;
  for (std::int64_t body = 0; body < bodies.size(); ++body) {
    centre += bodies.masses[body] * bodies.positions[body];
    mass += bodies.masses[body];
  }
  centre = (1 / mass) * centre;
  std::vector<double> reaches;
  reaches.reserve(bodies.size());
  for (const Vector& position : bodies.positions) {
    reaches.push_back(std::max(std::abs(position.x - centre.x), std::abs(position.y - centre.y)));
  }
  // A cluster's few escapers would leave the rest a dot.
  const bool are_few = bodies.size() <= 100;
  std::ranges::sort(reaches);
  const double reach = std::max(reaches[(reaches.size() - 1) * (are_few ? 100 : 95) / 100], 1e-300);
  const io::Panel panel{{90, 40},
                        600,
                        600,
                        io::axis_over({centre.x - reach, centre.x + reach}, "x"),
                        io::axis_over({centre.y - reach, centre.y + reach}, "y")};
  io::Figure figure{730, 700};
  panel.draw_axes(figure);
  figure.shapes.emplace_back(io::Label{{90, 28},
                                       fmt::format("{} bodies at t = {:.6g}, energy error {:.2g}",
                                                   bodies.size(), result.time, result.energy_error),
                                       13});
  const double size = are_few ? 6 : bodies.size() < 20000 ? 2 : 1;
  for (std::int64_t body = 0; body < bodies.size(); body += bodies.size() / 100000 + 1) {
    const Vector& position = bodies.positions[body];
    if (std::max(std::abs(position.x - centre.x), std::abs(position.y - centre.y)) <= 1.09 * reach) {
      const io::Point point = panel.locate(position.x, position.y);
      figure.shapes.emplace_back(io::Box{
          {point.x - size / 2, point.y - size / 2}, size, size, colors[bodies.masses[body] > 0 ? 0 : 1]});
      if (!bodies.names.empty() && bodies.size() <= 30 &&
          std::ranges::none_of(std::span(bodies.positions).first(body), [&](const Vector& other) {
            return std::hypot(other.x - position.x, other.y - position.y) < 0.08 * reach;
          })) {
        figure.shapes.emplace_back(
            io::Label{{point.x, point.y - 7}, bodies.names[body], 11, io::Anchor::middle});
      }
    }
  }
  return figure;
}

}  // namespace headrace::particles

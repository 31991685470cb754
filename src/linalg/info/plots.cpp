#include "headrace/linalg/plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "headrace/io/panel.hpp"

namespace headrace::linalg {
namespace {

using io::Anchor;
using io::Color;
using io::Label;

constexpr Color grey{150, 150, 150};
constexpr Color blue{31, 104, 178};
constexpr Color red{200, 55, 45};
constexpr double margin = 84;

/// From 0 to 1, and never so pale that one cell would be lost on white.
Color shade(double share) {
  constexpr std::array<Color, 4> stops{{{240, 180, 50}, {60, 165, 130}, {45, 95, 160}, {45, 10, 80}}};
  const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t low = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  const auto mix = [&](std::uint8_t Color::* part) {
    return static_cast<std::uint8_t>(
        std::lerp(stops[low].*part, stops[low + 1].*part, place - static_cast<double>(low)));
  };
  return {mix(&Color::red), mix(&Color::green), mix(&Color::blue)};
}

void draw_frame(io::Figure& figure, io::Point corner, double width, double height) {
  const auto [x, y] = corner;
  figure.shapes.emplace_back(
      io::Polyline{{{x, y}, {x + width, y}, {x + width, y + height}, {x, y + height}, {x, y}}, grey});
}

/// Rows count downward and from 1, as in a file.
void label_sides(io::Figure& figure, const io::Image& image, const Pattern& pattern) {
  const auto ticks = [](std::int64_t count, double length, const auto& draw) {
    const auto whole = static_cast<double>(count);
    const auto step = static_cast<std::int64_t>(
        std::max(1.0, io::round_step(whole, std::max(1, static_cast<int>(length / 90)))));
    for (std::int64_t tick = 0; tick <= count; tick += step) {
      const auto number = static_cast<double>(std::max<std::int64_t>(tick, 1));
      draw((number - 0.5) / whole * length, io::format_grouped(number));
    }
  };
  const auto [left, top] = image.corner;
  ticks(std::max<std::int64_t>(pattern.rows, 1), image.height,
        [&, left = left, top = top](double at, const std::string& text) {
          figure.shapes.emplace_back(Label{{left - 6, top + at + 4}, text, 11, Anchor::end});
        });
  ticks(std::max<std::int64_t>(pattern.columns, 1), image.width,
        [&, left = left, top = top](double at, const std::string& text) {
          figure.shapes.emplace_back(Label{{left + at, top + image.height + 16}, text, 11, Anchor::middle});
        });
}

/// Of the colours. It leaves out the smallest fiftieth, so that a few crumbs of rounding do not flatten the
/// rest.
double low_end(std::vector<double> magnitudes) {
  std::erase_if(magnitudes, [](double cell) { return cell <= 0; });
  std::ranges::sort(magnitudes);
  return magnitudes.empty() ? 0 : magnitudes[magnitudes.size() / 50];
}

void draw_key(io::Figure& figure, io::Point corner, double smallest, double largest) {
  constexpr int steps = 64;
  io::Image key{corner, 14, 160, 1, {}};
  for (int step = 0; step < steps; ++step) {
    key.pixels.push_back(shade(1 - step / (steps - 1.0)));
  }
  figure.shapes.emplace_back(Label{{corner.x, corner.y - 8}, "magnitude", 11});
  figure.shapes.emplace_back(Label{{corner.x + 20, corner.y + 9}, fmt::format("{:.2g}", largest), 11});
  figure.shapes.emplace_back(
      Label{{corner.x + 20, corner.y + key.height}, fmt::format("{:.2g} or less", smallest), 11});
  figure.shapes.emplace_back(std::move(key));
}

}  // namespace

io::Figure structure_plot(const SparseView<double>& matrix, const std::string& title) {
  constexpr double side = 600;
  constexpr std::int64_t most_cells = 300;
  const Pattern& pattern = matrix.pattern;
  const auto longer = static_cast<double>(std::max<std::int64_t>({pattern.rows, pattern.columns, 1}));
  const auto length = [&](std::int64_t count) {
    return std::max(side / 5, std::round(side * static_cast<double>(count) / longer));
  };
  const auto cells = [&](std::int64_t count) {
    return std::clamp<std::int64_t>(count, 1, static_cast<std::int64_t>(most_cells * length(count) / side));
  };
  const std::int64_t rows = cells(pattern.rows);
  const std::int64_t columns = cells(pattern.columns);

  // The largest magnitude in each cell, or -1 without an entry.
  std::vector<double> magnitudes(rows * columns, -1);
  for (std::int64_t row = 0; row < pattern.rows; ++row) {
    for (Offset entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry) {
      double& cell = magnitudes[row * rows / pattern.rows * columns +
                                pattern.indices[entry] * columns / pattern.columns];
      cell = std::max(cell, std::abs(matrix.values[entry]));
    }
  }
  const double largest = std::ranges::max(magnitudes);
  const double smallest = low_end(magnitudes);
  io::Image image{{margin, 60}, length(pattern.columns), length(pattern.rows), static_cast<int>(columns), {}};
  for (const double cell : magnitudes) {
    const double share =
        largest > smallest ? (std::log(cell) - std::log(smallest)) / (std::log(largest) - std::log(smallest))
                           : 1;
    image.pixels.push_back(cell < 0 ? Color{255, 255, 255} : cell == 0 ? Color{205, 205, 205} : shade(share));
  }

  io::Figure figure{static_cast<int>(margin + side + 135),
                    static_cast<int>(std::max(image.height, 180.0) + 96)};
  figure.shapes.emplace_back(Label{{margin, 26}, title, 15});
  const auto grouped = [](std::int64_t count) { return io::format_grouped(static_cast<double>(count)); };
  figure.shapes.emplace_back(Label{{margin, 46},
                                   fmt::format("{} by {}, with {} entries", grouped(pattern.rows),
                                               grouped(pattern.columns), grouped(pattern.entries()))});
  label_sides(figure, image, pattern);
  if (largest > smallest && smallest > 0) {
    draw_key(figure, {margin + image.width + 24, 78}, smallest, largest);
  }
  figure.shapes.emplace_back(image);
  draw_frame(figure, image.corner, image.width, image.height);
  return figure;
}

io::Figure convergence_plot(const SolveReport& report, const std::string& title) {
  constexpr double floor = 1e-18;
  const auto exponent = [](double residual) {
    return std::log10(residual > floor ? std::min(residual, 1e300) : floor);
  };
  const auto [least, most] = std::ranges::minmax(report.history);
  const double low =
      std::floor(std::min({exponent(least), exponent(report.residual), exponent(report.tolerance)}) - 0.2);
  const double high = std::max(
      low + 1,
      std::ceil(std::max({exponent(most), exponent(report.residual), exponent(report.tolerance)}) + 0.2));
  const auto last = static_cast<double>(report.history.size() - 1);
  const double width = std::max(1.0, last * 1.03);
  const AnalysisOptions& options = report.plan.options;
  const bool direct = options.method == Method::ldlt;
  const io::Panel panel{
      {margin, 60},
      620,
      360,
      {0, width, direct ? "solve" : "iteration", std::max(1.0, io::round_step(width, 8))},
      {low, high, "log10 of |b - Ax| / |b|", std::max(1.0, io::round_step(high - low, 10))}};

  io::Figure figure{740, 480};
  panel.draw_axes(figure);
  figure.shapes.emplace_back(Label{{margin, 26}, title, 15});
  const std::string method =
      direct ? fmt::format("ldlt, {} order", to_string(options.ordering))
             : fmt::format("{} with {}", to_string(options.method), to_string(options.preconditioner));
  figure.shapes.emplace_back(Label{{margin, 46}, fmt::format("{}: {}", method, to_string(report.outcome))});
  const io::Point tolerance = panel.locate(0, exponent(report.tolerance));
  figure.shapes.emplace_back(
      io::Polyline{{tolerance, panel.locate(width, exponent(report.tolerance))}, grey, 1.5});
  figure.shapes.emplace_back(Label{{tolerance.x + 6, tolerance.y - 5}, "tolerance", 11});
  io::Polyline curve{{}, blue, 1.5};
  for (const double residual : report.history) {
    curve.points.push_back(panel.locate(static_cast<double>(curve.points.size()), exponent(residual)));
  }
  figure.shapes.emplace_back(std::move(curve));
  const io::Point end = panel.locate(last, exponent(report.residual));
  figure.shapes.emplace_back(io::Box{{end.x - 3, end.y - 3}, 6, 6, red});
  figure.shapes.emplace_back(Label{.position = {margin + panel.width, 46},
                                   .text = fmt::format("true residual {:.2e}", report.residual),
                                   .anchor = Anchor::end,
                                   .color = red});
  return figure;
}

}  // namespace headrace::linalg

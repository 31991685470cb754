#include "headrace/io/panel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace headrace::io {
namespace {

constexpr Color grid_color{.red = 232, .green = 232, .blue = 232};
constexpr Color frame_color{.red = 110, .green = 110, .blue = 110};
constexpr double tick_label_size = 11;
constexpr double rounding_slack = 1e-9;

struct Tick {
  double value = 0;
  std::string label;
};

std::vector<Tick> ticks_of(const Axis& axis) {
  const auto decimals = static_cast<int>(std::ceil(-std::log10(axis.tick_step / axis.unit) - rounding_slack));
  const std::int64_t first = std::llround(std::ceil((axis.low / axis.tick_step) - rounding_slack));
  const std::int64_t last = std::llround(std::floor((axis.high / axis.tick_step) + rounding_slack));
  std::vector<Tick> ticks;
  for (std::int64_t index = first; index <= last; ++index) {
    const double value = static_cast<double>(index) * axis.tick_step;
    ticks.push_back({.value = value,
                     .label = axis.labelled ? format_grouped(value / axis.unit, std::max(decimals, 0)) : ""});
  }
  return ticks;
}

void draw_horizontal_axis(const Panel& panel, Figure& figure) {
  const double bottom = panel.corner.y + panel.height;
  for (const Tick& tick : ticks_of(panel.horizontal)) {
    const double x = panel.locate(tick.value, 0).x;
    figure.shapes.emplace_back(
        Polyline{.points = {{.x = x, .y = panel.corner.y}, {.x = x, .y = bottom}}, .color = grid_color});
    figure.shapes.emplace_back(Label{.position = {.x = x, .y = bottom + 16},
                                     .text = tick.label,
                                     .size = tick_label_size,
                                     .anchor = Anchor::middle});
  }
  figure.shapes.emplace_back(Label{.position = {.x = panel.corner.x + (panel.width / 2), .y = bottom + 36},
                                   .text = panel.horizontal.labelled ? panel.horizontal.title : "",
                                   .anchor = Anchor::middle});
}

void draw_vertical_axis(const Panel& panel, Figure& figure) {
  const double left = panel.corner.x;
  double widest_label = 0;
  for (const Tick& tick : ticks_of(panel.vertical)) {
    const double y = panel.locate(0, tick.value).y;
    figure.shapes.emplace_back(
        Polyline{.points = {{.x = left, .y = y}, {.x = left + panel.width, .y = y}}, .color = grid_color});
    figure.shapes.emplace_back(Label{.position = {.x = left - 6, .y = y + 4},
                                     .text = tick.label,
                                     .size = tick_label_size,
                                     .anchor = Anchor::end});
    widest_label = std::max(widest_label, static_cast<double>(tick.label.size()) * 0.55 * tick_label_size);
  }
  figure.shapes.emplace_back(Label{
      .position = {.x = left - std::max(widest_label, 28.0) - 16, .y = panel.corner.y + (panel.height / 2)},
      .text = panel.vertical.labelled ? panel.vertical.title : "",
      .anchor = Anchor::middle,
      .upward = true});
}

}  // namespace

double round_step(double span, int intervals) {
  const double least = span / intervals;
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double multiple : {1.0, 2.0, 5.0}) {
    if (multiple * power >= least) {
      return multiple * power;
    }
  }
  return 10 * power;
}

Axis axis_over(std::vector<double> values, std::string title) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  const auto [least, most] = values.empty() ? std::ranges::minmax({0.0, 1.0}) : std::ranges::minmax(values);
  const double margin = std::max({0.05 * (most - least), 1e-7 * std::abs(most), most == least ? 1e-3 : 0});
  return {least - margin, most + margin, std::move(title), round_step(most - least + 2 * margin, 6)};
}

Point Panel::locate(double x, double y) const {
  return {.x = corner.x + (width * (x - horizontal.low) / (horizontal.high - horizontal.low)),
          .y = corner.y + (height * (vertical.high - y) / (vertical.high - vertical.low))};
}

void Panel::draw_axes(Figure& figure) const {
  draw_horizontal_axis(*this, figure);
  draw_vertical_axis(*this, figure);
  const Point far{.x = corner.x + width, .y = corner.y + height};
  figure.shapes.emplace_back(
      Polyline{.points = {corner, {.x = far.x, .y = corner.y}, far, {.x = corner.x, .y = far.y}, corner},
               .color = frame_color});
}

std::string format_grouped(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  const std::size_t first_digit = text.starts_with('-') ? 1 : 0;
  for (std::size_t end = std::min(text.find('.'), text.size()); end > first_digit + 3; end -= 3) {
    text.insert(end - 3, 1, ',');
  }
  return text;
}

}  // namespace headrace::io

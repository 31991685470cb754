#include "headrace/io/map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>
#include <vector>

#include "headrace/io/panel.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::io {
namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
constexpr double longest_side = 640;
constexpr double shortest_side = 120;
constexpr double margin_left = 96;
constexpr double margin_top = 44;
constexpr Color no_data_color{255, 255, 255};
constexpr Color ground_color{226, 221, 208};
constexpr std::array<Color, 6> surface_colors{
    {{52, 120, 96}, {118, 170, 108}, {214, 208, 134}, {200, 154, 96}, {158, 108, 86}, {238, 226, 220}}};
constexpr std::array<Color, 4> water_colors{{{150, 205, 240}, {66, 146, 214}, {20, 84, 176}, {8, 32, 104}}};
constexpr std::array<Color, 6> field_colors{
    {{52, 14, 92}, {60, 74, 142}, {40, 124, 144}, {44, 170, 128}, {134, 208, 78}, {250, 232, 48}}};

/// Whether every value is shown, and not only water on the ground.
bool shows_all(MapTheme theme) {
  return theme == MapTheme::surface || theme == MapTheme::field;
}

Color mix(Color from, Color to, double share) {
  const auto channel = [share](double one, double other) {
    return static_cast<std::uint8_t>(std::lround(std::lerp(one, other, std::clamp(share, 0.0, 1.0))));
  };
  return {channel(from.red, to.red), channel(from.green, to.green), channel(from.blue, to.blue)};
}

Color color_along(std::span<const Color> colors, double share) {
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(colors.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(place), colors.size() - 2);
  return mix(colors[stop], colors[stop + 1], place - static_cast<double>(stop));
}

/// The raster at the size at which it is drawn. NaN where there is nothing to show.
struct Pixels {
  std::int64_t width;
  std::int64_t height;
  std::vector<double> relief;
  std::vector<double> values;
};

double cell_of(const Map::Cells& cells, std::int64_t index) {
  return std::visit([index](auto view) { return static_cast<double>(view[index]); }, cells);
}

double shown_value(const Map& map, std::int64_t cell) {
  const double value =
      cell_of(map.values, cell) - (map.theme == MapTheme::raise ? cell_of(map.relief, cell) : 0);
  return std::isfinite(value) && (shows_all(map.theme) || value > 0) ? value : no_number;
}

Pixels shrink(CpuExecutor& cpu, const Map& map, const Panel& panel) {
  const RasterLayout& cells = map.layout;
  const std::int64_t width = std::min(cells.width, static_cast<std::int64_t>(2 * panel.width));
  const std::int64_t height = std::min(cells.height, static_cast<std::int64_t>(2 * panel.height));
  Pixels pixels{width, height, std::vector<double>(width * height), std::vector<double>(width * height)};
  kernel::for_each(cpu, width * height, [&](std::int64_t pixel) {
    cpu.cancellation().throw_if_requested();
    const auto row_at = [&](std::int64_t row) { return row * cells.height / height; };
    const auto column_at = [&](std::int64_t column) { return column * cells.width / width; };
    std::array<double, 2> sums{};
    std::array<double, 2> counts{};
    double greatest = no_number;
    const std::int64_t end_column = column_at(pixel % width + 1);
    for (std::int64_t row = row_at(pixel / width); row < row_at(pixel / width + 1); ++row) {
      for (std::int64_t column = column_at(pixel % width); column < end_column; ++column) {
        const std::array found{cell_of(map.relief, row * cells.width + column),
                               shown_value(map, row * cells.width + column)};
        for (int layer = 0; layer < 2; ++layer) {
          sums[layer] += std::isfinite(found[layer]) ? found[layer] : 0;
          counts[layer] += std::isfinite(found[layer]) ? 1 : 0;
        }
        greatest = std::fmax(greatest, found[1]);
      }
    }
    pixels.relief[pixel] = sums[0] / counts[0];
    pixels.values[pixel] = shows_all(map.theme) ? sums[1] / counts[1] : greatest;
    if (map.theme == MapTheme::flow) {
      pixels.values[pixel] = std::log10(greatest);
    }
  });
  return pixels;
}

/// From -1 in shadow to 1 in the light. Slopes are scaled by their mean, since heights may be in any unit.
std::vector<double> light_on(const Pixels& pixels) {
  std::vector<double> light(pixels.relief.size());
  double sum = 0;
  double count = 0;
  for (std::int64_t pixel = 0; pixel < std::ssize(light); ++pixel) {
    const double own = pixels.relief[pixel];
    const auto rise = [&](bool exists, std::int64_t offset) {
      const double other = exists ? pixels.relief[pixel + offset] : own;
      return std::isnan(other - own) ? 0 : other - own;
    };
    const std::int64_t column = pixel % pixels.width;
    const std::int64_t row = pixel / pixels.width;
    light[pixel] = rise(column + 1 < pixels.width, 1) + rise(row + 1 < pixels.height, pixels.width) -
                   rise(column > 0, -1) - rise(row > 0, -pixels.width);
    sum += std::abs(light[pixel]);
    count += light[pixel] != 0 ? 1 : 0;
  }
  for (double& value : light) {
    value = value != 0 && std::isfinite(sum) ? std::tanh(value * count / (2.5 * sum)) : 0;
  }
  return light;
}

/// The colours of the values, and their legend.
class Scale {
 public:
  Scale(MapTheme theme, std::vector<double> values) : theme_(theme) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    if (values.empty()) {
      return;
    }
    // Only the greater flows are drawn, or the hillsides would hide the rivers.
    const auto lowest = values.begin() + (theme == MapTheme::flow ? std::ssize(values) * 7 / 10 : 0);
    std::ranges::nth_element(values, lowest);
    low_ = theme == MapTheme::raise ? 0 : *lowest;
    high_ = std::ranges::max(values);
    high_ = high_ - low_ > 1e-9 * std::abs(low_) ? high_ : low_ + std::max(1.0, std::abs(low_) / 100);
  }

  Color color_of(double value) const {
    const double share = (value - low_) / (high_ - low_);
    if (std::isnan(share)) {
      return ground_color;
    }
    if (shows_all(theme_)) {
      return color_along(theme_ == MapTheme::field ? field_colors : surface_colors, share);
    }
    return mix(ground_color, color_along(water_colors, share), theme_ == MapTheme::flow ? 5 * share : 1);
  }

  void draw(Figure& figure, Point corner, double height, const std::string& title) const {
    constexpr double width = 14;
    constexpr int shades = 128;
    Image bar{corner, width, height, 1, {}};
    for (int shade = 0; shade < shades; ++shade) {
      bar.pixels.push_back(color_of(std::lerp(high_, low_, (shade + 0.5) / shades)));
    }
    figure.shapes.emplace_back(std::move(bar));
    const bool in_decades = theme_ == MapTheme::flow && high_ - low_ >= 2;
    const double step = std::max(round_step(high_ - low_, height > 300 ? 8 : 4), in_decades ? 1.0 : 0.0);
    const auto last = std::llround(std::floor(high_ / step));
    for (auto tick = std::llround(std::ceil(low_ / step)); tick <= last; ++tick) {
      const double value = static_cast<double>(tick) * step;
      const double y = corner.y + height * (high_ - value) / (high_ - low_);
      figure.shapes.emplace_back(Polyline{.points = {{corner.x + width, y}, {corner.x + width + 4, y}}});
      figure.shapes.emplace_back(
          Label{.position = {corner.x + width + 7, y + 4}, .text = label_of(value, step), .size = 11});
    }
    figure.shapes.emplace_back(Label{.position = {corner.x + width + 92, corner.y + height / 2},
                                     .text = title,
                                     .anchor = Anchor::middle,
                                     .upward = true});
  }

 private:
  std::string label_of(double value, double step) const {
    const double shown = theme_ == MapTheme::flow ? std::pow(10.0, value) : value;
    const double finest = theme_ == MapTheme::flow ? shown * std::min(step, 1.0) : step;
    const double decimals = std::max(std::ceil(-std::log10(finest) - 1e-9), 0.0);
    return std::abs(shown) >= 1e10 || decimals > 6 ? fmt::format("{:.4g}", shown)
                                                   : format_grouped(shown, static_cast<int>(decimals));
  }

  MapTheme theme_;
  double low_ = 0;
  double high_ = 1;
};

/// To scale, unless that would leave a sliver.
Panel panel_for(const RasterLayout& layout) {
  const bool in_degrees = layout.crs.is_in_degrees();
  const double latitude = (layout.north + layout.south()) / 2 * std::numbers::pi / 180;
  const double across = layout.east() - layout.west;
  const double up = layout.north - layout.south();
  const double shape = across * (in_degrees ? std::abs(std::cos(latitude)) : 1) / up;
  const double width = std::round(std::clamp(longest_side * shape, shortest_side, longest_side));
  const double height = std::round(std::clamp(longest_side / shape, shortest_side, longest_side));
  return {{margin_left, margin_top},
          width,
          height,
          {layout.west, layout.east(), in_degrees ? "longitude" : "x",
           round_step(across, static_cast<int>(width / 80) + 1)},
          {layout.south(), layout.north, in_degrees ? "latitude" : "y",
           round_step(up, static_cast<int>(height / 80) + 1)}};
}

}  // namespace

Figure draw_map(CpuExecutor& cpu, const Map& map) {
  map.layout.check("the raster");
  for (const auto& [cells, name] : {std::pair(map.relief, "heights"), std::pair(map.values, "values")}) {
    if (const auto size = std::visit([](auto view) { return view.size(); }, cells);
        size != map.layout.cells()) {
      throw InputError(fmt::format("the raster has {} by {} cells, but its {} have {}", map.layout.width,
                                   map.layout.height, name, size));
    }
  }
  const Panel panel = panel_for(map.layout);
  const Pixels pixels = shrink(cpu, map, panel);
  const std::vector<double> light =
      map.theme == MapTheme::field ? std::vector<double>(pixels.values.size()) : light_on(pixels);
  const Scale scale(map.theme, pixels.values);

  Image image{panel.corner, panel.width, panel.height, static_cast<int>(pixels.width), {}};
  for (std::size_t pixel = 0; pixel < light.size(); ++pixel) {
    const Color lit = light[pixel] > 0 ? Color{255, 255, 255} : Color{};
    const Color color = mix(scale.color_of(pixels.values[pixel]), lit, 0.4 * std::abs(light[pixel]));
    image.pixels.push_back(std::isnan(pixels.relief[pixel]) ? no_data_color : color);
  }
  Figure figure{.width = static_cast<int>(std::max(margin_left + panel.width + 150, 480.0)),
                .height = static_cast<int>(margin_top + panel.height + 52)};
  panel.draw_axes(figure);
  figure.shapes.emplace_back(std::move(image));
  figure.shapes.emplace_back(
      Label{.position = {margin_left, margin_top - 16}, .text = map.title, .size = 15});
  scale.draw(figure, {margin_left + panel.width + 24, margin_top}, panel.height, map.legend);
  return figure;
}

}  // namespace headrace::io

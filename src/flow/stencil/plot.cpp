#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "headrace/flow/stencil.hpp"
#include "headrace/io/map.hpp"
#include "headrace/io/panel.hpp"

namespace headrace::flow {
namespace {

/// Where a pixel has many cells, the curve goes through their least and their greatest.
template <class T>
io::Figure draw_curve(View<const T> values, const std::string& title) {
  constexpr std::int64_t width = 640;
  std::vector<io::Point> points;
  const std::int64_t stride = (values.size() + 2 * width - 1) / (2 * width);
  for (std::int64_t first = 0; first < values.size(); first += stride) {
    const auto [low, high] =
        std::ranges::minmax(values.subview(first, std::min(stride, values.size() - first)));
    if (std::isfinite(high - low)) {
      points.insert(points.end(), {{static_cast<double>(first), low}, {static_cast<double>(first), high}});
    }
  }
  const auto [lowest, highest] = points.empty() ? std::ranges::min_max_result<io::Point>()
                                                : std::ranges::minmax(points, {}, &io::Point::y);
  const double margin =
      std::max({(highest.y - lowest.y) / 20, 1e-6 * std::abs(highest.y), highest.y == lowest.y ? 0.5 : 0});
  const auto last = static_cast<double>(std::max<std::int64_t>(values.size() - 1, 1));
  const io::Panel panel{
      {96, 44},
      width,
      360,
      {0, last, "i", std::max(io::round_step(last, 8), 1.0)},
      {lowest.y - margin, highest.y + margin, "value", io::round_step(highest.y - lowest.y + 2 * margin, 6)}};
  io::Figure figure{.width = width + 130, .height = 456};
  panel.draw_axes(figure);
  std::ranges::transform(points, points.begin(),
                         [&](io::Point point) { return panel.locate(point.x, point.y); });
  figure.shapes.emplace_back(io::Polyline{points, {20, 84, 176}, 1.5});
  figure.shapes.emplace_back(io::Label{.position = {96, 28}, .text = title, .size = 15});
  return figure;
}

}  // namespace

template <class T>
io::Figure draw_array(CpuExecutor& cpu, const std::vector<std::int64_t>& shape, View<const T> values,
                      const std::string& title) {
  if (shape.size() == 1) {
    return draw_curve(values, title);
  }
  const std::int64_t planes = shape.size() == 3 ? shape[0] : 1;
  if (shape.empty() || shape.size() > 3 || planes * shape[shape.size() - 2] * shape.back() != values.size()) {
    throw InputError("the array to draw must have one to three axes, and the size of its shape");
  }
  const std::int64_t columns = shape.back();
  const std::int64_t rows = shape[shape.size() - 2];
  // The first row is at the bottom, so that y is its index.
  std::vector<T> shown(rows * columns);
  for (std::int64_t row = 0; row < rows; ++row) {
    std::copy_n(&values[(planes / 2 * rows + row) * columns], columns, &shown[(rows - 1 - row) * columns]);
  }
  const View<const T> cells = view_of(shown);
  const io::RasterLayout layout{columns, rows, -0.5, static_cast<double>(rows) - 0.5};
  return io::draw_map(cpu, {layout, cells, cells, io::MapTheme::field,
                            planes > 1 ? fmt::format("{}, at i = {}", title, planes / 2) : title, "value"});
}

template io::Figure draw_array(CpuExecutor&, const std::vector<std::int64_t>&, View<const float>,
                               const std::string&);
template io::Figure draw_array(CpuExecutor&, const std::vector<std::int64_t>&, View<const double>,
                               const std::string&);

}  // namespace headrace::flow

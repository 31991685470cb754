#pragma once

#include <string>

#include "headrace/io/figure.hpp"

namespace headrace::io {

struct Axis {
  double low = 0;
  double high = 1;  ///< Above `low`.
  std::string title{};
  double tick_step = 1;
  double unit = 1;       ///< Ticks are labelled in multiples of this, such as 1000 for kb.
  bool labelled = true;  ///< False for an axis whose title and numbers a neighbouring panel shows.
};

/// The step of 1, 2 or 5 times a power of ten that cuts a positive span into at most `intervals` parts.
double round_step(double span, int intervals);

/// With some room around the finite ones.
Axis axis_over(std::vector<double> values, std::string title);

/// A rectangle of a figure with two linear axes, the vertical one rising.
struct Panel {
  Point corner;  ///< Top left.
  double width = 0;
  double height = 0;
  Axis horizontal;
  Axis vertical;

  /// From the axes' values to the figure's pixels.
  Point locate(double x, double y) const;

  /// Draws the grid, the frame, and below and to the left of it the labels.
  void draw_axes(Figure& figure) const;
};

/// `1,234.5`: with thousands set apart.
std::string format_grouped(double value, int decimals = 0);

}  // namespace headrace::io

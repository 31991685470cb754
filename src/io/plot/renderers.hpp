#pragma once

#include <string>
#include <vector>

#include "headrace/io/figure.hpp"

namespace headrace::io {

std::string render_svg(const Figure& figure);
std::string render_png(const Figure& figure);

std::string encode_png(const std::vector<Color>& pixels, int columns);

/// A label as lines, in the built-in font.
std::vector<Polyline> strokes_of(const Label& label);

}  // namespace headrace::io

// A picture made of lines, boxes, images and text, which can be saved as SVG or PNG.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace headrace::io {

/// In a figure, pixels from the top left corner.
struct Point {
  double x = 0;
  double y = 0;
};

struct Color {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;
};

struct Polyline {
  std::vector<Point> points;
  Color color{};
  double width = 1;
};

/// A filled rectangle.
struct Box {
  Point corner;
  double width = 0;
  double height = 0;
  Color color{};
};

/// Pixels of its own, stretched over a rectangle.
struct Image {
  Point corner;
  double width = 0;
  double height = 0;
  int columns = 0;
  std::vector<Color> pixels;  ///< At least one row, from the top.
};

enum class Anchor : std::uint8_t { start, middle, end };

struct Label {
  Point position;  ///< On the baseline.
  std::string text;
  double size = 12;
  Anchor anchor = Anchor::start;
  bool upward = false;  ///< Turned to read from bottom to top.
  Color color{.red = 34, .green = 34, .blue = 34};
};

/// Shapes are painted in order, on white.
struct Figure {
  int width = 0;
  int height = 0;
  std::vector<std::variant<Polyline, Box, Label, Image>> shapes{};
};

enum class ImageFormat : std::uint8_t { svg, png };

/// By the extension. Throws InputError unless that is .svg or .png.
ImageFormat image_format_of(const std::filesystem::path& path);

/// The bytes of an image file. A PNG has two pixels for each of the figure's, and letters outside ASCII show
/// as `?`.
std::string render(const Figure& figure, ImageFormat format);

}  // namespace headrace::io

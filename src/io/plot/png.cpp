// A small rasteriser, so that a PNG needs neither a graphics stack nor fonts, which compute nodes often lack.
#include <png.h>

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "headrace/core/error.hpp"
#include "io/plot/renderers.hpp"

namespace headrace::io {
namespace {

constexpr int magnification = 2;
constexpr Color white{.red = 255, .green = 255, .blue = 255};

Point magnified(Point point) {
  return {.x = point.x * magnification, .y = point.y * magnification};
}

double distance_to_segment(Point point, Point from, Point to) {
  const Point along{.x = to.x - from.x, .y = to.y - from.y};
  const Point offset{.x = point.x - from.x, .y = point.y - from.y};
  const double length_squared = std::max((along.x * along.x) + (along.y * along.y), 1e-12);
  const double share = std::clamp(((offset.x * along.x) + (offset.y * along.y)) / length_squared, 0.0, 1.0);
  return std::hypot(offset.x - (share * along.x), offset.y - (share * along.y));
}

class Canvas {
 public:
  Canvas(int width, int height)
      : width_(width),
        height_(height),
        pixels_(static_cast<std::size_t>(width) * static_cast<std::size_t>(height), white) {}

  void draw(const Polyline& line) {
    for (std::size_t index = 1; index < line.points.size(); ++index) {
      draw_segment(magnified(line.points[index - 1]), magnified(line.points[index]),
                   line.width * magnification / 2, line.color);
    }
  }

  void draw(const Box& box) {
    const Point far{.x = box.corner.x + box.width, .y = box.corner.y + box.height};
    paint(magnified(box.corner), magnified(far), box.color, [](Point) { return 1.0; });
  }

  void draw(const Label& label) {
    for (const Polyline& stroke : strokes_of(label)) {
      draw(stroke);
    }
  }

  void draw(const Image& image) {
    const Point low = magnified(image.corner);
    const Point high = magnified({.x = image.corner.x + image.width, .y = image.corner.y + image.height});
    const auto place = [](double share, std::int64_t count) {
      return std::clamp<std::int64_t>(static_cast<std::int64_t>(share * static_cast<double>(count)), 0,
                                      count - 1);
    };
    visit(low, high, [&](Point centre, Color& pixel) {
      const std::int64_t row =
          place((centre.y - low.y) / (high.y - low.y), std::ssize(image.pixels) / image.columns);
      pixel = image.pixels[row * image.columns + place((centre.x - low.x) / (high.x - low.x), image.columns)];
    });
  }

  std::string encode() const { return encode_png(pixels_, width_); }

 private:
  // A pixel's coverage falls from 1 to 0 over the one pixel around the edge of the line.
  void draw_segment(Point from, Point to, double radius, Color color) {
    const double reach = radius + 1;
    paint({.x = std::min(from.x, to.x) - reach, .y = std::min(from.y, to.y) - reach},
          {.x = std::max(from.x, to.x) + reach, .y = std::max(from.y, to.y) + reach}, color,
          [&](Point centre) {
            return std::clamp(radius + 0.5 - distance_to_segment(centre, from, to), 0.0, 1.0);
          });
  }

  template <class Coverage>
  void paint(Point low, Point high, Color color, Coverage coverage) {
    visit(low, high, [&](Point centre, Color& pixel) { blend(pixel, color, coverage(centre)); });
  }

  template <class Step>
  void visit(Point low, Point high, Step step) {
    const auto nearest = [](double position, int limit) {
      return std::clamp<std::int64_t>(std::llround(position), 0, limit);
    };
    const std::int64_t right = nearest(high.x, width_);
    const std::int64_t bottom = nearest(high.y, height_);
    for (std::int64_t y = nearest(low.y, height_); y < bottom; ++y) {
      for (std::int64_t x = nearest(low.x, width_); x < right; ++x) {
        const Point centre{.x = static_cast<double>(x) + 0.5, .y = static_cast<double>(y) + 0.5};
        step(centre, pixels_[static_cast<std::size_t>((y * width_) + x)]);
      }
    }
  }

  static void blend(Color& pixel, Color color, double share) {
    const auto mix = [share](std::uint8_t under, std::uint8_t over) {
      return static_cast<std::uint8_t>(std::lround(under + (share * (over - under))));
    };
    pixel = {.red = mix(pixel.red, color.red),
             .green = mix(pixel.green, color.green),
             .blue = mix(pixel.blue, color.blue)};
  }

  int width_;
  int height_;
  std::vector<Color> pixels_;
};

}  // namespace

std::string encode_png(const std::vector<Color>& pixels, int columns) {
  static_assert(sizeof(Color) == 3);
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(columns);
  image.height = static_cast<png_uint_32>(std::ssize(pixels) / columns);
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0) {
    throw ResourceError(std::string("the PNG could not be made: ") + image.message);
  }
  bytes.resize(size);
  return bytes;
}

std::string render_png(const Figure& figure) {
  Canvas canvas(figure.width * magnification, figure.height * magnification);
  for (const auto& shape : figure.shapes) {
    std::visit([&canvas](const auto& kind) { canvas.draw(kind); }, shape);
  }
  return canvas.encode();
}

}  // namespace headrace::io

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

  std::string encode() const {
    static_assert(sizeof(Color) == 3);
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = static_cast<png_uint_32>(width_);
    image.height = static_cast<png_uint_32>(height_);
    image.format = PNG_FORMAT_RGB;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(size, '\0');
    if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
      throw ResourceError(std::string("the PNG could not be made: ") + image.message);
    }
    bytes.resize(size);
    return bytes;
  }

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
    const auto nearest = [](double position, int limit) {
      return std::clamp<std::int64_t>(std::llround(position), 0, limit);
    };
    const std::int64_t right = nearest(high.x, width_);
    const std::int64_t bottom = nearest(high.y, height_);
    for (std::int64_t y = nearest(low.y, height_); y < bottom; ++y) {
      for (std::int64_t x = nearest(low.x, width_); x < right; ++x) {
        const Point centre{.x = static_cast<double>(x) + 0.5, .y = static_cast<double>(y) + 0.5};
        blend(pixels_[static_cast<std::size_t>((y * width_) + x)], color, coverage(centre));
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

std::string render_png(const Figure& figure) {
  Canvas canvas(figure.width * magnification, figure.height * magnification);
  for (const auto& shape : figure.shapes) {
    std::visit([&canvas](const auto& kind) { canvas.draw(kind); }, shape);
  }
  return canvas.encode();
}

}  // namespace headrace::io

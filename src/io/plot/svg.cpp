#include <fmt/core.h>

#include <array>
#include <cstddef>

#include "headrace/io/xml.hpp"
#include "io/plot/renderers.hpp"

namespace headrace::io {
namespace {

std::string hex(Color color) {
  return fmt::format("#{:02x}{:02x}{:02x}", color.red, color.green, color.blue);
}

std::string element(const Polyline& line) {
  std::string points;
  for (const Point& point : line.points) {
    points += fmt::format("{}{:.1f},{:.1f}", points.empty() ? "" : " ", point.x, point.y);
  }
  return fmt::format(R"(<polyline fill="none" stroke="{}" stroke-width="{}" points="{}"/>)"
                     "\n",
                     hex(line.color), line.width, points);
}

std::string element(const Box& box) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)"
                     "\n",
                     box.corner.x, box.corner.y, box.width, box.height, hex(box.color));
}

std::string in_base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::string_view group = bytes.substr(first, 3);
    unsigned bits = 0;
    for (std::size_t index = 0; index < 3; ++index) {
      bits = bits << 8 | (index < group.size() ? static_cast<unsigned char>(group[index]) : 0);
    }
    for (std::size_t index = 0; index < 4; ++index) {
      text += index <= group.size() ? digits[bits >> (18 - 6 * index) & 63] : '=';
    }
  }
  return text;
}

std::string element(const Image& image) {
  return fmt::format(
      R"(<image x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" preserveAspectRatio="none" )"
      R"(style="image-rendering:pixelated" href="data:image/png;base64,{}"/>)"
      "\n",
      image.corner.x, image.corner.y, image.width, image.height,
      in_base64(encode_png(image.pixels, image.columns)));
}

std::string element(const Label& label) {
  if (label.text.empty()) {
    return {};
  }
  constexpr std::array<std::string_view, 3> anchors{"start", "middle", "end"};
  const Point& at = label.position;
  const std::string turn =
      label.upward ? fmt::format(R"svg( transform="rotate(-90 {:.1f} {:.1f})")svg", at.x, at.y) : "";
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" font-size="{}" text-anchor="{}" fill="{}"{}>{}</text>)"
                     "\n",
                     at.x, at.y, label.size, anchors[static_cast<std::size_t>(label.anchor)],
                     hex(label.color), turn, escape_xml(label.text));
}

}  // namespace

std::string render_svg(const Figure& figure) {
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(font-family="Helvetica, Arial, sans-serif" stroke-linecap="round" stroke-linejoin="round">)"
      "\n"
      R"(<rect width="{0}" height="{1}" fill="#ffffff"/>)"
      "\n",
      figure.width, figure.height);
  for (const auto& shape : figure.shapes) {
    svg += std::visit([](const auto& kind) { return element(kind); }, shape);
  }
  return svg + "</svg>\n";
}

}  // namespace headrace::io

#include "headrace/io/figure.hpp"

#include <strings.h>

#include "headrace/core/error.hpp"
#include "io/plot/renderers.hpp"

namespace headrace::io {

ImageFormat image_format_of(const std::filesystem::path& path) {
  const std::filesystem::path extension = path.extension();
  if (strcasecmp(extension.c_str(), ".svg") == 0) {
    return ImageFormat::svg;
  }
  if (strcasecmp(extension.c_str(), ".png") == 0) {
    return ImageFormat::png;
  }
  throw InputError(path.string() + ": the name of a plot must end in .svg or .png");
}

std::string render(const Figure& figure, ImageFormat format) {
  if (figure.width <= 0 || figure.height <= 0) {
    throw InputError("a figure needs a width and a height");
  }
  return format == ImageFormat::svg ? render_svg(figure) : render_png(figure);
}

}  // namespace headrace::io

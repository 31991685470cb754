#include "frame/point_flags.hpp"

#include "frame/values.hpp"

namespace headrace::cli {
namespace {

constexpr Choices<io::Returns, 4> returns{{{"all", io::Returns::all},
                                           {"first", io::Returns::first},
                                           {"last", io::Returns::last},
                                           {"single", io::Returns::single}}};

}  // namespace

Argument PointFlags::argument() {
  return {.name = "FILE",
          .help =
              "PLY, STL, OBJ, OFF, LAS, XYZ, CSV, .npy or Qhull's text, compressed or not; - is standard "
              "input. Several make one cloud",
          .set = append(files),
          .arity = Arity::one_or_more};
}

FlagGroup PointFlags::group() {
  const auto add_classes = [this](std::string_view text) {
    for (const std::string_view word : split_list(text)) {
      options.classes.push_back(parse_whole_number(word, 0, UINT8_MAX));
    }
  };
  return {.title = "Points",
          .flags = {{.name = "--x",
                     .value = "COLUMN",
                     .help = "A name, or a number from 1",
                     .by_default = "that named x, easting or longitude, else the first",
                     .set = store(options.columns[0])},
                    {.name = "--y",
                     .value = "COLUMN",
                     .help = "The same for y",
                     .by_default = "y, northing or latitude, else the second",
                     .set = store(options.columns[1])},
                    {.name = "--z",
                     .alias = "-zfield",
                     .value = "COLUMN",
                     .help = "The same for z; in LAS also intensity",
                     .by_default = "z or elevation, else the third",
                     .set = store(options.columns[2])},
                    {.name = "--class",
                     .value = "N,...",
                     .help = "Only lidar points of these classes: 2 is the ground",
                     .by_default = "all",
                     .repeats = true,
                     .set = add_classes},
                    {.name = "--returns",
                     .value = "WHICH",
                     .help = "Only the first, last or single returns of lidar pulses",
                     .by_default = "all",
                     .set = store(options.returns, one_of(returns))}}};
}

io::PointCloud PointFlags::read(Invocation& invocation) const {
  io::PointCloud cloud = io::read_points(files, options, invocation.cancellation());
  invocation.warn(cloud.notes);
  return cloud;
}

}  // namespace headrace::cli

#include "frame/files.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace headrace::cli {

Paths checked_inputs(const Paths& paths) {
  if (std::ranges::count(paths, "-") > 1) {
    throw UsageError("only one input can be standard input");
  }
  return paths;
}

Flag plot_flag(std::optional<std::filesystem::path>& path, std::string_view what) {
  return {.name = "--plot",
          .value = "FILE",
          .help = fmt::format("Draw {}, as .png or .svg", what),
          .by_default = "none",
          .set = store(path)};
}

PlotFile::PlotFile(Invocation& invocation, const std::optional<std::filesystem::path>& path,
                   const Paths& inputs) {
  if (path) {
    format_ = io::image_format_of(*path);
    output_ = &invocation.open_output(*path, inputs);
  }
}

}  // namespace headrace::cli

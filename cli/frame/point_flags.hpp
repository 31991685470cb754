// What the commands that read points share.
#pragma once

#include <filesystem>
#include <vector>

#include "frame/invocation.hpp"
#include "frame/usage.hpp"
#include "headrace/io/points.hpp"

namespace headrace::cli {

struct PointFlags {
  std::vector<std::filesystem::path> files;
  io::PointOptions options;

  Argument argument();
  FlagGroup group();
  /// Passes on the readers' notes.
  io::PointCloud read(Invocation& invocation) const;
};

}  // namespace headrace::cli

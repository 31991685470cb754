#pragma once

#include <string>
#include <vector>

namespace headrace::io {

struct CompressionLibrary {
  std::string name;
  std::string version;
};

/// The libraries that read and write compressed files in this build.
std::vector<CompressionLibrary> compression_libraries();

}  // namespace headrace::io

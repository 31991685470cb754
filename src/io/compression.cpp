#include "headrace/io/compression.hpp"

#include <bzlib.h>
#include <fmt/core.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#ifdef HEADRACE_WITH_ISAL
#include <isa-l.h>
#endif

namespace headrace::io {

std::vector<CompressionLibrary> compression_libraries() {
  const std::string bzip2 = BZ2_bzlibVersion();  // A comma and a date follow the number.
  return {
      {.name = "zlib", .version = zlibVersion()},
#ifdef HEADRACE_WITH_ISAL
      {.name = "isa-l",
       .version = fmt::format("{}.{}.{}", ISAL_MAJOR_VERSION, ISAL_MINOR_VERSION, ISAL_PATCH_VERSION)},
#endif
      {.name = "zstd", .version = ZSTD_versionString()},
      {.name = "bzip2", .version = bzip2.substr(0, bzip2.find(','))},
      {.name = "xz", .version = lzma_version_string()},
  };
}

}  // namespace headrace::io

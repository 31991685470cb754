#pragma once

#include <cstdint>

namespace headrace::cli {

enum class ExitStatus : std::uint8_t {
  done = 0,
  no_result = 1,     ///< It ran, but without the wanted result.
  bad_input = 2,     ///< Bad usage, or a bad file.
  no_resources = 3,  ///< A device, memory or the disk.
  interrupted = 130,
};

}  // namespace headrace::cli

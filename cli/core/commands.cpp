#include "core/commands.hpp"

namespace headrace::cli {

std::vector<CommandEntry> core_commands() {
  return {
      {.name = "devices",
       .summary = "Describe the CPU and the GPUs, and measure their speed",
       .example = "headrace devices --measure",
       .make = make_devices},
  };
}

}  // namespace headrace::cli

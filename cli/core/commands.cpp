#include "core/commands.hpp"

namespace headrace::cli {

std::vector<CommandEntry> core_commands() {
  return {
      {.name = "completion",
       .summary = "Print the script that completes commands and flags in bash or zsh",
       .example = "headrace completion bash -o headrace.bash",
       .make = make_completion},
      {.name = "devices",
       .summary = "Describe the CPU and the GPUs, and measure their speed",
       .example = "headrace devices --measure",
       .make = make_devices},
  };
}

}  // namespace headrace::cli

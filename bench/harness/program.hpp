// Timing the `headrace` program as a user runs it, from file to answer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace headrace::bench {

struct ProgramRun {
  double seconds = 0;
  std::int64_t peak_memory = 0;  ///< Resident bytes on the host.
  std::string output;
};

/// Runs the `headrace` that lies beside this program, and throws unless it exits with 0.
ProgramRun run_headrace(std::vector<std::string> arguments);

}  // namespace headrace::bench

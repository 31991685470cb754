#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "frame/exit_status.hpp"
#include "frame/invocation.hpp"
#include "frame/usage.hpp"

namespace headrace::cli {

/// One job on the command line: flags in, library calls, output.
class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  /// Its own arguments and flags, whose setters write into this object. The frame adds the common flags.
  virtual Usage usage() = 0;

  /// When this returns the frame commits the outputs and prints the JSON. When it throws, nothing is left.
  virtual ExitStatus run(Invocation& invocation) = 0;
};

/// Only the command that is asked for is made, so start-up does not grow with the number of commands.
struct CommandEntry {
  std::string_view name;  ///< Such as `seq align`.
  std::string_view summary;
  std::string_view example;
  std::unique_ptr<Command> (*make)();
  /// What the ranks other than 0 do under mpirun, if the job can share its work with them.
  void (*assist)(Context&) = nullptr;
};

/// The commands of this build. The build writes this function: for the core and each module it calls
/// `std::vector<CommandEntry> headrace::cli::<module>_commands()`.
std::vector<CommandEntry> all_commands();

}  // namespace headrace::cli

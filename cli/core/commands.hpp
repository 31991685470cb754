#pragma once

#include "frame/command.hpp"

namespace headrace::cli {

std::vector<CommandEntry> core_commands();

std::unique_ptr<Command> make_completion();
std::unique_ptr<Command> make_devices();

}  // namespace headrace::cli

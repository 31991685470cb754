#pragma once

#include "frame/command.hpp"

namespace headrace::cli {

std::vector<CommandEntry> terrain_commands();

std::unique_ptr<Command> make_terrain_grid();
std::unique_ptr<Command> make_terrain_fill();
std::unique_ptr<Command> make_terrain_accumulate();

}  // namespace headrace::cli

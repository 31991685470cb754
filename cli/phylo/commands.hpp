#pragma once

#include "frame/command.hpp"

namespace headrace::cli {

std::vector<CommandEntry> phylo_commands();

std::unique_ptr<Command> make_phylo_run();
std::unique_ptr<Command> make_phylo_check();
std::unique_ptr<Command> make_phylo_lnl();
std::unique_ptr<Command> make_phylo_sump();
std::unique_ptr<Command> make_phylo_sumt();

}  // namespace headrace::cli

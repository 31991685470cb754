#pragma once

#include "frame/command.hpp"

namespace headrace::cli {

std::vector<CommandEntry> seq_commands();

std::unique_ptr<Command> make_seq_align();
std::unique_ptr<Command> make_seq_search();
std::unique_ptr<Command> make_seq_grep();
std::unique_ptr<Command> make_seq_find();

}  // namespace headrace::cli

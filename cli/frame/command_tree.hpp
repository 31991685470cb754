// The commands as a tree of words. A path is the words from its root on, such as `headrace seq`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frame/command.hpp"

namespace headrace::cli {

constexpr std::string_view program = "headrace";

using Words = std::span<const std::string_view>;
using Commands = std::span<const CommandEntry>;

/// The command's path.
std::string full_name(const CommandEntry& entry);

/// The words that may follow a path, each once.
std::vector<std::string> next_words(Commands commands, std::string_view path);

/// The commands at a path or below it.
std::vector<CommandEntry> commands_under(Commands commands, std::string_view path);

/// Moves the leading words that name a module or a command onto `path`, and returns the command if there is
/// one. Throws UsageError, with a guess at what was meant, for a word that names neither.
const CommandEntry* find_command(Commands commands, std::string& path, Words& words);

/// The help for a path that is not yet a command.
std::string overview(Commands commands, std::string_view path);

}  // namespace headrace::cli

#pragma once

#include <span>
#include <string_view>

#include "frame/command.hpp"

namespace headrace::cli {

/// Finds the command that the words name, and runs it. After a job it may end the process and not return.
ExitStatus dispatch(std::span<const CommandEntry> commands, std::span<const std::string_view> words);

}  // namespace headrace::cli

// What the Tab key offers. The shells' scripts only ask for it, so they hold no command's name or flags.
#pragma once

#include <string>
#include <string_view>

#include "frame/command_tree.hpp"

namespace headrace::cli {

/// The first argument with which the scripts call the program. It is no command, and the help leaves it out.
constexpr std::string_view completion_request = "__complete";

/// `words` follow the program's name, and the last is the one being typed, which may be empty.
/// People keep copies of the scripts, so the form of the answer must stay as it is:
///
///     `files` if the names of files fit here too, else `words`
///     the start of the last word that is settled, such as `--format=`
///     a line for each candidate for the rest of it, with a tab before any description
std::string complete(Commands commands, Words words);

}  // namespace headrace::cli

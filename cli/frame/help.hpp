#pragma once

#include <string>
#include <string_view>

#include "frame/usage.hpp"

namespace headrace::cli {

/// The text of `--help` for a command, given by its full name such as `headrace seq align`.
std::string help_text(std::string_view command, const Usage& usage);

/// One indented term, with its wrapped explanation in a column beside it.
std::string help_entry(std::string_view term, std::string_view explanation);

}  // namespace headrace::cli

#pragma once

#include <string_view>

#include "frame/console.hpp"
#include "frame/exit_status.hpp"

namespace headrace::cli {

/// Tells the user of the exception that is being handled, and gives its exit status. `command` is the one
/// whose
/// `--help` explains a usage error.
ExitStatus report_failure(Console& console, std::string_view command);

}  // namespace headrace::cli

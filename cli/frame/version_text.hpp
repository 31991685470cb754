#pragma once

#include <string>

#include "frame/figures.hpp"

namespace headrace::cli {

/// What `--version` prints: the name and the version on the first line, then the build's features.
std::string version_text();

/// The same for `--json`.
Figures version_figures();

}  // namespace headrace::cli

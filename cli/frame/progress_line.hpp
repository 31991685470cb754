#pragma once

#include <string>

#include "headrace/core/context.hpp"

namespace headrace::cli {

/// Such as `score [=====>     ]  42%  1 min 5 s left`, narrower than `columns` so that it never wraps.
/// `seconds_left` is left out if it is not finite.
std::string progress_line(const Progress& progress, double seconds_left, int columns);

}  // namespace headrace::cli

#pragma once

#include <cstdint>

namespace headrace {

/// How a job rounds. `mixed` keeps its large arrays in floats and its sums in doubles, and `full` has doubles
/// throughout.
enum class Precision : std::uint8_t { mixed, full };

}  // namespace headrace

#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "frame/usage.hpp"

namespace headrace::cli {

enum class Request : std::uint8_t { run, help, version };

/// Reads the words after a command's name and calls the setters. A flag given twice takes its last value.
/// Throws UsageError.
Request parse(const Usage& usage, std::span<const std::string_view> words);

}  // namespace headrace::cli

// Results of many lines.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "frame/invocation.hpp"

namespace headrace::cli {

/// Calls `add(text, line)` for each line on all threads, and writes the texts in order. The output may be
/// null.
void write_lines(Invocation& invocation, io::Output* output, std::int64_t count,
                 const std::function<void(std::string&, std::int64_t)>& add);

}  // namespace headrace::cli

#pragma once

#include <cstdint>
#include <functional>

#include "headrace/core/context.hpp"

namespace headrace {

/// The most work that a device does in a second. `run(repeats)` does some work that many times, waits for it,
/// and returns how much it did. `fraction` is reported as the progress.
double peak_rate(Context& context, double fraction, const std::function<double(std::int64_t)>& run);

}  // namespace headrace

#pragma once

#include <cstdint>
#include <string_view>

#include "headrace/core/buffer.hpp"
#include "seq/match/approximate/plan.hpp"

namespace headrace::seq::match::approximate {

/// Runs the group's filter. `scratch` is the executor's memory, and is replaced if it is too small.
void filter_on_cpu(Executor& cpu, std::string_view text, const Group& group, Metric metric,
                   const Marks& marks, Buffer<std::uint8_t>& scratch);

}  // namespace headrace::seq::match::approximate

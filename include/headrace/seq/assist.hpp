#pragma once

#include "headrace/core/context.hpp"

namespace headrace::seq {

/// What each rank but 0 calls: it does its share of every `align` and `search` that rank 0 calls, until it is
/// dismissed. The context must name the ranks. An error is thrown both here and on rank 0.
void assist(Context& context);

}  // namespace headrace::seq

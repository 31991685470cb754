// A score that the optimum is sure to reach, so that pruning has a bar from the first row on.
#pragma once

#include <cstdint>

#include "headrace/core/cancellation.hpp"
#include "seq/align/problem.hpp"

namespace headrace::seq::pairwise {

/// The score of a real alignment, made in about linear time by chaining exact matches. A poor chain costs
/// time later, and never the result.
std::int64_t score_lower_bound(const Problem& problem, const Cancellation& cancellation);

}  // namespace headrace::seq::pairwise

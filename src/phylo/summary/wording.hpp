// Text for people to read.
#pragma once

#include <string>

#include "phylo/script/plan.hpp"

namespace headrace::phylo {

/// Such as `40 s`, `3.5 min` or `2.1 days`.
std::string duration_text(double seconds);

/// Its data, models and chains. `in_full` adds the priors and the moves.
std::string describe(const SampleStep& step, bool in_full);

}  // namespace headrace::phylo

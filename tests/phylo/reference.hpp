#pragma once

#include "phylo/model/analysis.hpp"

namespace headrace::test {

/// Felsenstein's recursion in long doubles, a pattern at a time, with matrices from their Taylor series.
/// Their range holds the likelihood of a thousand taxa without scaling.
double reference_lnl(const phylo::Analysis& analysis, const phylo::State& state);

}  // namespace headrace::test

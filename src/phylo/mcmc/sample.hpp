// One analysis, from its first line or its checkpoint to its last.
#pragma once

#include <filesystem>
#include <vector>

#include "headrace/phylo/run.hpp"
#include "phylo/script/plan.hpp"

namespace headrace::phylo {

/// Throws InputError if the analysis would write over an input, or over samples without leave.
void check_outputs(const SampleStep& step, const RunOptions& options,
                   const std::vector<std::filesystem::path>& inputs);

/// The options must have both callbacks.
AnalysisReport sample(Context& context, const SampleStep& step, const RunOptions& options);

}  // namespace headrace::phylo

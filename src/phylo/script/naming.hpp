// The names of a plan's files.
#pragma once

#include <filesystem>
#include <string_view>

#include "phylo/script/plan.hpp"

namespace headrace::phylo {

/// `NAME.tree2.run1.t` and the like. A number is left out where there is only one run, or one tree.
std::filesystem::path sample_path(const std::filesystem::path& name, std::string_view ending, int run,
                                  int runs, int tree = 0, int trees = 1);

/// Whether it is one, or ends with a slash.
bool names_folder(const std::filesystem::path& output);

/// Applies ScriptOptions::output, keeps a later analysis from replacing the samples of an earlier one, and
/// tells each summary about the analysis whose samples it reads.
void name_outputs(Plan& plan, const std::filesystem::path& output);

/// Throws InputError if a summary would not find its samples.
void check_samples_to_read(const Plan& plan);

}  // namespace headrace::phylo

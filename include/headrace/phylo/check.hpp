#pragma once

#include <cstdint>
#include <string>

#include "headrace/core/context.hpp"
#include "headrace/phylo/script.hpp"

namespace headrace::phylo {

/// The counts are those of the script's first analysis, without what it deletes or excludes.
struct Check {
  int taxa = 0;
  std::int64_t characters = 0;
  std::int64_t patterns = 0;  ///< Distinct columns, counted in each division.
  int divisions = 0;
  int analyses = 0;
  std::int64_t memory = 0;  ///< In bytes, for the largest analysis.
  /// For all analyses, on the context's threads and on an H100. They are from a formula, and may be off by a
  /// factor of three.
  double cpu_seconds = 0;
  double gpu_seconds = 0;
  std::string description{};  ///< The models, priors, moves and outputs, for people to read.
};

/// Says what `run` would do. It writes no file and starts no GPU. Throws InputError if a summary has no
/// samples to read.
Check check(Context& context, const Script& script);

}  // namespace headrace::phylo

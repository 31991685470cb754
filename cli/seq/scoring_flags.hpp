#pragma once

#include <optional>

#include "frame/invocation.hpp"
#include "frame/usage.hpp"
#include "headrace/seq/advice.hpp"

namespace headrace::cli {

using ScoringFlags = seq::ScoringRequest;

Flag alphabet_flag(std::optional<seq::Alphabet>& alphabet);
FlagGroup scoring_flags(ScoringFlags& flags);

/// Warns on the console, and spells options as flags.
seq::Adviser adviser_for(Invocation& invocation);

}  // namespace headrace::cli

#pragma once

#include <optional>

#include "frame/usage.hpp"
#include "headrace/core/cancellation.hpp"
#include "headrace/seq/scoring.hpp"
#include "headrace/seq/selection.hpp"

namespace headrace::cli {

struct ScoringFlags {
  seq::ScoringChoices choices;
  std::optional<seq::Alphabet> alphabet;
};

FlagGroup scoring_flags(ScoringFlags& flags);

/// One scoring for the whole run.
seq::Scoring choose_scoring(const ScoringFlags& flags, const seq::Selection& queries,
                            const seq::Selection& targets, const Cancellation& cancellation);

}  // namespace headrace::cli

#pragma once

#include <optional>

#include "frame/invocation.hpp"
#include "frame/usage.hpp"
#include "headrace/seq/scoring.hpp"
#include "headrace/seq/selection.hpp"

namespace headrace::cli {

struct ScoringFlags {
  seq::ScoringChoices choices;
  std::optional<seq::Alphabet> alphabet;
};

Flag alphabet_flag(std::optional<seq::Alphabet>& alphabet);
FlagGroup scoring_flags(ScoringFlags& flags);

/// One scoring for the whole run. Warns if it rests on a guess at the alphabet.
seq::Scoring choose_scoring(const ScoringFlags& flags, const seq::Selection& queries,
                            const seq::Selection& targets, Invocation& invocation);
seq::Scoring choose_scoring(const ScoringFlags& flags, const seq::LetterCensus& query_letters,
                            const seq::LetterCensus& target_letters, Invocation& invocation);

}  // namespace headrace::cli

// What the command and the Python package do alike between a user's options and a job: they settle what
// depends on the input, and warn of likely mistakes. This is not a stable interface.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/cancellation.hpp"
#include "headrace/io/input.hpp"
#include "headrace/seq/align.hpp"
#include "headrace/seq/alphabet.hpp"
#include "headrace/seq/scoring.hpp"
#include "headrace/seq/search.hpp"
#include "headrace/seq/selection.hpp"

namespace headrace::seq {

/// How to speak to the user.
struct Adviser {
  std::function<void(std::string_view)> warn;
  /// An option as this user writes it, from the flag's name and a value that may be empty: `--strand both`.
  std::function<std::string(std::string_view name, std::string_view value)> spell;
  Cancellation cancellation{};
};

struct ScoringRequest {
  ScoringChoices choices{};
  std::optional<Alphabet> alphabet{};  ///< By default told from the letters.
};

/// One scoring for a whole run. Warns if it rests on a guess at the alphabet.
Scoring choose_scoring(const ScoringRequest& request, const LetterCensus& queries,
                       const LetterCensus& targets, const Adviser& adviser);

/// Sets a search's scoring and, if it is to translate, the side.
void settle_search(SearchOptions& options, const ScoringRequest& request, bool translate,
                   std::span<const Record> queries, const LetterCensus& targets, const Adviser& adviser);

/// These three take options that have a scoring.
void warn_if_nothing_can_score(const AlignOptions& options, const Adviser& adviser);
/// Returns whether it warned.
bool warn_of_other_strand(const Selection& queries, const Selection& targets, const AlignOptions& options,
                          const Adviser& adviser);
/// The same for each query and the target of its index.
void warn_of_other_strand_in_step(std::span<const Record> queries, std::span<const Record> targets,
                                  const AlignOptions& options, const Adviser& adviser);

/// `add_grep_patterns` for a file, with a warning of bytes that its author may not have meant.
void read_grep_patterns(io::Input input, std::vector<std::string>& patterns, const Adviser& adviser);

}  // namespace headrace::seq

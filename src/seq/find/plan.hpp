#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "headrace/seq/find.hpp"
#include "seq/find/probes.hpp"
#include "seq/find/selection.hpp"

namespace headrace::seq::finding {

/// What all threads of a search share.
struct Plan {
  /// Checks the options and the patterns, which must outlive it. `text` is of the first records.
  Plan(std::span<const Record> all_patterns, const LetterCensus& text, const FindOptions& options,
       std::optional<FindFormat> wanted_format);

  /// How many ends before one must be known to judge it.
  std::int64_t look_back() const { return minima_only ? longest_shoulder : 0; }
  /// How many letters before an end must be known to judge it.
  std::int64_t context() const { return look_back() + probes.reach(); }
  /// Whether a match can be judged only at the end of its record.
  bool waits_for_record() const { return best_only || first_only; }

  std::span<const Record> patterns;
  std::optional<FindFormat> format;  ///< Without one, matches are handed over as they are.
  Alphabet alphabet;
  Probes probes;
  bool gaps;
  // At most one of these holds.
  bool first_only;  ///< Of each record.
  bool best_only;
  bool minima_only;
};

}  // namespace headrace::seq::finding

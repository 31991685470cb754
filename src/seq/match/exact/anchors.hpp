#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "seq/match/exact/lookup.hpp"
#include "seq/match/exact/plan.hpp"

namespace headrace::seq::match::exact {

/// A folded pattern as a text, from which to hash its grams.
inline HostText text_of(const Patterns& patterns, std::int32_t pattern) {
  // Whatever follows it in memory is masked off by the hash.
  const std::int64_t first = patterns.places[pattern].first_word;
  return {.bytes = reinterpret_cast<const std::uint8_t*>(&patterns.words[first]),
          .size = (patterns.words.size() - first) * word_bytes};
}

/// For each member of a group, the offset of its window's last gram. The window is put where the grams are
/// rarest in the group, which avoids shared prefixes and suffixes, repeats, and the common words of the text.
std::vector<std::int32_t> choose_anchors(const Patterns& patterns, std::span<const std::int32_t> members,
                                         const GroupPlan& plan, const GramHash& hash);

}  // namespace headrace::seq::match::exact

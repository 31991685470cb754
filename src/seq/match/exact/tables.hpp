// The tables for a set of patterns, in the host's memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "seq/match/engine.hpp"
#include "seq/match/exact/lookup.hpp"
#include "seq/match/exact/plan.hpp"

namespace headrace::seq::match::exact {

/// One byte of the gram. Each pattern has one of eight bits, which is set under both halves of its byte.
struct NibbleProbe {
  int offset = 0;
  std::array<std::uint8_t, 16> low{};
  std::array<std::uint8_t, 16> high{};
};

inline constexpr int place_alignment = 64;

/// An aligned place that is not after the start of any stretch of `length` whose last byte is from `first`
/// on.
inline std::int64_t first_place(std::int64_t first, std::int64_t length) {
  return std::max<std::int64_t>(first + 1 - length, 0) / place_alignment * place_alignment;
}

struct Group {
  GroupPlan plan;
  GramHash hash;
  std::int64_t longest_tail = 0;  ///< From the start of a gram to the end of its pattern.

  std::vector<std::uint32_t> buckets{};
  std::vector<Entry> entries{};
  int bucket_shift = 0;

  /// Wu-Manber's: how far it is from a block of the text to the next place where a window's last can stand.
  std::vector<std::uint8_t> shifts{};
  /// For both other methods, since a GPU has no byte shuffles.
  std::vector<std::uint32_t> bloom{};
  int index_shift = 0;  ///< From a hash to an index into whichever of those two there is.
  std::array<NibbleProbe, 4> probes{};

  /// Where the gram of a wanted occurrence can start.
  Range places(Range wanted) const {
    return {.first = first_place(wanted.first, longest_tail), .last = wanted.last - plan.gram + 1};
  }
};

class Tables {
 public:
  Tables(const std::vector<std::string>& patterns, LetterRule rule, ExactMethod method);

  Patterns patterns() const { return {.words = view_of(words_), .places = view_of(places_), .rule = rule_}; }
  const std::vector<Group>& groups() const { return groups_; }
  std::int64_t longest() const { return longest_; }

 private:
  void store(const std::vector<std::string>& patterns);

  LetterRule rule_;
  std::vector<Word> words_;
  std::vector<PatternPlace> places_;
  std::vector<Group> groups_;
  std::int64_t longest_ = 1;
};

}  // namespace headrace::seq::match::exact

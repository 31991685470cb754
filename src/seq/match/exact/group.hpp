// The tables for one pass over the text.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "seq/match/exact/lookup.hpp"
#include "seq/match/exact/plan.hpp"

namespace headrace::seq::match::exact {

/// One byte of the gram. Each pattern has one of eight bits, which is set under both halves of its byte.
struct NibbleProbe {
  int offset = 0;
  std::array<std::uint8_t, 16> low{};
  std::array<std::uint8_t, 16> high{};
};

inline constexpr int place_alignment = 256;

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
  std::vector<Entry> entries{};  ///< And one more, which ends the last one's members.
  std::vector<std::int32_t> members{};
  int bucket_shift = 0;

  /// Wu-Manber's: how far it is from a block of the text to the next place where a window's last can stand.
  std::vector<std::uint8_t> shifts{};
  /// For both other methods, since a GPU has no byte shuffles.
  std::vector<std::uint32_t> bloom{};
  int index_shift = 0;  ///< From a hash to an index into whichever of those two there is.
  std::array<NibbleProbe, 4> probes{};

  GramTable table(const Patterns& patterns) const {
    return {.patterns = patterns,
            .hash = hash,
            .buckets = view_of(buckets),
            .entries = view_of(entries),
            .members = view_of(members),
            .bucket_shift = bucket_shift};
  }

  /// Where the gram of a wanted occurrence can start.
  Range places(Range wanted) const {
    return {.first = first_place(wanted.first, longest_tail), .last = wanted.last - plan.gram + 1};
  }
};

/// There is at least one member.
Group build_group(const Patterns& patterns, std::span<const std::int32_t> members, const GroupPlan& plan);

}  // namespace headrace::seq::match::exact

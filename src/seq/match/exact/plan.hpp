// Groups patterns by length, and chooses how each group is searched for.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "seq/match/engine.hpp"
#include "seq/match/exact/lookup.hpp"

namespace headrace::seq::match::exact {

enum class Method : std::uint8_t {
  wu_manber,  ///< Skips ahead by a table of shifts. Its block is the gram.
  bloom,      ///< Tries the gram at every `stride`th place in a Bloom filter.
  nibbles,    ///< For a few patterns: tries four bytes of the gram at every place, by vector shuffles.
};

/// One pass over the text. Each of its patterns is known by a window of its bytes.
struct GroupPlan {
  Method method = Method::bloom;
  int shortest = 1;  ///< The group has the patterns from this length up to the next group's.
  int window = 1;
  int gram = 1;
  int stride = 1;     ///< The window's last so many grams are in the hash table. 1, 2 or 4.
  double cycles = 0;  ///< For a byte of text on the CPU, roughly.
};

/// The cheapest groups for these of the patterns, from the shortest up.
std::vector<GroupPlan> plan_groups(const Patterns& patterns, std::span<const std::int32_t> members,
                                   ExactMethod allowed);

/// The base-2 logarithms of the sizes of a Bloom filter in 32-bit words, and of a table of shifts.
int bloom_index_bits(std::int64_t grams);
int shift_index_bits(std::int64_t grams);

}  // namespace headrace::seq::match::exact

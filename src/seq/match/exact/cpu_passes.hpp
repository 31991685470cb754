// The CPU's passes over a text, one for each method.
#pragma once

#include <cstdint>

#include "seq/match/exact/group.hpp"

namespace headrace::seq::match::exact {

/// A pass takes a multiple of the step, up to the length, of places. It may read the margin past them.
inline constexpr int pass_step = 256;
inline constexpr int pass_length = 8192;
inline constexpr int pass_margin = 2 * longest_gram;

/// Each writes the places in [0, count) of `text` that may hold one of the group's grams, in any order, and
/// returns how many. There must be room for `count` of them and one more.
int wu_manber_pass(const Group& group, const std::uint8_t* text, int count, std::int32_t* places);
int bloom_pass(const Group& group, const std::uint8_t* text, int count, std::int32_t* places);
int nibbles_pass(const Group& group, const std::uint8_t* text, int count, std::int32_t* places);

}  // namespace headrace::seq::match::exact

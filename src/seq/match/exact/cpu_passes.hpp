// The CPU's passes over a text, one for each method.
#pragma once

#include <cstdint>

#include "seq/match/exact/lookup.hpp"
#include "seq/match/exact/tables.hpp"

namespace headrace::seq::match::exact {

/// A pass may read this far past the end of its places, and takes a multiple of this many.
inline constexpr int pass_margin = 64;

/// Each writes the places in [0, count) of `text` that may hold one of the group's grams, in any order, and
/// returns how many. There must be room for `count` of them and one more.
int wu_manber_pass(const Group& group, const std::uint8_t* text, int count, std::int32_t* places);
int bloom_pass(const Group& group, const std::uint8_t* text, int count, std::int32_t* places);
int nibbles_pass(const Group& group, const std::uint8_t* text, int count, std::int32_t* places);

/// The most places that a pass takes.
inline constexpr int pass_length = 8192;

}  // namespace headrace::seq::match::exact

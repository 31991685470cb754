// Wu and Manber, "A fast algorithm for multi-pattern searching" (1994).
//
// A step hashes the block at a place, looks up its shift and moves on by that. Each step waits for two loads
// of the one before, so the text is cut into stretches whose steps are taken in turn, without a branch.
#include <algorithm>
#include <array>
#include <cstring>

#include "seq/match/exact/cpu_passes.hpp"

namespace headrace::seq::match::exact {
namespace {

constexpr int stretches = 8;
static_assert(pass_step % stretches == 0);

template <int Quarters>
int pass(const Group& group, const std::uint8_t* text, int count, std::int32_t* places) {
  const GramHash hash = group.hash;
  const std::uint8_t* const shifts = group.shifts.data();
  const int index_shift = group.index_shift;
  const int longest_shift = group.plan.window - group.plan.gram + 1;
  std::int32_t* next = places;
  const auto step = [&](std::int64_t& place) {
    std::uint32_t sum = 0;
    for (int quarter = 0; quarter < Quarters; ++quarter) {
      std::uint32_t bytes = 0;
      std::memcpy(&bytes, text + place + 4 * quarter, sizeof bytes);
      sum += hash.term(quarter, bytes);
    }
    const std::int64_t shift = shifts[sum >> index_shift];
    const std::int64_t suspect = shift == 0 ? 1 : 0;
    *next = static_cast<std::int32_t>(place);
    next += suspect;
    place += shift + suspect;
  };

  const std::int64_t length = count / stretches;
  std::array<std::int64_t, stretches> at{};
  for (int stretch = 0; stretch < stretches; ++stretch) {
    at[stretch] = stretch * length;
  }
  // So many steps take no stretch past its end.
  for (std::int64_t safe = length / longest_shift; safe > 0;) {
    for (; safe > 0; --safe) {
#pragma GCC unroll 8
      for (std::int64_t& place : at) {
        step(place);
      }
    }
    std::int64_t least_room = length;
    for (int stretch = 0; stretch < stretches; ++stretch) {
      least_room = std::min(least_room, (stretch + 1) * length - at[stretch]);
    }
    safe = least_room / longest_shift;
  }
  for (int stretch = 0; stretch < stretches; ++stretch) {
    for (std::int64_t place = at[stretch]; place < (stretch + 1) * length;) {
      step(place);
    }
  }
  return static_cast<int>(next - places);
}

}  // namespace

int wu_manber_pass(const Group& group, const std::uint8_t* text, int count, std::int32_t* places) {
  constexpr std::array passes{pass<1>, pass<2>, pass<3>, pass<4>};
  return passes[(group.plan.gram - 1) / 4](group, text, count, places);
}

}  // namespace headrace::seq::match::exact

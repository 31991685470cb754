// The vector filters. Each fills a map with a bit for each lane that passed, without a branch, and lists
// those lanes' places afterwards.
//
// Bloom: a lane has the gram at every fourth byte, so that each quarter of it is one unaligned load. Strides
// of 2 and 1 take the same step again from the bytes between.
//
// Nibbles: a lane is a place. Two shuffles turn a byte into the set of patterns that allow it there, as in
// Hyperscan's Teddy.
#include <array>
#include <bit>

#include "seq/match/exact/cpu_passes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "seq/match/exact/cpu_filters.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::seq::match::exact::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int map_word_bits = 64;
static_assert(pass_step % (4 * map_word_bits) == 0);

/// Tests the places `lane_bytes` apart from `first` up to `count`, a vector at a time, and appends those that
/// pass.
template <class Tag, class Test>
HWY_INLINE std::int32_t* list_passing(Tag tag, int first, int count, const Test& test, std::int32_t* places) {
  constexpr int lane_bytes = sizeof(hn::TFromD<Tag>);
  constexpr int word_places = lane_bytes * map_word_bits;
  std::array<std::uint64_t, pass_length / word_places> map;
  const int words = count / word_places;
  for (int word = 0; word < words; ++word) {
    std::uint64_t passed = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < map_word_bits; lane += static_cast<int>(hn::Lanes(tag))) {
      std::uint64_t bits = 0;
      hn::StoreMaskBits(tag, test(first + word * word_places + lane * lane_bytes),
                        reinterpret_cast<std::uint8_t*>(&bits));
      passed |= bits << lane;
    }
    map[word] = passed;
  }
  for (int word = 0; word < words; ++word) {
    std::uint64_t passed = map[word];
    // Most words have no more than two bits, and writing two places regardless saves a mispredicted branch.
    do {
      for (int twice = 0; twice < 2; ++twice) {
        *places = first + word * word_places + lane_bytes * std::countr_zero(passed);
        places += passed != 0 ? 1 : 0;
        passed &= passed - 1;
      }
    } while (passed != 0);
  }
  return places;
}

template <int Quarters>
int bloom_quarters(const Group& group, const std::uint8_t* text, int count, std::int32_t* places) {
  const hn::CappedTag<std::uint32_t, map_word_bits> tag;
  const hn::RebindToSigned<decltype(tag)> indices;
  const GramHash gram = group.hash;
  const std::uint32_t* const bloom = group.bloom.data();
  const int index_shift = group.index_shift;
  const auto bit = [&](auto number)
                       HWY_ATTR { return hn::Shl(hn::Set(tag, 1), hn::And(number, hn::Set(tag, 31))); };
  const auto test = [&](int place) HWY_ATTR {
    auto hash = hn::Zero(tag);
    for (int quarter = 0; quarter < Quarters; ++quarter) {
      const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint32_t*>(text + place + 4 * quarter));
      const auto kept = hn::And(bytes, hn::Set(tag, gram.masks[quarter]));
      hash = hn::Add(hash, hn::Mul(kept, hn::Set(tag, GramHash::factor(quarter))));
    }
    const auto word =
        hn::GatherIndex(tag, bloom, hn::BitCast(indices, hn::ShiftRightSame(hash, index_shift)));
    const auto mixed = hn::Mul(hash, hn::Set(tag, bloom_factor));
    const auto bits = hn::Or(bit(hn::ShiftRight<27>(mixed)),
                             hn::Or(bit(hn::ShiftRight<22>(mixed)), bit(hn::ShiftRight<17>(mixed))));
    return hn::Eq(hn::And(word, bits), bits);
  };
  std::int32_t* end = places;
  for (int phase = 0; phase < 4; phase += group.plan.stride) {
    end = list_passing(tag, phase, count, test, end);
  }
  return static_cast<int>(end - places);
}

int bloom_filter(const Group& group, const std::uint8_t* text, int count, std::int32_t* places) {
  constexpr std::array passes{bloom_quarters<1>, bloom_quarters<2>, bloom_quarters<3>, bloom_quarters<4>};
  return passes[(group.plan.gram - 1) / 4](group, text, count, places);
}

int nibbles_filter(const Group& group, const std::uint8_t* text, int count, std::int32_t* places) {
  const hn::CappedTag<std::uint8_t, map_word_bits> tag;
  const std::array<NibbleProbe, 4> probes = group.probes;
  const auto test = [&](int place) HWY_ATTR {
    auto allowed = hn::Set(tag, 0xff);
    for (const NibbleProbe& probe : probes) {
#if HWY_TARGET == HWY_SCALAR
      const std::uint8_t byte = text[place + probe.offset];
      allowed = hn::And(allowed, hn::Set(tag, probe.low[byte & 15] & probe.high[byte >> 4]));
#else
      const auto bytes = hn::LoadU(tag, text + place + probe.offset);
      const auto low =
          hn::TableLookupBytes(hn::LoadDup128(tag, probe.low.data()), hn::And(bytes, hn::Set(tag, 15)));
      const auto high =
          hn::TableLookupBytes(hn::LoadDup128(tag, probe.high.data()), hn::ShiftRight<4>(bytes));
      allowed = hn::And(allowed, hn::And(low, high));
#endif
    }
    return hn::Ne(allowed, hn::Zero(tag));
  };
  return static_cast<int>(list_passing(tag, 0, count, test, places) - places);
}

}  // namespace
}  // namespace headrace::seq::match::exact::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::seq::match::exact {

HWY_EXPORT(bloom_filter);
HWY_EXPORT(nibbles_filter);

int bloom_pass(const Group& group, const std::uint8_t* text, int count, std::int32_t* places) {
  return HWY_DYNAMIC_DISPATCH(bloom_filter)(group, text, count, places);
}

int nibbles_pass(const Group& group, const std::uint8_t* text, int count, std::int32_t* places) {
  return HWY_DYNAMIC_DISPATCH(nibbles_filter)(group, text, count, places);
}

}  // namespace headrace::seq::match::exact
#endif

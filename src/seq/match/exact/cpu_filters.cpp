// The vector filters. Each notes the vectors in which a lane passed, without a branch, and lists those lanes'
// places afterwards.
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

/// The lanes of a vector that passed, and the place of its first lane.
struct Mark {
  std::uint64_t lanes;
  std::int32_t place;
};

using Marks = std::array<Mark, pass_length / (HWY_TARGET == HWY_SCALAR ? 1 : 4) + 1>;

template <class Tag>
HWY_INLINE Mark* note(Tag tag, hn::Mask<Tag> passed, int place, Mark* next) {
  std::uint64_t lanes = 0;
  hn::StoreMaskBits(tag, passed, reinterpret_cast<std::uint8_t*>(&lanes));
  *next = {.lanes = lanes, .place = place};
  return next + (lanes != 0 ? 1 : 0);
}

int list_places(const Mark* mark, const Mark* end, int lane_bytes, std::int32_t* places) {
  int count = 0;
  for (; mark != end; ++mark) {
    for (std::uint64_t lanes = mark->lanes; lanes != 0; lanes &= lanes - 1) {
      places[count++] = mark->place + lane_bytes * std::countr_zero(lanes);
    }
  }
  return count;
}

template <int Quarters>
int bloom_quarters(const Group& group, const std::uint8_t* text, int count, std::int32_t* places) {
  const hn::CappedTag<std::uint32_t, pass_margin / 4> tag;
  const hn::RebindToSigned<decltype(tag)> indices;
  const GramHash gram = group.hash;
  const std::uint32_t* const bloom = group.bloom.data();
  const int index_shift = group.index_shift;
  const int stride = group.plan.stride;
  const auto one = hn::Set(tag, 1);
  Marks marks;
  Mark* next = marks.data();
  for (int phase = 0; phase < 4; phase += stride) {
    for (int place = phase; place < count; place += 4 * static_cast<int>(hn::Lanes(tag))) {
      auto hash = hn::Zero(tag);
      for (int quarter = 0; quarter < Quarters; ++quarter) {
        const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint32_t*>(text + place + 4 * quarter));
        const auto kept = hn::And(bytes, hn::Set(tag, gram.masks[quarter]));
        hash = hn::Add(hash, hn::Mul(kept, hn::Set(tag, GramHash::factor(quarter))));
      }
      const auto word =
          hn::GatherIndex(tag, bloom, hn::BitCast(indices, hn::ShiftRightSame(hash, index_shift)));
      const auto mixed = hn::Mul(hash, hn::Set(tag, bloom_factor));
      const auto bits = hn::Or(hn::Shl(one, hn::ShiftRight<27>(mixed)),
                               hn::Shl(one, hn::And(hn::ShiftRight<22>(mixed), hn::Set(tag, 31))));
      next = note(tag, hn::Eq(hn::And(word, bits), bits), place, next);
    }
  }
  return list_places(marks.data(), next, 4, places);
}

int bloom_filter(const Group& group, const std::uint8_t* text, int count, std::int32_t* places) {
  constexpr std::array passes{bloom_quarters<1>, bloom_quarters<2>, bloom_quarters<3>, bloom_quarters<4>};
  return passes[(group.plan.gram - 1) / 4](group, text, count, places);
}

int nibbles_filter(const Group& group, const std::uint8_t* text, int count, std::int32_t* places) {
  const hn::CappedTag<std::uint8_t, pass_margin> tag;
  const std::array<NibbleProbe, 4> probes = group.probes;
  Marks marks;
  Mark* next = marks.data();
  for (int place = 0; place < count; place += static_cast<int>(hn::Lanes(tag))) {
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
    next = note(tag, hn::Ne(allowed, hn::Zero(tag)), place, next);
  }
  return list_places(marks.data(), next, 1, places);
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

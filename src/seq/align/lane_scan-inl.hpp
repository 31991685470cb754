// Moving unsigned 16- or 32-bit values across the lanes of a vector of up to 64 bytes.
// Highway includes this once for each target.
#if defined(HEADRACE_SEQ_LANE_SCAN) == defined(HWY_TARGET_TOGGLE)
#ifdef HEADRACE_SEQ_LANE_SCAN
#undef HEADRACE_SEQ_LANE_SCAN
#else
#define HEADRACE_SEQ_LANE_SCAN
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace headrace::seq::pairwise::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR

template <class Tag>
HWY_INLINE hn::Vec<Tag> shift_up(Tag tag, hn::Vec<Tag> /*values*/, hn::TFromD<Tag> first) {
  return hn::Set(tag, first);
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> max_of_lanes_before(Tag tag, hn::Vec<Tag> /*values*/) {
  return hn::Zero(tag);
}

#else

/// Moves whole 16-byte blocks towards the last lane, and fills in zeros.
template <int blocks, class Tag>
HWY_INLINE hn::Vec<Tag> shift_blocks(Tag tag, hn::Vec<Tag> values) {
  if constexpr (hn::MaxLanes(Tag()) * sizeof(hn::TFromD<Tag>) <= std::size_t{16} * blocks) {
    return hn::Zero(tag);
  } else {
    const hn::Repartition<std::int32_t, Tag> words;
    const auto source = hn::Max(hn::Iota(words, -4 * blocks), hn::Zero(words));
    const auto moved = hn::TableLookupLanes(hn::BitCast(words, values), hn::IndicesFromVec(words, source));
    return hn::BitCast(tag, hn::IfThenZeroElse(hn::FirstN(words, std::size_t{4} * blocks), moved));
  }
}

/// Moves every value to the next lane, and puts `first` in lane 0.
template <class Tag>
HWY_INLINE hn::Vec<Tag> shift_up(Tag tag, hn::Vec<Tag> values, hn::TFromD<Tag> first) {
  constexpr int lane_bytes = sizeof(first);
  const auto moved = hn::CombineShiftRightBytes<16 - lane_bytes>(tag, values, shift_blocks<1>(tag, values));
  return hn::Or(moved, hn::IfThenElseZero(hn::FirstN(tag, 1), hn::Set(tag, first)));
}

/// In each lane the greatest of the values before it, and 0 in lane 0.
template <class Tag>
HWY_INLINE hn::Vec<Tag> max_of_lanes_before(Tag tag, hn::Vec<Tag> values) {
  constexpr int lane_bytes = sizeof(hn::TFromD<Tag>);
  // Shifts within a block are quick, and those across blocks slow.
  if constexpr (lane_bytes == 2) {
    values = hn::Max(values, hn::ShiftLeftBytes<2>(tag, values));
  }
  values = hn::Max(values, hn::ShiftLeftBytes<4>(tag, values));
  values = hn::Max(values, hn::ShiftLeftBytes<8>(tag, values));
  const auto block_most = hn::Broadcast<16 / lane_bytes - 1>(values);
  const auto blocks_before =
      hn::Max(hn::Max(shift_blocks<1>(tag, block_most), shift_blocks<2>(tag, block_most)),
              shift_blocks<3>(tag, block_most));
  return hn::Max(hn::ShiftLeftBytes<lane_bytes>(tag, values), blocks_before);
}

#endif

template <class Tag>
HWY_INLINE hn::TFromD<Tag> last_lane(Tag tag, hn::Vec<Tag> values) {
  alignas(64) std::array<hn::TFromD<Tag>, hn::MaxLanes(Tag())> lanes;
  hn::Store(values, tag, lanes.data());
  return lanes[hn::Lanes(tag) - 1];
}

}  // namespace headrace::seq::pairwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// A piece's automata on vectors, with a segment of the text in each lane. See cpu_filters.cpp.
// They start as if the text before could be anything, which loses no match.
// Highway includes this once for each target.
#if defined(HEADRACE_SEQ_CPU_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef HEADRACE_SEQ_CPU_LANES
#undef HEADRACE_SEQ_CPU_LANES
#else
#define HEADRACE_SEQ_CPU_LANES
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "seq/match/approximate/plan.hpp"

HWY_BEFORE_NAMESPACE();
namespace headrace::seq::match::approximate::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag>
HWY_INLINE std::uint64_t bits_of(Tag tag, hn::Mask<Tag> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

#if HWY_TARGET != HWY_SCALAR

using ByteTag = hn::ScalableTag<std::uint8_t>;
using Bytes = hn::Vec<ByteTag>;

inline constexpr int segments = hn::MaxLanes(ByteTag());

/// In each block of 16 bytes: lists the first byte of every vector, then the second, and so on.
template <std::size_t count>
HWY_INLINE std::array<Bytes, count> interleave(std::array<Bytes, count> vectors) {
  HWY_UNROLL(4)
  for (int round = 0; round < std::countr_zero(count); ++round) {
    std::array<Bytes, count> next;
    HWY_UNROLL(8)
    for (std::size_t index = 0; index < count / 2; ++index) {
      next[2 * index] = hn::InterleaveLower(ByteTag(), vectors[index], vectors[index + count / 2]);
      next[2 * index + 1] = hn::InterleaveUpper(ByteTag(), vectors[index], vectors[index + count / 2]);
    }
    vectors = next;
  }
  return vectors;
}

/// Transposes the squares of 16 rows, and keeps the nibble of each byte.
HWY_INLINE void turn_squares(std::uint8_t* rows) {
  std::array<Bytes, cell_bytes> vectors;
  for (int row = 0; row < cell_bytes; ++row) {
    vectors[row] = hn::And(hn::Load(ByteTag(), rows + row * segments), hn::Set(ByteTag(), nibble_values - 1));
  }
  vectors = interleave(vectors);
  for (int row = 0; row < cell_bytes; ++row) {
    hn::Store(vectors[row], ByteTag(), rows + row * segments);
  }
}

/// Turns a row of nibbles into a piece's masks. These are wider, and so come in several parts.
template <class Lane>
class MaskLookup {
 public:
  explicit MaskLookup(const LaneMasks& masks) {
    for (std::size_t byte = 0; byte < sizeof(Lane); ++byte) {
      alignas(nibble_values) std::array<std::uint8_t, nibble_values> table;
      for (int nibble = 0; nibble < nibble_values; ++nibble) {
        table[nibble] = static_cast<std::uint8_t>(masks.by_nibble[nibble] >> (8 * byte));
      }
      tables_[byte] = hn::LoadDup128(ByteTag(), table.data());
    }
  }

  HWY_INLINE std::array<Bytes, sizeof(Lane)> operator()(const std::uint8_t* row) const {
    const Bytes nibbles = hn::Load(ByteTag(), row);
    std::array<Bytes, sizeof(Lane)> bytes;
    HWY_UNROLL(8)
    for (std::size_t byte = 0; byte < sizeof(Lane); ++byte) {
      bytes[byte] = hn::TableLookupBytes(tables_[byte], nibbles);
    }
    return interleave(bytes);
  }

 private:
  std::array<Bytes, sizeof(Lane)> tables_;
};

/// Which segment a lane of one of those parts stands for.
template <class Lane>
HWY_INLINE int segment_of(std::size_t part, int lane) {
  constexpr int per_block = cell_bytes / sizeof(Lane);
  return lane / per_block * cell_bytes + static_cast<int>(part) * per_block + lane % per_block;
}

/// Myers' algorithm, as in Block::advance of verify.hpp.
template <class Unsigned>
class EditLanes {
  using Tag = hn::ScalableTag<Unsigned>;
  using Vector = hn::Vec<Tag>;
  static constexpr int top = 8 * sizeof(Unsigned) - 1;

 public:
  using Lane = Unsigned;

  HWY_INLINE void start(int errors) {
    plus_ = hn::Zero(Tag());
    minus_ = hn::Zero(Tag());
    excess_ = hn::Set(Tag(), static_cast<Lane>(-1 - errors));
    matched_ = hn::Zero(Tag());
  }

  HWY_INLINE void advance(Bytes mask) {
    const Vector equal = hn::BitCast(Tag(), mask);
    const Vector vertical = hn::Or(equal, minus_);
    const Vector sum = hn::Add(hn::And(equal, plus_), plus_);
    const Vector rises = hn::Or(minus_, hn::Not(hn::Or(sum, hn::Or(plus_, equal))));
    const Vector falls = hn::And(plus_, hn::Or(hn::Xor(sum, plus_), equal));
    const Vector rises_above = hn::Add(rises, rises);
    plus_ = hn::Or(hn::Add(falls, falls), hn::Not(hn::Or(vertical, rises_above)));
    minus_ = hn::And(rises_above, vertical);
    excess_ = hn::Add(excess_, hn::Sub(hn::ShiftRight<top>(rises), hn::ShiftRight<top>(falls)));
    matched_ = hn::Or(matched_, excess_);
  }

  /// A bit for each lane that has matched since the last call.
  HWY_INLINE std::uint64_t take_matches() {
    const std::uint64_t lanes = bits_of(Tag(), hn::TestBit(matched_, hn::SignBit(Tag())));
    matched_ = hn::Zero(Tag());
    return lanes;
  }

 private:
  Vector plus_;
  Vector minus_;
  Vector excess_;  // Negative while the distance is within the errors.
  Vector matched_;
};

/// Each bit of a lane counts the mismatches of one prefix of the piece, in binary digits that lie in separate
/// vectors. A count starts so high that one mismatch too many overflows it.
template <class Unsigned>
class HammingLanes {
  using Tag = hn::ScalableTag<Unsigned>;
  using Vector = hn::Vec<Tag>;
  static constexpr int digits = std::countr_zero(4 * sizeof(Unsigned));

 public:
  using Lane = Unsigned;

  HWY_INLINE void start(int errors) {
    overflowed_ = hn::Zero(Tag());
    missed_ = hn::SignBit(Tag());
    for (int digit = 0; digit < digits; ++digit) {
      counts_[digit] = hn::Zero(Tag());
      start_[digit] = hn::Set(Tag(), static_cast<Lane>(~errors >> digit & 1));
    }
  }

  HWY_INLINE void advance(Bytes mask) {
    Vector carry = hn::Not(hn::BitCast(Tag(), mask));
    HWY_UNROLL(8)
    for (int digit = 0; digit < digits; ++digit) {
      const Vector moved = hn::Or(hn::Add(counts_[digit], counts_[digit]), start_[digit]);
      counts_[digit] = hn::Xor(moved, carry);
      carry = hn::And(moved, carry);
    }
    overflowed_ = hn::Or(hn::Add(overflowed_, overflowed_), carry);
    missed_ = hn::And(missed_, overflowed_);
  }

  HWY_INLINE std::uint64_t take_matches() {
    const std::uint64_t lanes = bits_of(Tag(), hn::Eq(missed_, hn::Zero(Tag())));
    missed_ = hn::SignBit(Tag());
    return lanes;
  }

 private:
  std::array<Vector, digits> counts_;
  std::array<Vector, digits> start_;
  Vector overflowed_;
  Vector missed_;
};

#endif

}  // namespace headrace::seq::match::approximate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

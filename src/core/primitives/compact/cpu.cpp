// Threads count the flags of each chunk, which tells where its elements go, and then move them. They take 64
// flags at a time as the bits of a word. Where many are set, whole vectors of small elements are compressed.
// Otherwise the set bits are visited one by one, and the other elements are never read.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <vector>

#include "core/primitives/compact/kernels.hpp"
#include "headrace/core/integers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/primitives/compact/cpu.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::primitives::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int word_size = 64;

/// Eight bytes that begin with the places of a byte's set bits.
[[maybe_unused]] HWY_INLINE const std::uint8_t* places_of_bits(unsigned bits) {
  static constexpr auto table = [] {
    std::array<std::array<std::uint8_t, 8>, 256> rows{};
    for (unsigned byte = 0; byte < rows.size(); ++byte) {
      int count = 0;
      for (unsigned rest = byte; rest != 0; rest &= rest - 1) {
        rows[byte][count++] = static_cast<std::uint8_t>(std::countr_zero(rest));
      }
    }
    return rows;
  }();
  return table[bits].data();
}

std::int64_t count_chunk(Flags flags) {
  const hn::ScalableTag<std::uint8_t> tag;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(tag));
  std::int64_t clear = 0;
  const std::uint8_t* next = flags.begin();
  for (; flags.end() - next >= lanes; next += lanes) {
    clear += static_cast<std::int64_t>(hn::CountTrue(tag, hn::Eq(hn::LoadU(tag, next), hn::Zero(tag))));
  }
  return flags.size() - clear - std::count(next, flags.end(), 0);
}

/// The word for the flags from `first` on.
HWY_INLINE std::uint64_t marks_at(Flags flags, std::int64_t first) {
  const hn::CappedTag<std::uint8_t, word_size> tag;
  const auto lanes = static_cast<int>(hn::Lanes(tag));
  const auto count = static_cast<int>(std::min<std::int64_t>(word_size, flags.size() - first));
  std::uint64_t marks = 0;
  if (count == word_size) {
    for (int bit = 0; bit < word_size; bit += lanes) {
      std::uint64_t clear = 0;
      hn::StoreMaskBits(tag, hn::Eq(hn::LoadU(tag, &flags[first + bit]), hn::Zero(tag)),
                        reinterpret_cast<std::uint8_t*>(&clear));
      marks |= clear << bit;
    }
    return ~marks;
  }
  for (int bit = 0; bit < count; ++bit) {
    marks |= (flags[first + bit] != 0 ? std::uint64_t{1} : 0) << bit;
  }
  return marks;
}

#if HWY_TARGET != HWY_SCALAR
/// Compresses 64 elements of at most 4 bytes, and may write as many. Highway's own Compress is many times
/// slower in version 1.0, where GCC copies its tables to the stack at every call.
template <class Unit>
HWY_INLINE void compress(std::uint64_t marks, const Unit* values, Unit* kept) {
  const hn::CappedTag<Unit, 8> tag;
  const auto lanes = static_cast<int>(hn::Lanes(tag));
  for (int first = 0; first < word_size; first += lanes) {
    const auto bits = static_cast<unsigned>((marks >> first) & ((1U << lanes) - 1));
    const auto places = hn::LoadU(hn::Rebind<std::uint8_t, decltype(tag)>(), places_of_bits(bits));
    const auto all = hn::LoadU(tag, values + first);
    if constexpr (sizeof(Unit) == 1) {
      hn::StoreU(hn::TableLookupBytes(all, places), tag, kept);
    } else if constexpr (sizeof(Unit) == 2) {
      const auto pairs =
          hn::Add(hn::Mul(hn::PromoteTo(tag, places), hn::Set(tag, 0x0202)), hn::Set(tag, 0x0100));
      hn::StoreU(hn::TableLookupBytes(all, pairs), tag, kept);
    } else {
      hn::StoreU(hn::TableLookupLanes(all, hn::IndicesFromVec(tag, hn::PromoteTo(tag, places))), tag, kept);
    }
    kept += std::popcount(bits);
  }
}
#endif

/// `Bytes` is the size of an element, or 0 for any size. `chunk.kept` has exactly the room that is needed.
template <int Bytes>
void keep_sized(Flags flags, const Elements& chunk) {
  [[maybe_unused]] constexpr int few = 12;
  const std::int64_t bytes = Bytes != 0 ? Bytes : chunk.bytes;
  [[maybe_unused]] const bool aligned = chunk.alignment() == Bytes;
  std::byte* kept = chunk.kept.begin();
  for (std::int64_t first = 0; first < flags.size(); first += word_size) {
    std::uint64_t marks = marks_at(flags, first);
    const std::byte* values = &chunk.values[first * bytes];
#if HWY_TARGET != HWY_SCALAR
    if constexpr (Bytes >= 1 && Bytes <= 4) {
      // With room for 64 more, 64 more flags are set, and so there are 64 more values.
      if (std::popcount(marks) > few && aligned && chunk.kept.end() - kept >= word_size * Bytes) {
        using Unit = hwy::UnsignedFromSize<Bytes>;
        compress(marks, reinterpret_cast<const Unit*>(values), reinterpret_cast<Unit*>(kept));
        kept += std::popcount(marks) * Bytes;
        continue;
      }
    }
#endif
    for (; marks != 0; marks &= marks - 1, kept += bytes) {
      std::memcpy(kept, values + std::countr_zero(marks) * bytes, bytes);
    }
  }
}

void keep_chunk(Flags flags, const Elements& chunk) {
  switch (chunk.bytes) {
    case 1:
      return keep_sized<1>(flags, chunk);
    case 2:
      return keep_sized<2>(flags, chunk);
    case 4:
      return keep_sized<4>(flags, chunk);
    case 8:
      return keep_sized<8>(flags, chunk);
    case 16:
      return keep_sized<16>(flags, chunk);
    default:
      return keep_sized<0>(flags, chunk);
  }
}

void keep_chunk_indices(Flags flags, std::int64_t first_index, std::int64_t* kept) {
  for (std::int64_t first = 0; first < flags.size(); first += word_size) {
    for (std::uint64_t marks = marks_at(flags, first); marks != 0; marks &= marks - 1) {
      *kept++ = first_index + first + std::countr_zero(marks);
    }
  }
}

}  // namespace
}  // namespace headrace::primitives::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::primitives {

HWY_EXPORT(count_chunk);
HWY_EXPORT(keep_chunk);
HWY_EXPORT(keep_chunk_indices);

namespace {

/// The flags in chunks, and how many are set before each.
class Chunks {
 public:
  struct Chunk {
    Flags flags;
    std::int64_t first_source;
    std::int64_t first_target;
    std::int64_t count;
  };

  Chunks(CpuExecutor& cpu, Flags flags, std::int64_t element_bytes)
      : cpu_(&cpu),
        flags_(flags),
        size_(std::max<std::int64_t>(chunk_bytes / element_bytes, 1)),
        offsets_(ceil_div(flags.size(), size_) + 1) {
    for_each_number([&](std::int64_t number) {
      offsets_[number + 1] = HWY_DYNAMIC_DISPATCH(count_chunk)(flags_of(number));
    });
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  }

  std::int64_t total() const { return offsets_.back(); }

  /// Calls `move(chunk)` where flags are set, provided that all fit in `room`. Returns `total()`.
  template <class Move>
  std::int64_t keep(std::int64_t room, const Move& move) const {
    if (total() <= room) {
      for_each_number([&](std::int64_t number) {
        if (const std::int64_t count = offsets_[number + 1] - offsets_[number]; count > 0) {
          move(Chunk{flags_of(number), number * size_, offsets_[number], count});
        }
      });
    }
    return total();
  }

 private:
  static constexpr std::int64_t chunk_bytes = 1 << 18;

  Flags flags_of(std::int64_t number) const {
    return flags_.subview(number * size_, std::min(size_, flags_.size() - number * size_));
  }

  template <class Body>
  void for_each_number(const Body& body) const {
    cpu_->parallel_for(std::ssize(offsets_) - 1, 1, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t number = begin; number < end; ++number) {
        cpu_->cancellation().throw_if_requested();
        body(number);
      }
    });
  }

  CpuExecutor* cpu_;
  Flags flags_;
  std::int64_t size_;
  std::vector<std::int64_t> offsets_;
};

}  // namespace

std::int64_t count_set(CpuExecutor& cpu, Flags flags) {
  return Chunks(cpu, flags, 1).total();
}

std::int64_t keep_elements(CpuExecutor& cpu, Flags flags, const Elements& elements) {
  const std::int64_t bytes = elements.bytes;
  return Chunks(cpu, flags, bytes).keep(elements.room(), [&](const Chunks::Chunk& chunk) {
    const Elements part{
        .values = elements.values.subview(chunk.first_source * bytes, chunk.flags.size() * bytes),
        .kept = elements.kept.subview(chunk.first_target * bytes, chunk.count * bytes),
        .bytes = bytes};
    HWY_DYNAMIC_DISPATCH(keep_chunk)(chunk.flags, part);
  });
}

std::int64_t keep_indices(CpuExecutor& cpu, Flags flags, View<std::int64_t> kept) {
  return Chunks(cpu, flags, sizeof(std::int64_t)).keep(kept.size(), [&](const Chunks::Chunk& chunk) {
    HWY_DYNAMIC_DISPATCH(keep_chunk_indices)(chunk.flags, chunk.first_source, &kept[chunk.first_target]);
  });
}

}  // namespace headrace::primitives
#endif

// The flags as marks for keep_marked.cuh, and the ways to move what they mark.
#include <algorithm>
#include <bit>

#include "core/primitives/compact/kernels.hpp"
#include "core/primitives/keep_marked.cuh"

namespace headrace::primitives {
namespace {

/// A bit for each of four bytes that is not 0.
__device__ unsigned nonzero_bytes(unsigned bytes) {
  const unsigned top_bits = (((bytes & 0x7f7f7f7fU) + 0x7f7f7f7fU) | bytes) & 0x80808080U;
  return top_bits * 0x00204081U >> 28;
}

/// Stretches begin at aligned addresses, so the first may begin before the flags do.
class FlagMarker {
 public:
  /// `stretch_size` is a power of two.
  explicit FlagMarker(Flags flags, int stretch_size = most_in_stretch)
      : flags_(flags),
        stretch_size_(stretch_size),
        lead_(static_cast<int>(reinterpret_cast<std::uintptr_t>(flags.data()) % marks_a_lane)) {}

  std::int64_t stretches() const { return ceil_div(lead_ + flags_.size(), stretch_size_); }
  __device__ std::int64_t start_of(std::int64_t stretch) const { return stretch * stretch_size_ - lead_; }

  __device__ unsigned marks(std::int64_t stretch) const {
    const std::int64_t first = start_of(stretch) + this_lane() * marks_a_lane;
    const std::int64_t end = min(start_of(stretch) + stretch_size_, flags_.size());
    unsigned marks = 0;
    if (first >= 0 && first + marks_a_lane <= end) {
      const auto* halves = reinterpret_cast<const Packet<unsigned, 4>*>(&flags_[first]);
      const Packet<unsigned, 4> low = halves[0];
      const Packet<unsigned, 4> high = halves[1];
#pragma unroll
      for (int word = 0; word < 4; ++word) {
        marks |= (nonzero_bytes(low.items[word]) | nonzero_bytes(high.items[word]) << 16) << (4 * word);
      }
      return marks;
    }
#pragma unroll 1
    for (std::int64_t index = max(first, std::int64_t{0}); index < min(first + marks_a_lane, end); ++index) {
      marks |= (flags_[index] != 0 ? 1U : 0U) << (index - first);
    }
    return marks;
  }

 private:
  Flags flags_;
  int stretch_size_;
  int lead_;
};

/// Moves elements of one word.
template <class Unit>
struct WordMover {
  const Unit* values;
  Unit* kept;

  __device__ void operator()(const Haul& haul) const {
    const Unit* source = values + haul.first_source;
    Unit* target = kept + haul.first_target;
    move_as_warp<sizeof(Unit) <= 8 ? 8 : 4>(
        haul.count, [&](int index) { return source[haul.places[index]]; },
        [&](int index, Unit word) { target[index] = word; });
  }
};

/// Moves elements of several words, a lane to a word.
template <class Unit>
struct RecordMover {
  const Unit* values;
  Unit* kept;
  std::uint64_t words;

  __device__ void operator()(const Haul& haul) const {
    Unit* target = kept + haul.first_target * words;
    const auto load = [&](std::uint64_t index) {
      const std::uint64_t element = index / words;
      const std::int64_t source = haul.source(static_cast<int>(element));
      return values[(source - element) * words + index];
    };
    move_as_warp<4>(haul.count * words, load, [&](std::uint64_t index, Unit word) { target[index] = word; });
  }
};

struct IndexMover {
  std::int64_t* kept;

  __device__ void operator()(const Haul& haul) const {
    for (int index = this_lane(); index < haul.count; index += warp_size) {
      kept[haul.first_target + index] = haul.source(index);
    }
  }
};

template <class Unit>
std::int64_t keep_in_words(GpuExecutor& gpu, Flags flags, const Elements& elements) {
  // Large elements get short stretches, so that a few thousand of them still fill the GPU.
  constexpr std::uint64_t most_stretch_bytes = 1 << 14;
  const auto fitting = static_cast<int>(std::bit_floor(most_stretch_bytes / elements.bytes));
  const FlagMarker marker(flags, std::clamp(fitting, 1, most_in_stretch));
  const auto* values = reinterpret_cast<const Unit*>(elements.values.data());
  auto* kept = reinterpret_cast<Unit*>(elements.kept.data());
  const std::uint64_t words = elements.bytes / sizeof(Unit);
  return words == 1
             ? keep_marked(gpu, marker.stretches(), marker, WordMover<Unit>{values, kept}, elements.room())
             : keep_marked(gpu, marker.stretches(), marker, RecordMover<Unit>{values, kept, words},
                           elements.room());
}

__global__ void count_kernel(FlagMarker marker, std::int64_t stretches, unsigned long long* total) {
  std::uint64_t count = 0;
  for (std::int64_t stretch = blockIdx.x * keep_warps + this_warp(); stretch < stretches;
       stretch += gridDim.x * keep_warps) {
    count += __popc(marker.marks(stretch));
  }
  count = fold_lanes(Sum<std::uint64_t>{}, count);
  if (this_lane() == 0) {
    atomicAdd(total, static_cast<unsigned long long>(count));
  }
}

}  // namespace

std::int64_t count_set(GpuExecutor& gpu, Flags flags) {
  const FlagMarker marker(flags);
  Buffer<unsigned long long> total(gpu, 1);
  total.fill_bytes(0);
  const std::int64_t blocks = std::min<std::int64_t>(
      ceil_div(marker.stretches(), keep_warps), kernel::resident_blocks(gpu, count_kernel, keep_threads));
  kernel::launch(gpu, count_kernel, {.blocks = blocks, .threads = keep_threads}, marker, marker.stretches(),
                 total.data());
  return static_cast<std::int64_t>(total.download().front());
}

std::int64_t keep_elements(GpuExecutor& gpu, Flags flags, const Elements& elements) {
  switch (elements.alignment()) {
    case 1:
      return keep_in_words<std::uint8_t>(gpu, flags, elements);
    case 2:
      return keep_in_words<std::uint16_t>(gpu, flags, elements);
    case 4:
      return keep_in_words<std::uint32_t>(gpu, flags, elements);
    case 8:
      return keep_in_words<std::uint64_t>(gpu, flags, elements);
    default:
      return keep_in_words<uint4>(gpu, flags, elements);
  }
}

std::int64_t keep_indices(GpuExecutor& gpu, Flags flags, View<std::int64_t> kept) {
  const FlagMarker marker(flags);
  return keep_marked(gpu, marker.stretches(), marker, IndexMover{kept.data()}, kept.size());
}

}  // namespace headrace::primitives

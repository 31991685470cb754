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

/// Tiles begin at aligned addresses, so the first may begin before the flags do.
class FlagMarker {
 public:
  /// `tile_size` is a power of two.
  explicit FlagMarker(Flags flags, int tile_size = keep_tile_size)
      : flags_(flags),
        tile_size_(tile_size),
        lead_(static_cast<int>(reinterpret_cast<std::uintptr_t>(flags.data()) % marks_a_thread)) {}

  std::int64_t tiles() const { return ceil_div(lead_ + flags_.size(), tile_size_); }
  __device__ std::int64_t start_of(unsigned tile) const { return std::int64_t{tile} * tile_size_ - lead_; }

  __device__ unsigned marks(unsigned tile) const {
    const std::int64_t first = start_of(tile) + this_thread() * marks_a_thread;
    const std::int64_t end = min(start_of(tile) + tile_size_, flags_.size());
    unsigned marks = 0;
    if (first >= 0 && first + marks_a_thread <= end) {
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
    for (std::int64_t index = max(first, std::int64_t{0}); index < min(first + marks_a_thread, end);
         ++index) {
      marks |= (flags_[index] != 0 ? 1U : 0U) << (index - first);
    }
    return marks;
  }

 private:
  Flags flags_;
  int tile_size_;
  int lead_;
};

/// Moves elements of one word.
template <class Unit>
struct WordMover {
  const Unit* values;
  Unit* kept;

  __device__ void operator()(const Batch& batch) const {
    Unit* target = kept + batch.first_target;
    move_as_block<sizeof(Unit) <= 8 ? 8 : 4>(
        batch.count, [&](int index) { return values[batch.first_source + batch.places[index]]; },
        [&](int index, Unit word) { target[index] = word; });
  }
};

/// Moves elements of several words, a thread to a word.
template <class Unit>
struct RecordMover {
  const Unit* values;
  Unit* kept;
  std::uint64_t words;

  __device__ void operator()(const Batch& batch) const {
    Unit* target = kept + batch.first_target * words;
    const auto load = [&](std::uint64_t index) {
      const std::uint64_t element = index / words;
      const std::int64_t source = batch.first_source + batch.places[static_cast<int>(element)];
      return values[(source - element) * words + index];
    };
    move_as_block<4>(batch.count * words, load,
                     [&](std::uint64_t index, Unit word) { target[index] = word; });
  }
};

struct IndexMover {
  std::int64_t* kept;

  __device__ void operator()(const Batch& batch) const {
    for (int index = this_thread(); index < batch.count; index += keep_threads) {
      kept[batch.first_target + index] = batch.first_source + batch.places[index];
    }
  }
};

template <class Unit>
std::int64_t keep_in_words(GpuExecutor& gpu, Flags flags, const Elements& elements) {
  // Large elements get small tiles, so that a few thousand of them still fill the GPU.
  constexpr std::uint64_t most_tile_bytes = 1 << 17;
  const auto fitting = static_cast<int>(std::bit_floor(most_tile_bytes / elements.bytes));
  const FlagMarker marker(flags, std::clamp(fitting, 1, keep_tile_size));
  const auto* values = reinterpret_cast<const Unit*>(elements.values.data());
  auto* kept = reinterpret_cast<Unit*>(elements.kept.data());
  const std::uint64_t words = elements.bytes / sizeof(Unit);
  return words == 1 ? keep_marked(gpu, marker.tiles(), marker, WordMover<Unit>{values, kept}, elements.room())
                    : keep_marked(gpu, marker.tiles(), marker, RecordMover<Unit>{values, kept, words},
                                  elements.room());
}

__global__ void count_kernel(FlagMarker marker, unsigned tiles, unsigned long long* total) {
  std::uint64_t count = 0;
  for (unsigned tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    count += __popc(marker.marks(tile));
  }
  count = fold_lanes(Sum<std::uint64_t>{}, count);
  if (this_lane() == 0) {
    atomicAdd(total, static_cast<unsigned long long>(count));
  }
}

}  // namespace

std::int64_t count_set(GpuExecutor& gpu, Flags flags) {
  const FlagMarker marker(flags);
  const auto tiles = narrow<unsigned>(marker.tiles(), "the number of tiles");
  Buffer<unsigned long long> total(gpu, 1);
  total.fill_bytes(0);
  const unsigned blocks = std::min<unsigned>(tiles, kernel::resident_blocks(gpu, count_kernel, keep_threads));
  kernel::launch(gpu, count_kernel, {.blocks = blocks, .threads = keep_threads}, marker, tiles, total.data());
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
  return keep_marked(gpu, marker.tiles(), marker, IndexMover{kept.data()}, kept.size());
}

}  // namespace headrace::primitives

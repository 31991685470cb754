// What the merge sort moves, and how a thread sorts and merges it. Items that compare equal are the same
// bits, so nothing here has to be stable, and the greatest item can serve as padding.
#pragma once

#include <cstdint>
#include <type_traits>

#include "core/primitives/sort/job.hpp"
#include "headrace/kernel/cuda.cuh"

namespace headrace::sorting {

// A thread holds an odd number of items, which spreads a warp over the banks of shared memory. One more than
// a power of two wastes least on the commonest sizes of segments.

template <class KeyWord>
struct KeysAlone {
  using Word = KeyWord;
  using Item = Word;
  static constexpr int per_thread = 17;

  static __device__ Item padding() { return ~Word{0}; }

  static __device__ Item pack(const Job<Word>& job, Word key, int /*index*/) {
    return job.coding.encode(key);
  }

  static __device__ void store(const Job<Word>& job, std::int64_t first, int place, Item item) {
    job.sorted_keys[first + place] = job.coding.decode(item);
  }
};

struct RankAndIndex {
  std::uint32_t index;
  std::uint32_t low;
  std::uint32_t high;

  __device__ std::uint64_t rank() const { return (std::uint64_t{high} << 32) | low; }

  __device__ bool operator<(const RankAndIndex& other) const {
    return rank() == other.rank() ? index < other.index : rank() < other.rank();
  }
};

/// A key's rank, and below it the key's index in its segment.
template <class KeyWord>
struct KeysWithIndices {
  using Word = KeyWord;
  static constexpr bool narrow = sizeof(Word) == 4;
  using Item = std::conditional_t<narrow, std::uint64_t, RankAndIndex>;
  static constexpr int per_thread = narrow ? 17 : 9;

  static __device__ Item padding() { return join(~Word{0}, ~0U); }

  static __device__ Item pack(const Job<Word>& job, Word key, int index) {
    return join(job.coding.rank(key), index);
  }

  static __device__ void store(const Job<Word>& job, std::int64_t first, int place, Item item) {
    if constexpr (narrow) {
      job.emit(first + place, first + static_cast<std::uint32_t>(item));
    } else {
      job.emit(first + place, first + item.index);
    }
  }

  static __device__ Item join(std::uint64_t rank, std::uint32_t index) {
    if constexpr (narrow) {
      return (rank << 32) | index;
    } else {
      return {index, static_cast<std::uint32_t>(rank), static_cast<std::uint32_t>(rank >> 32)};
    }
  }
};

template <class Item>
__device__ __forceinline__ Item choose(bool condition, Item if_so, Item if_not) {
  return condition ? if_so : if_not;
}

/// A choice between whole structs is made by their addresses, which takes them out of registers.
__device__ __forceinline__ RankAndIndex choose(bool condition, RankAndIndex if_so, RankAndIndex if_not) {
  return {choose(condition, if_so.index, if_not.index), choose(condition, if_so.low, if_not.low),
          choose(condition, if_so.high, if_not.high)};
}

template <class Item>
__device__ __forceinline__ void order(Item& first, Item& second) {
  const bool swapped = second < first;
  const Item lower = choose(swapped, second, first);
  second = choose(swapped, first, second);
  first = lower;
}

/// Batcher's merge exchange (Knuth, algorithm 5.2.2M), unrolled into registers.
template <class Item, int count>
__device__ __forceinline__ void sort_in_registers(Item (&items)[count]) {
  constexpr int top = count > 16 ? 4 : 3;
  static_assert(count > 1 << top && count <= 2 << top);
#pragma unroll
  for (int bit = top; bit >= 0; --bit) {
#pragma unroll
    for (int step = top + 1; step > 0; --step) {
      const bool opening = step == top + 1;
      const int distance = opening ? 1 << bit : (1 << step) - (1 << bit);
#pragma unroll
      for (int index = 0; index < count; ++index) {
        if (step > bit && index + distance < count && ((index >> bit) % 2 == 0) == opening) {
          order(items[index], items[index + distance]);
        }
      }
    }
  }
}

/// Takes the items from `skipped` on of the merge of two runs in shared memory. The first `rising` of the
/// `size` items rise and the others fall, so the two ends can be eaten toward each other with no test for a
/// run's end.
template <class Item, int count>
__device__ __forceinline__ void merge_into_registers(const Item* runs, int rising, int size, int skipped,
                                                     Item (&items)[count]) {
  // The items that are left lie between `left` and `left + span`.
  const int span = size - 1 - skipped;
  int low = max(0, rising - 1 - span);
  int high = min(skipped, rising);
  while (low < high) {
    const int middle = (low + high) >> 1;
    if (runs[middle + span + 1] < runs[middle]) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  const Item* left = runs + low;
  Item at_left = left[0];
  Item at_right = left[span];
#pragma unroll
  for (int index = 0; index < count; ++index) {
    const bool from_right = at_right < at_left;
    items[index] = choose(from_right, at_right, at_left);
    if (index + 1 < count) {
      left += from_right ? 0 : 1;
      const Item next = left[from_right ? span - index - 1 : 0];
      at_left = choose(from_right, at_left, next);
      at_right = choose(from_right, next, at_right);
    }
  }
}

}  // namespace headrace::sorting

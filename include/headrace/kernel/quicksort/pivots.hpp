// How a segment is cut into 2^depth buckets, on either device.
//
// The pivots form a search tree in an array: node 1 is the root, and the children of n are 2n and 2n + 1. An
// element's bucket is the number of pivots that are less than it. Where a pivot repeats, the bucket between
// the two would stay empty. It takes the elements equal to them instead, and these need no more sorting.
#pragma once

#include <bit>
#include <cstdint>

#include "headrace/core/view.hpp"
#include "headrace/kernel/hash.hpp"

namespace headrace::kernel::quick {

/// With fewer pivots, too many elements could be equal without a pivot repeating.
inline constexpr int least_depth = 3;

/// The levels after which a segment is taken to be hostile. Each should cut it into eight or more.
inline int most_levels(std::int64_t size, std::int64_t leaf_size) {
  return 4 + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size / leaf_size))) / least_depth;
}

/// How often `size` must be halved, rounding down, to be at most `goal`.
HEADRACE_HOST_DEVICE inline int halvings(std::int64_t size, std::int64_t goal) {
  int count = 0;
  while ((size >> count) > goal) {
    ++count;
  }
  return count;
}

/// The depth of a segment's tree. It aims at buckets of a third of a leaf, since their sizes scatter, and
/// shares the halvings evenly between as few levels as will do.
HEADRACE_HOST_DEVICE inline int tree_depth(std::int64_t size, int leaf_size, int greatest_depth) {
  const int levels = (halvings(size, leaf_size * 2 / 3) + greatest_depth - 1) / greatest_depth;
  const int depth = (halvings(size, leaf_size / 3) + levels - 1) / levels;
  if (depth < least_depth) {
    return least_depth;
  }
  return depth < greatest_depth ? depth : greatest_depth;
}

/// Sample `index` is drawn from the stretch of that index, each being `stride` long.
HEADRACE_HOST_DEVICE inline std::int64_t sample_position(int index, std::int64_t stride, std::int64_t begin,
                                                         int level) {
  constexpr int fraction_bits = 20;
  const std::int64_t first = begin + index * stride;
  const auto fraction = static_cast<std::int64_t>(mix_bits(first * 64 + level + 1) >> (64 - fraction_bits));
  return first + (fraction * stride >> fraction_bits);
}

/// Two arrays of 2^depth elements.
template <class T>
struct Pivots {
  T* tree;
  /// For each bucket, the node of the pivot above it if the next pivot is equal to that, else 0.
  std::uint16_t* repeats;
  int depth;

  /// Takes the pivot above a bucket from a sorted sample with `step` elements a bucket, and tells if it
  /// repeats.
  template <class Less>
  HEADRACE_HOST_DEVICE bool set(int bucket, const T* sample, int step, const Less& less) const {
    const int buckets = 1 << depth;
    int node = buckets + bucket + 1;
    while (node % 2 == 0) {
      node /= 2;
    }
    // The last bucket has no pivot above it. It gets node 0, which nothing reads.
    node /= 2;
    const T* const pivot = sample + (bucket + 1) * step - 1;
    const bool repeated = bucket + 2 < buckets && !less(*pivot, pivot[step]);
    tree[node] = *pivot;
    repeats[bucket] = repeated ? node : 0;
    return repeated;
  }

  /// Several at once, so that their loads overlap.
  template <int count, class Less>
  HEADRACE_HOST_DEVICE void classify(const T* elements, unsigned* buckets, bool any_repeats,
                                     const Less& less) const {
    const T root = tree[1];
    for (int index = 0; index < count; ++index) {
      buckets[index] = less(root, elements[index]) ? 3 : 2;
    }
    for (int level = 1; level < depth; ++level) {
      for (int index = 0; index < count; ++index) {
        buckets[index] = 2 * buckets[index] + (less(tree[buckets[index]], elements[index]) ? 1 : 0);
      }
    }
    for (int index = 0; index < count; ++index) {
      buckets[index] -= 1U << depth;
    }
    if (any_repeats) {
      for (int index = 0; index < count; ++index) {
        const int node = repeats[buckets[index]];
        buckets[index] += node != 0 && !less(elements[index], tree[node]) ? 1 : 0;
      }
    }
  }

  HEADRACE_HOST_DEVICE bool holds_equals(int bucket) const { return bucket > 0 && repeats[bucket - 1] != 0; }
};

}  // namespace headrace::kernel::quick

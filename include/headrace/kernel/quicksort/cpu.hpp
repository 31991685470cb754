// The CPU's quicksort. All threads cut a segment into up to 256 buckets, tile by tile, and then share the
// buckets. The elements move back and forth between the output and a spare array.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/core/view.hpp"
#include "headrace/kernel/quicksort/cpu_leaf.hpp"
#include "headrace/kernel/quicksort/pivots.hpp"

namespace headrace::kernel::quick {

template <class T, class Less>
class CpuSorter {
 public:
  static constexpr int leaf_size = 4096;

  CpuSorter(CpuExecutor& cpu, View<T> sorted, const Less& less)
      : cpu_(&cpu),
        sorted_(sorted),
        less_(less),
        spare_(cpu, sorted.size() > leaf_size ? sorted.size() : 0),
        buckets_(cpu, spare_.size()),
        most_levels_(most_levels(sorted.size(), leaf_size)) {}

  /// Sorts [begin, end) of `source` into the same part of the output.
  void sort(const T* source, std::int64_t begin, std::int64_t end, int level) {
    if (end - begin <= leaf_size || level == most_levels_) {
      deliver(source, begin, end);
      sort_serially(sorted_.subview(begin, end - begin), less_);
      return;
    }
    const int depth = tree_depth(end - begin, leaf_size, greatest_depth);
    const std::vector<T> sample = sorted_sample(source, begin, end, oversampling << depth, level);
    std::vector<T> tree(most_buckets, sample.front());
    std::array<std::uint16_t, most_buckets> repeats{};
    const Pivots<T> pivots{.tree = tree.data(), .repeats = repeats.data(), .depth = depth};
    bool any_repeats = false;
    for (int bucket = 0; bucket < 1 << depth; ++bucket) {
      any_repeats |= pivots.set(bucket, sample.data(), oversampling, less_);
    }

    T* const target = level % 2 == 0 ? spare_.data() : sorted_.data();
    const Places ends = partition(source, begin, end, pivots, any_repeats, target);
    for_each_task(std::int64_t{1} << depth, [&](std::int64_t bucket) {
      const std::int64_t first = bucket == 0 ? begin : ends[bucket - 1];
      if (pivots.holds_equals(static_cast<int>(bucket))) {
        deliver(target, first, ends[bucket]);
      } else {
        sort(target, first, ends[bucket], level + 1);
      }
    });
  }

 private:
  static constexpr int greatest_depth = 8;
  static constexpr int most_buckets = 1 << greatest_depth;
  static constexpr int oversampling = 4;
  static constexpr std::int64_t tile_size = std::int64_t{1} << 16;

  using Places = std::array<std::int64_t, most_buckets>;

  template <class Task>
  void for_each_task(std::int64_t count, const Task& task) const {
    cpu_->parallel_for(count, 1, [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t index = first; index < last; ++index) {
        cpu_->cancellation().throw_if_requested();
        task(index);
      }
    });
  }

  /// Calls `task(tile, first, last)`.
  template <class Task>
  void for_each_tile(std::int64_t begin, std::int64_t end, const Task& task) const {
    for_each_task(ceil_div(end - begin, tile_size), [&](std::int64_t tile) {
      const std::int64_t first = begin + tile * tile_size;
      task(tile, first, std::min(first + tile_size, end));
    });
  }

  void deliver(const T* source, std::int64_t begin, std::int64_t end) const {
    if (source != sorted_.data()) {
      for_each_tile(begin, end, [&](std::int64_t /*tile*/, std::int64_t first, std::int64_t last) {
        std::copy(source + first, source + last, sorted_.data() + first);
      });
    }
  }

  std::vector<T> sorted_sample(const T* source, std::int64_t begin, std::int64_t end, int size,
                               int level) const {
    std::vector<T> sample;
    sample.reserve(size);
    for (int index = 0; index < size; ++index) {
      sample.push_back(source[sample_position(index, (end - begin) / size, begin, level)]);
    }
    sort_serially(view_of(sample), less_);
    return sample;
  }

  /// Notes each element's bucket, and counts them.
  Places classify(const T* source, std::int64_t first, std::int64_t last, Pivots<T> pivots,
                  bool any_repeats) {
    constexpr int batch = 8;
    const Less less = less_;
    std::uint8_t* const noted = buckets_.data();
    Places counts{};
    std::array<unsigned, batch> buckets{};
    for (; first + batch <= last; first += batch) {
      pivots.template classify<batch>(source + first, buckets.data(), any_repeats, less);
      for (int index = 0; index < batch; ++index) {
        noted[first + index] = static_cast<std::uint8_t>(buckets[index]);
        ++counts[buckets[index]];
      }
    }
    for (; first < last; ++first) {
      pivots.template classify<1>(source + first, buckets.data(), any_repeats, less);
      noted[first] = static_cast<std::uint8_t>(buckets[0]);
      ++counts[buckets[0]];
    }
    return counts;
  }

  /// Returns where each bucket ends.
  Places partition(const T* source, std::int64_t begin, std::int64_t end, Pivots<T> pivots, bool any_repeats,
                   T* target) {
    std::vector<Places> places(ceil_div(end - begin, tile_size));
    for_each_tile(begin, end, [&](std::int64_t tile, std::int64_t first, std::int64_t last) {
      places[tile] = classify(source, first, last, pivots, any_repeats);
    });

    Places ends{};
    std::int64_t place = begin;
    for (int bucket = 0; bucket < 1 << pivots.depth; ++bucket) {
      for (Places& of_tile : places) {
        place += std::exchange(of_tile[bucket], place);
      }
      ends[bucket] = place;
    }

    for_each_tile(begin, end, [&](std::int64_t tile, std::int64_t first, std::int64_t last) {
      const std::uint8_t* const noted = buckets_.data();
      Places next = places[tile];
      for (std::int64_t index = first; index < last; ++index) {
        target[next[noted[index]]++] = source[index];
      }
    });
    return ends;
  }

  CpuExecutor* cpu_;
  View<T> sorted_;
  Less less_;
  Buffer<T> spare_;
  Buffer<std::uint8_t> buckets_;
  int most_levels_;
};

template <class T, class Less>
void sort(CpuExecutor& cpu, View<const T> values, View<T> sorted, const Less& less) {
  CpuSorter<T, Less>(cpu, sorted, less).sort(values.data(), 0, values.size(), 0);
}

}  // namespace headrace::kernel::quick

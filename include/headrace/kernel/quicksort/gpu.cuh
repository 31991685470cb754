// The GPU's quicksort. Each level cuts all its segments at once, moving their elements between the output and
// a spare array, and one block sorts each piece that fits into shared memory. The host only reads how much
// work a level has left.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/kernel/cuda.cuh"
#include "headrace/kernel/quicksort/block_sort.cuh"
#include "headrace/kernel/quicksort/gpu_level.cuh"
#include "headrace/kernel/quicksort/gpu_partition.cuh"
#include "headrace/kernel/quicksort/gpu_plan.cuh"
#include "headrace/kernel/room.hpp"

namespace headrace::kernel::quick {

/// The leaves of a level. Without a list they are the pieces into which the elements divide.
struct LeafList {
  const Leaf* leaves = nullptr;
  const Totals* totals = nullptr;
};

/// A block takes a leaf, if there is one left for it.
template <class Sizes, class T, class Less>
__global__ void __launch_bounds__(Sizes::leaf_threads)
    sort_leaves(View<const T> source, T* target, LeafList list, Less less) {
  Leaf leaf{.begin = std::int64_t{blockIdx.x} * leaf_size<Sizes>, .size = leaf_size<Sizes>};
  if (list.leaves != nullptr) {
    if (blockIdx.x >= list.totals->leaves) {
      return;
    }
    leaf = list.leaves[blockIdx.x];
  } else if (source.size() - leaf.begin < leaf.size) {
    leaf.size = static_cast<int>(source.size() - leaf.begin);
  }
  T* const elements = shared_memory<T>();
  const auto copy = [&leaf](const T* from, T* to) {
    copy_rows<Sizes::leaf_threads, Sizes::leaf_items>(to, leaf.size,
                                                      [from](int index) { return from[index]; });
  };
  copy(source.data() + leaf.begin, elements);
  if (!leaf.all_equal) {
    __syncthreads();
    block_sort<Sizes::leaf_items>(elements, leaf.size, less);
  }
  copy(elements, target + leaf.begin);
}

/// Merges sorted runs in pairs. A thread writes `each` elements, which must divide `run`.
template <class T, class Less>
__global__ void merge_runs(View<const T> source, T* target, std::int64_t run, int each, Less less) {
  const std::int64_t first = (std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x) * each;
  if (first >= source.size()) {
    return;
  }
  const std::int64_t begin = first - first % (2 * run);
  const std::int64_t middle = begin + run < source.size() ? begin + run : source.size();
  const std::int64_t end = middle + run < source.size() ? middle + run : source.size();
  std::int64_t left = begin + merge_split(source.data() + begin, middle - begin, source.data() + middle,
                                          end - middle, first - begin, less);
  std::int64_t right = middle + first - left;
  for (std::int64_t place = first; place < first + each && place < end; ++place) {
    const bool take_right = right < end && (left >= middle || less(source[right], source[left]));
    target[place] = source[take_right ? right++ : left++];
  }
}

template <class Sizes, class T, class Less>
class GpuSorter {
 public:
  GpuSorter(GpuExecutor& gpu, View<T> sorted, const Less& less) : gpu_(&gpu), sorted_(sorted), less_(less) {}

  void sort(View<const T> values, int levels) {
    if (values.size() <= leaf_size<Sizes>) {
      finish(values, sorted_.data(), {}, values.empty() ? 0 : 1);
      return;
    }
    spare_ = Buffer<T>(*gpu_, values.size());
    bucket_of_element_ = Buffer<std::uint16_t>(*gpu_, values.size());
    totals_ = Buffer<Totals>(*gpu_, 1);
    const Segment whole{.size = values.size(),
                        .depth = tree_depth(values.size(), leaf_size<Sizes>, Sizes::greatest_depth)};
    segments_ = Buffer<Segment>(*gpu_, View<const Segment>(&whole, 1));
    Totals work{.segments = 1,
                .tiles = static_cast<Counter>(ceil_div(values.size(), tile_size<Sizes>)),
                .buckets = Counter{1} << whole.depth};

    for (int level = 0; level < levels && work.segments > 0; ++level) {
      gpu_->cancellation().throw_if_requested();
      const View<T> target = level % 2 == 0 ? spare_.view() : sorted_;
      partition(level, work, values, target);
      values = target;
      work = finish_leaves(values, most_leaves(work));
    }
    if (work.segments > 0) {
      std::vector<Segment> hostile = segments_.download();
      hostile.resize(work.segments);
      for (const Segment& segment : hostile) {
        merge_sort(values, segment);
      }
    }
  }

 private:
  static constexpr std::size_t leaf_bytes = leaf_size<Sizes> * sizeof(T);

  template <class Element>
  Element* room(Buffer<Element>& buffer, Counter size) {
    make_room(*gpu_, buffer, static_cast<std::int64_t>(size));
    return buffer.data();
  }

  Counter most_leaves(const Totals& work) const { return work.buckets + sorted_.size() / leaf_size<Sizes>; }

  void partition(int number, const Totals& work, View<const T> source, View<T> target) {
    const Level<T> level{.number = number,
                         .source = source.data(),
                         .target = target.data(),
                         .into_output = target.data() == sorted_.data(),
                         .segments = segments_.data(),
                         .bucket_of_element = bucket_of_element_.data(),
                         .segment_of_tile = room(segment_of_tile_, work.tiles),
                         .tile_counts = room(tile_counts_, work.tiles * Sizes::tile_threads),
                         .trees = room(trees_, work.buckets),
                         .repeats = room(repeats_, work.buckets),
                         .places = room(places_, work.buckets),
                         .totals = totals_.data(),
                         .leaves = room(leaves_, most_leaves(work)),
                         .next_segments = room(next_segments_, source.size() / leaf_size<Sizes>)};
    const auto segments = static_cast<std::int64_t>(work.segments);
    const auto tiles = static_cast<std::int64_t>(work.tiles);
    constexpr int threads = Sizes::tile_threads;
    launch(*gpu_, choose_pivots<Sizes, T, Less>, {segments, Sizes::leaf_threads, leaf_bytes}, level, less_);
    launch(*gpu_, count_tile<Sizes, T, Less>, {tiles, threads, sizeof(CountMemory<Sizes, T>)}, level, less_);
    launch(*gpu_, plan_buckets<Sizes, T>, {segments, threads, sizeof(PlanMemory<Sizes>)}, level);
    launch(*gpu_, scatter_tile<Sizes, T>, {tiles, threads, sizeof(ScatterMemory<Sizes, T>)}, level);
    std::swap(segments_, next_segments_);
  }

  /// Returns the level's totals. With few leaves, idle blocks cost less than waiting for their number.
  Totals finish_leaves(View<const T> values, Counter most) {
    constexpr Counter few = 4096;
    const LeafList list{leaves_.data(), totals_.data()};
    if (most <= few) {
      finish(values, sorted_.data(), list, static_cast<std::int64_t>(most));
      return totals_.download().front();
    }
    const Totals totals = totals_.download().front();
    finish(values, sorted_.data(), list, static_cast<std::int64_t>(totals.leaves));
    return totals;
  }

  void finish(View<const T> source, T* target, LeafList leaves, std::int64_t count) {
    launch(*gpu_, sort_leaves<Sizes, T, Less>, {count, Sizes::leaf_threads, leaf_bytes}, source, target,
           leaves, less_);
  }

  /// Begins in whichever array lets the last merge end in the output.
  void merge_sort(View<const T> values, const Segment& segment) {
    const std::int64_t leaves = ceil_div(segment.size, leaf_size<Sizes>);
    View<T> runs = sorted_.subview(segment.begin, segment.size);
    View<T> merged = spare_.view().subview(segment.begin, segment.size);
    if (halvings(leaves - 1, 0) % 2 == 1) {
      std::swap(runs, merged);
    }
    finish(values.subview(segment.begin, segment.size), runs.data(), {}, leaves);
    for (std::int64_t run = leaf_size<Sizes>; run < segment.size; run *= 2) {
      launch(*gpu_, merge_runs<T, Less>, {leaves, Sizes::leaf_threads}, View<const T>(runs), merged.data(),
             run, Sizes::leaf_items, less_);
      std::swap(runs, merged);
    }
  }

  GpuExecutor* gpu_;
  View<T> sorted_;
  Less less_;
  Buffer<T> spare_;
  Buffer<std::uint16_t> bucket_of_element_;
  Buffer<Totals> totals_;
  Buffer<Segment> segments_;
  Buffer<Segment> next_segments_;
  Buffer<Leaf> leaves_;
  Buffer<int> segment_of_tile_;
  Buffer<std::uint16_t> tile_counts_;
  Buffer<T> trees_;
  Buffer<std::uint16_t> repeats_;
  Buffer<Counter> places_;
};

template <class T, class Less>
void sort(GpuExecutor& gpu, View<const T> values, View<T> sorted, const Less& less) {
  using Sizes = Tuning<sizeof(T)>;
  GpuSorter<Sizes, T, Less>(gpu, sorted, less).sort(values, most_levels(values.size(), leaf_size<Sizes>));
}

}  // namespace headrace::kernel::quick

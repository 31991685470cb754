// top_k's pass over the values, as marks for keep_marked.cuh. A warp reads its 1024 values as 32 rows, with a
// lane to a column, so any alignment will do. The votes on row n are the marks of lane n.
#include "core/primitives/keep_marked.cuh"
#include "core/primitives/top_k/bar.hpp"

namespace headrace::primitives {
namespace {

static_assert(tie_stretch == warp_size * marks_a_thread);

template <Number T>
struct BarMarker {
  View<const T> values;
  Order order;
  Entries<T> bar_entries;

  __device__ std::int64_t start_of(unsigned tile) const { return std::int64_t{tile} * keep_tile_size; }

  __device__ unsigned marks(unsigned tile) const {
    const std::int64_t first = start_of(tile) + this_warp() * tie_stretch;
    return first + tie_stretch <= values.size() ? marks_of_whole(first) : marks_of_rest(first);
  }

  __device__ __forceinline__ unsigned marks_of_whole(std::int64_t first) const {
    constexpr int in_flight = 128 / sizeof(T);
    const T* column = &values[first + this_lane()];
    const Bar<T> bar(bar_entries, order, first);
    unsigned marks = 0;
#pragma unroll 1
    for (int first_row = 0; first_row < warp_size; first_row += in_flight) {
      T loaded[in_flight];
#pragma unroll
      for (int row = 0; row < in_flight; ++row) {
        loaded[row] = column[(first_row + row) * warp_size];
      }
#pragma unroll
      for (int row = 0; row < in_flight; ++row) {
        const unsigned votes = __ballot_sync(all_lanes, bar.passes(loaded[row]));
        marks = this_lane() == first_row + row ? votes : marks;
      }
    }
    return bar.shut() ? 0 : marks;
  }

  __device__ unsigned marks_of_rest(std::int64_t first) const {
    const Bar<T> bar(bar_entries, order, first);
    const std::int64_t own = first + this_lane() * marks_a_thread;
    unsigned marks = 0;
#pragma unroll 1
    for (int bit = 0; bit < marks_a_thread && own + bit < values.size(); ++bit) {
      marks |= (bar.passes(values[own + bit]) ? 1U : 0U) << bit;
    }
    return bar.shut() ? 0 : marks;
  }
};

template <Number T>
struct EntryMover {
  View<const T> values;
  Entries<T> passed;

  __device__ void operator()(const Batch& batch) const {
    const auto store = [&](int index, T value) {
      passed.values[batch.first_target + index] = value;
      passed.indices[batch.first_target + index] = batch.first_source + batch.places[index];
    };
    move_as_block<4>(
        batch.count, [&](int index) { return values[batch.first_source + batch.places[index]]; }, store);
  }
};

}  // namespace

template <Number T>
std::int64_t keep_passing(GpuExecutor& gpu, View<const T> values, Order order, Entries<T> bar,
                          Entries<T> passed) {
  return keep_marked(gpu, ceil_div(values.size(), keep_tile_size), BarMarker<T>{values, order, bar},
                     EntryMover<T>{values, passed}, passed.size());
}

#define HEADRACE_INSTANTIATE(T) \
  template std::int64_t keep_passing(GpuExecutor&, View<const T>, Order, Entries<T>, Entries<T>);
HEADRACE_FOR_EACH_NUMBER(HEADRACE_INSTANTIATE)

}  // namespace headrace::primitives

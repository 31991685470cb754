// top_k's pass over the values, as marks for keep_marked.cuh. A warp reads a stretch as 32 rows, with a lane
// to a column, so any alignment will do. Transposing the bits of the columns gives lane n the marks of row n.
#include "core/primitives/keep_marked.cuh"
#include "core/primitives/top_k/bar.hpp"

namespace headrace::primitives {
namespace {

static_assert(tie_stretch == most_in_stretch);

/// Of a square whose rows are the lanes' words, by swapping ever smaller quarters.
__device__ unsigned transpose_bits(unsigned word) {
#pragma unroll
  for (int width = warp_size / 2; width > 0; width /= 2) {
    const unsigned low = all_lanes / ((1U << width) + 1);
    const unsigned other = __shfl_xor_sync(all_lanes, word, width);
    word = (this_lane() & width) == 0 ? (word & low) | ((other << width) & ~low)
                                      : (word & ~low) | ((other >> width) & low);
  }
  return word;
}

template <Number T>
struct BarMarker {
  View<const T> values;
  Order order;
  Entries<T> bar_entries;

  __device__ std::int64_t start_of(std::int64_t stretch) const { return stretch * tie_stretch; }

  __device__ unsigned marks(std::int64_t stretch) const {
    const std::int64_t first = start_of(stretch);
    const Bar<T> bar(bar_entries, order, first);
    const std::int64_t top = first + this_lane();
    const unsigned column =
        first + tie_stretch <= values.size() ? whole_column(bar, &values[top]) : short_column(bar, top);
    return transpose_bits(bar.shut() ? 0 : column);
  }

  __device__ __forceinline__ static unsigned whole_column(const Bar<T>& bar, const T* top) {
    constexpr int in_flight = 128 / sizeof(T);
    unsigned bits = 0;
#pragma unroll 1
    for (int first_row = 0; first_row < warp_size; first_row += in_flight) {
      T loaded[in_flight];
#pragma unroll
      for (int row = 0; row < in_flight; ++row) {
        loaded[row] = top[(first_row + row) * warp_size];
      }
      unsigned passing = 0;
#pragma unroll
      for (int row = 0; row < in_flight; ++row) {
        if (bar.passes(loaded[row])) {
          passing |= 1U << row;
        }
      }
      bits |= passing << first_row;
    }
    return bits;
  }

  __device__ unsigned short_column(const Bar<T>& bar, std::int64_t top) const {
    unsigned bits = 0;
#pragma unroll 1
    for (int row = 0; top + row * warp_size < values.size(); ++row) {
      bits |= (bar.passes(values[top + row * warp_size]) ? 1U : 0U) << row;
    }
    return bits;
  }
};

template <Number T>
struct EntryMover {
  View<const T> values;
  Entries<T> passed;

  __device__ void operator()(const Haul& haul) const {
    const auto store = [&](int index, T value) {
      passed.values[haul.first_target + index] = value;
      passed.indices[haul.first_target + index] = haul.source(index);
    };
    move_as_warp<4>(haul.count, [&](int index) { return values[haul.source(index)]; }, store);
  }
};

}  // namespace

template <Number T>
std::int64_t keep_passing(GpuExecutor& gpu, View<const T> values, Order order, Entries<T> bar,
                          Entries<T> passed) {
  return keep_marked(gpu, ceil_div(values.size(), tie_stretch), BarMarker<T>{values, order, bar},
                     EntryMover<T>{values, passed}, passed.size());
}

#define HEADRACE_INSTANTIATE(T) \
  template std::int64_t keep_passing(GpuExecutor&, View<const T>, Order, Entries<T>, Entries<T>);
HEADRACE_FOR_EACH_NUMBER(HEADRACE_INSTANTIATE)

}  // namespace headrace::primitives

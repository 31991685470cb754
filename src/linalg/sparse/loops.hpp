// Loops for the module's portable kernels: over the entries of a matrix, and with sums.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/scan.hpp"
#include "headrace/kernel/atomic.hpp"
#include "headrace/kernel/portable.hpp"
#include "linalg/sparse/pattern.hpp"
#include "linalg/sparse/sum_space.hpp"

#ifdef HEADRACE_COMPILING_FOR_GPU
#include "linalg/sparse/lanes.cuh"
#endif

namespace headrace::linalg {

using kernel::for_each;
using kernel::ThisExecutor;

template <int Count>
using Sums = std::array<double, Count>;

/// Calls `body(row, entry)` for each entry. The work is shared evenly, however long the rows are.
template <class Body>
void for_each_entry(CpuExecutor& cpu, const Pattern& pattern, const Body& body) {
  cpu.parallel_for(pattern.entries(), 4 * kernel::default_grain, [&](Offset begin, Offset end) {
    const Body local = body;
    const Offset* const offsets = pattern.offsets.data();
    for (std::int64_t row = lower_bound(offsets, 0, pattern.rows, begin + 1) - 1; begin < end; ++row) {
      for (const Offset stop = std::min(end, offsets[row + 1]); begin < stop; ++begin) {
        local(static_cast<Index>(row), begin);
      }
    }
  });
}

/// Calls `body(index, sums)`, which adds to the sums, for each index, and then `finish(totals)` once, on the
/// device. The order of the additions depends on `count` alone.
template <int Count, class Body, class Finish>
void sum_each(CpuExecutor& cpu, SumSpace& /*space*/, std::int64_t count, const Body& body,
              const Finish& finish) {
  constexpr std::int64_t chunk = 4096;
  constexpr int chains = Count > 2 ? 1 : 4;
  std::vector<Sums<Count>> parts(chains * ceil_div(count, chunk));
  cpu.parallel_for(ceil_div(count, chunk), 2, [&](std::int64_t begin, std::int64_t end) {
    const Body local = body;
    for (std::int64_t part = begin; part < end; ++part) {
      std::array<Sums<Count>, chains> sums{};
      const std::int64_t stop = std::min(count, (part + 1) * chunk);
      std::int64_t index = part * chunk;
      for (; index + chains <= stop; index += chains) {
        for (int chain = 0; chain < chains; ++chain) {
          local(index + chain, sums[chain]);
        }
      }
      for (; index < stop; ++index) {
        local(index, sums[0]);
      }
      std::ranges::copy(sums, parts.begin() + chains * part);
    }
  });
  Sums<Count> totals{};
  for (const Sums<Count>& part : parts) {
    for (int which = 0; which < Count; ++which) {
      totals[which] += part[which];
    }
  }
  finish(totals);
}

#ifndef HEADRACE_COMPILING_FOR_GPU

inline constexpr int row_parts = 1;

inline double add_parts(double part) {
  return part;
}

#else

/// Calls of a loop's body that share one row, so that they read whole sectors of it. They have neighbouring
/// indices.
inline constexpr int row_parts = 8;

/// Gives each of those calls the sum of all.
__device__ inline double add_parts(double part) {
  for (int distance = 1; distance < row_parts; distance *= 2) {
    part += __shfl_xor_sync(((1U << row_parts) - 1) << (this_lane() & -row_parts), part, distance);
  }
  return part;
}

inline constexpr int loop_threads = 256;

/// A warp takes 256 entries. It finds their rows among all, and each lane then finds its own among those.
template <class Body>
__global__ void for_each_entry_kernel(Pattern pattern, Body body) {
  const Offset begin = warp_in_grid() * loop_threads;
  const Offset end = std::min(begin + loop_threads, pattern.entries());
  if (begin >= end) {
    return;
  }
  const Offset* const offsets = pattern.offsets.data();
  const std::int64_t bound = lower_bound(offsets, 0, pattern.rows, this_lane() == 0 ? begin + 1 : end);
  std::int64_t after = __shfl_sync(all_lanes, bound, 0);
  const std::int64_t last = __shfl_sync(all_lanes, bound, 1);
  for (Offset entry = begin + this_lane(); entry < end; entry += warp_size) {
    after = lower_bound(offsets, after, last, entry + 1);
    body(static_cast<Index>(after - 1), entry);
  }
}

template <class Body>
void for_each_entry(GpuExecutor& gpu, const Pattern& pattern, const Body& body) {
  kernel::launch(gpu, for_each_entry_kernel<Body>,
                 a_warp_each(ceil_div(pattern.entries(), loop_threads), loop_threads), pattern, body);
}

/// Gives thread 0 the block's totals.
template <int Count>
__device__ void add_up_block(Sums<Count>& sums) {
  auto* const of_warps = kernel::shared_memory<double>();
  constexpr int warps = loop_threads / warp_size;
#pragma unroll
  for (int which = 0; which < Count; ++which) {
    const double total = add_lanes(sums[which]);
    if (this_lane() == 0) {
      of_warps[which * warps + this_warp()] = total;
    }
  }
  __syncthreads();
#pragma unroll
  for (int which = 0; which < Count && threadIdx.x == 0; ++which) {
    sums[which] = 0;
    for (int warp = 0; warp < warps; ++warp) {
      sums[which] += of_warps[which * warps + warp];
    }
  }
}

/// The block that arrives last adds up the parts of all, so no second launch is needed.
template <int Count, class Body, class Finish>
__global__ void __launch_bounds__(loop_threads)
    sum_each_kernel(std::int64_t count, double* parts, unsigned* arrivals, Body body, Finish finish) {
  Sums<Count> sums{};
  const std::int64_t stride = std::int64_t{gridDim.x} * loop_threads;
  for (std::int64_t index = std::int64_t{blockIdx.x} * loop_threads + threadIdx.x; index < count;
       index += stride) {
    body(index, sums);
  }
  add_up_block<Count>(sums);
  if (gridDim.x > 1) {
    bool is_last = false;
    if (threadIdx.x == 0) {
      for (int which = 0; which < Count; ++which) {
        parts[blockIdx.x * Count + which] = sums[which];
      }
      __threadfence();
      is_last = atomicAdd(arrivals, 1U) == gridDim.x - 1;
      __threadfence();
    }
    if (__syncthreads_or(is_last ? 1 : 0) == 0) {
      return;
    }
    sums = {};
    for (unsigned block = threadIdx.x; block < gridDim.x; block += loop_threads) {
      for (int which = 0; which < Count; ++which) {
        sums[which] += __ldcg(parts + block * Count + which);
      }
    }
    add_up_block<Count>(sums);
  }
  if (threadIdx.x == 0) {
    *arrivals = 0;
    finish(sums);
  }
}

template <int Count, class Body, class Finish>
void sum_each(GpuExecutor& gpu, SumSpace& space, std::int64_t count, const Body& body, const Finish& finish) {
  static_assert(Count <= SumSpace::most_sums);
  const std::int64_t most = std::min(SumSpace::most_blocks, 8 * gpu.multiprocessors());
  kernel::launch(gpu, sum_each_kernel<Count, Body, Finish>,
                 {.blocks = std::clamp<std::int64_t>(ceil_div(count, 2 * loop_threads), 1, most),
                  .threads = loop_threads,
                  .shared_bytes = sizeof(double) * Count * loop_threads / warp_size},
                 count, space.parts.data(), space.arrivals.data(), body, finish);
}

#endif

/// A `finish` that stores the first totals.
struct StoreSums {
  View<double> places;

  template <class Totals>
  HEADRACE_HOST_DEVICE void operator()(const Totals& totals) const {
    for (std::size_t which = 0; which < totals.size(); ++which) {
      if (static_cast<std::int64_t>(which) < places.size()) {
        places[which] = totals[which];
      }
    }
  }
};

/// The totals, for the host. It waits for the device.
template <int Count, class Device, class Body>
Sums<Count> total_of(Device& device, SumSpace& space, std::int64_t count, const Body& body) {
  sum_each<Count>(device, space, count, body, StoreSums{space.totals.view()});
  Sums<Count> totals{};
  device.download(totals.data(), space.totals.data(), sizeof(totals));
  return totals;
}

/// One element, for the host. It waits for the device.
template <class T>
T element_of(Executor& executor, const Buffer<T>& buffer, std::int64_t index) {
  T element{};
  executor.download(&element, buffer.data() + index, sizeof(T));
  return element;
}

template <class Length>
struct StoreLength {
  View<Offset> offsets;
  Length length;

  HEADRACE_KERNEL void operator()(std::int64_t index) const {
    offsets[index] = index + 1 < offsets.size() ? length(index) : 0;
  }
};

/// The `count + 1` offsets of stretches whose lengths are `length(index)`.
template <class Device, class Length>
Buffer<Offset> offsets_of(Device& device, std::int64_t count, const Length& length) {
  Buffer<Offset> offsets(device, count + 1);
  for_each(device, count + 1, StoreLength<Length>{offsets.view(), length});
  scan<Offset>(device, offsets.view(), offsets.view(), {.exclusive = true});
  return offsets;
}

}  // namespace headrace::linalg

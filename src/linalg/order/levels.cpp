#include "linalg/order/levels.hpp"

#include <bit>

#include "headrace/core/compact.hpp"
#include "headrace/core/sort.hpp"
#include "linalg/sparse/loops.hpp"

namespace headrace::linalg {
namespace {

constexpr int mask_bits = 64;

/// What a row has seen of its earlier neighbours' numbers.
struct Seen {
  Index highest = -1;
  std::uint64_t colors = 0;

  HEADRACE_KERNEL void add(Index number) {
    highest = std::max(highest, number);
    colors |= number < mask_bits ? std::uint64_t{1} << number : 0;
  }
};

HEADRACE_KERNEL Index lowest_clear_bit(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return bits == UINT64_MAX ? mask_bits : __ffsll(static_cast<long long>(~bits)) - 1;
#else
  return std::countr_one(bits);
#endif
}

/// For a row that has seen all its earlier neighbours.
HEADRACE_KERNEL Index number_of(const Pattern& pattern, Index* numbers, std::int64_t row, const Seen& seen,
                                Numbering numbering) {
  if (numbering == Numbering::levels) {
    return seen.highest + 1;
  }
  Index color = lowest_clear_bit(seen.colors);
  for (Index window = mask_bits; color == window; window += mask_bits) {
    Seen further;
    for (Offset entry = pattern.offsets[row];
         entry < pattern.offsets[row + 1] && pattern.indices[entry] < row; ++entry) {
      const Index number = kernel::atomic_load(numbers[pattern.indices[entry]]);
      further.add(number >= window ? number - window : mask_bits);
    }
    color += lowest_clear_bit(further.colors);
  }
  return color;
}

#ifdef HEADRACE_COMPILING_FOR_GPU

constexpr int threads = 128;

/// A thread takes a row, and reads its neighbours' numbers until none is -1. Those of its own warp come by
/// shuffles, which makes a chain of neighbouring rows twenty times as fast.
__global__ void __launch_bounds__(threads)
    number_kernel(Pattern pattern, Numbering numbering, Index* numbers, unsigned* tickets) {
  constexpr int at_once = 4;
  const std::int64_t row = take_ticket(tickets, kernel::shared_memory<unsigned>()) * threads + this_thread();
  const std::int64_t warp_row = row - this_lane();
  bool done = row >= pattern.rows;
  Offset entry = 0;
  Offset outside_end = 0;
  unsigned lanes_awaited = 0;
  if (!done) {
    entry = pattern.offsets[row];
    const Offset end = pattern.offsets[row + 1];
    outside_end = lower_bound(pattern.indices.data(), entry, end, warp_row);
    for (Offset inside = outside_end; inside < end && pattern.indices[inside] < row; ++inside) {
      lanes_awaited |= 1U << (pattern.indices[inside] - warp_row);
    }
  }
  Seen seen;
  while (__all_sync(all_lanes, done ? 1 : 0) == 0) {
    for (bool moving = entry < outside_end; moving; moving = moving && entry < outside_end) {
      Index found[at_once];
#pragma unroll
      for (int ahead = 0; ahead < at_once; ++ahead) {
        found[ahead] =
            entry + ahead < outside_end ? kernel::atomic_load(numbers[pattern.indices[entry + ahead]]) : -1;
      }
#pragma unroll
      for (const Index number : found) {
        moving = moving && number >= 0;
        if (moving) {
          seen.add(number);
          ++entry;
        }
      }
    }
    while (true) {
      const bool ready = !done && entry == outside_end && lanes_awaited == 0;
      const Index number = ready ? number_of(pattern, numbers, row, seen, numbering) : 0;
      if (ready) {
        kernel::atomic_store(numbers[row], number);
        done = true;
      }
      __syncwarp();
      const unsigned finished = __ballot_sync(all_lanes, ready ? 1 : 0);
      if (finished == 0) {
        break;
      }
      for (unsigned wanted = lanes_awaited & finished; __any_sync(all_lanes, wanted != 0 ? 1 : 0) != 0;
           wanted &= wanted - 1) {
        const Index theirs = __shfl_sync(all_lanes, number, max(__ffs(static_cast<int>(wanted)) - 1, 0));
        if (wanted != 0) {
          seen.add(theirs);
        }
      }
      lanes_awaited &= ~finished;
    }
    keep_waiting();
  }
}

#endif

}  // namespace

Buffer<Index> number_rows(ThisExecutor& device, const Pattern& square, Numbering numbering) {
  Buffer<Index> numbers(device, square.rows);
#ifdef HEADRACE_COMPILING_FOR_GPU
  Buffer<unsigned> tickets(device, 1);
  tickets.fill_bytes(0);
  numbers.fill_bytes(0xff);
  kernel::launch(device, number_kernel, {ceil_div(square.rows, threads), threads, sizeof(unsigned)}, square,
                 numbering, numbers.data(), tickets.data());
#else
  Index* const known = numbers.data();
  for (std::int64_t row = 0; row < square.rows; ++row) {
    Seen seen;
    for (Offset entry = square.offsets[row]; entry < square.offsets[row + 1] && square.indices[entry] < row;
         ++entry) {
      seen.add(known[square.indices[entry]]);
    }
    known[row] = number_of(square, known, row, seen, numbering);
  }
#endif
  return numbers;
}

LevelOrder sort_by_level(ThisExecutor& device, const Pattern& square, View<const Index> levels) {
  constexpr int classes = 8;
  const Offset usual = 8 + 2 * square.entries() / std::max<std::int64_t>(square.rows, 1);
  Buffer<std::int64_t> key_buffer(device, square.rows);
  const View<std::int64_t> keys = key_buffer.view();
  for_each(device, square.rows, [=] HEADRACE_KERNEL(std::int64_t row) {
    int length_class = 0;
    while (length_class + 1 < classes &&
           square.offsets[row + 1] - square.offsets[row] > usual << length_class) {
      ++length_class;
    }
    keys[row] = std::int64_t{levels[row]} * classes + length_class;
  });
  LevelOrder order{composed(device, {}, {}, square.rows), {}};
  sort_pairs<std::int64_t, Index>(device, keys, order.rows.view(), keys, order.rows.view());

  Buffer<std::uint8_t> flags(device, square.rows);
  const View<std::uint8_t> begins_group = flags.view();
  for_each(device, square.rows, [=] HEADRACE_KERNEL(std::int64_t place) {
    begins_group[place] = place == 0 || keys[place] != keys[place - 1] ? 1 : 0;
  });
  const Buffer<std::int64_t> first_buffer = compact_indices(device, begins_group);
  Buffer<Group> group_buffer(device, first_buffer.size());
  const View<const std::int64_t> firsts = first_buffer.view();
  const View<Group> groups = group_buffer.view();
  for_each(device, groups.size(), [=] HEADRACE_KERNEL(std::int64_t group) {
    const std::int64_t end = group + 1 < groups.size() ? firsts[group + 1] : keys.size();
    groups[group] = {static_cast<Index>(firsts[group]), static_cast<Index>(end - firsts[group]),
                     static_cast<Index>(keys[firsts[group]] / classes)};
  });
  order.groups = group_buffer.download();
  return order;
}

}  // namespace headrace::linalg

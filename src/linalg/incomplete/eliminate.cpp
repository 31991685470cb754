// A team eliminates one row of blocks, from rows of earlier levels. On the CPU it is a thread, and the levels
// follow one another. On a GPU it is some lanes of a warp, which wait for each row that they need.
#include "linalg/incomplete/eliminate.hpp"

#include <cmath>
#include <limits>

#include "linalg/sparse/loops.hpp"

namespace headrace::linalg {
namespace {

template <Real T>
struct Elimination {
  Pattern blocks;
  int block;
  const Offset* diagonal;
  T* values;
  T* inverses;
  Index* exchanges;  ///< The row that each took its pivot from, within its block.
  int* broke_down;
  EliminationOptions options;
};

/// `lower_bound` for a place that is likely to be near `begin`.
HEADRACE_KERNEL Offset seek(const Index* indices, Offset begin, Offset end, Index wanted) {
  Offset step = 1;
  for (; begin + step <= end && indices[begin + step - 1] < wanted; step *= 2) {
    begin += step;
  }
  return lower_bound(indices, begin, std::min(end, begin + step - 1), wanted);
}

/// Subtracts the entry at `place` times the upper part of its column's row from the rest of its own row.
/// `Block` is 0 for the sizes that have no code of their own.
template <int Block, Real T, class Team>
HEADRACE_KERNEL void subtract_row(const Elimination<T>& job, const Team& team, Offset place, Offset end) {
  const int block = Block == 0 ? job.block : Block;
  const Index* const indices = job.blocks.indices.data();
  const Index earlier = indices[place];
  const Offset their_begin = job.diagonal[earlier] + 1;
  const Offset their_end = job.blocks.offsets[earlier + 1];
  // It walks the shorter of the two and searches the longer, or one dense row would cost all others its
  // length.
  const bool walks_own = end - place - 1 < their_end - their_begin;
  const Offset walk_begin = walks_own ? place + 1 : their_begin;
  const Offset items = ((walks_own ? end : their_end) - walk_begin) * block;
  const Offset search_end = walks_own ? their_end : end;
  Offset found = walks_own ? their_begin : place + 1;
  team.wait_for(earlier);
  for (Offset item = team.lane(); item < items; item += team.size()) {
    const Offset walked = walk_begin + item / block;
    found = seek(indices, found, search_end, indices[walked]);
    if (found == search_end || indices[found] != indices[walked]) {
      continue;
    }
    const T* const left = job.values + (place * block + item % block) * block;
    T* const right = job.values + (walks_own ? found : walked) * block * block;
    T* const target = job.values + ((walks_own ? walked : found) * block + item % block) * block;
    for (int column = 0; column < block; ++column) {
      T sum = 0;
      for (int inner = 0; inner < block; ++inner) {
        sum += left[inner] * team.read(right[inner * block + column]);
      }
      target[column] -= sum;
    }
  }
  team.meet();
}

/// LU in place. A definite block needs no exchanges, and without them its pivots show that it is definite.
template <Real T>
HEADRACE_KERNEL bool factor_block(T* square, int size, Index* exchanges, int sign, T least) {
  bool sound = true;
  for (int step = 0; step < size; ++step) {
    int best = step;
    for (int row = step + 1; row < size && sign == 0; ++row) {
      best = std::abs(square[row * size + step]) > std::abs(square[best * size + step]) ? row : best;
    }
    exchanges[step] = best;
    for (int column = 0; column < size && best != step; ++column) {
      const T kept = square[step * size + column];
      square[step * size + column] = square[best * size + column];
      square[best * size + column] = kept;
    }
    T& pivot = square[step * size + step];
    if (!std::isfinite(pivot) || (sign == 0 ? std::abs(pivot) : static_cast<T>(sign) * pivot) <= least) {
      sound = false;
      pivot = 1;
    }
    for (int row = step + 1; row < size; ++row) {
      const T factor = square[row * size + step] /= pivot;
      for (int column = step + 1; column < size; ++column) {
        square[row * size + column] -= factor * square[step * size + column];
      }
    }
  }
  return sound;
}

/// Multiplies one column of a block by the inverse of a factored one.
template <Real T>
HEADRACE_KERNEL void divide_column(const T* factors, int size, const Index* exchanges, T* column) {
  for (int row = 0; row < size && size > 1; ++row) {
    const T kept = column[row * size];
    column[row * size] = column[exchanges[row] * size];
    column[exchanges[row] * size] = kept;
  }
  for (int row = 1; row < size; ++row) {
    for (int before = 0; before < row; ++before) {
      column[row * size] -= factors[row * size + before] * column[before * size];
    }
  }
  for (int row = size - 1; row >= 0; --row) {
    for (int after = row + 1; after < size; ++after) {
      column[row * size] -= factors[row * size + after] * column[after * size];
    }
    column[row * size] /= factors[row * size + row];
  }
}

template <int Block, Real T, class Team>
HEADRACE_KERNEL void eliminate_row(const Elimination<T>& job, const Team& team, std::int64_t row) {
  const int block = Block == 0 ? job.block : Block;
  const Offset begin = job.blocks.offsets[row];
  const Offset end = job.blocks.offsets[row + 1];
  const Offset diagonal = job.diagonal[row];
  T* const pivots = job.values + diagonal * block * block;
  T* const inverse = job.inverses + row * block * block;
  Index* const exchanges = job.exchanges + row * block;
  // What is left of a pivot after so much cancellation is rounding. A block's rows may differ too much in
  // scale.
  T least = 0;
  if (team.lane() == 0) {
    for (int within = 0; within < block; ++within) {
      pivots[within * (block + 1)] *= static_cast<T>(1 + job.options.shift);
    }
    least = Block == 1 ? 4 * std::numeric_limits<T>::epsilon() * std::abs(*pivots) : 0;
  }
  team.meet();
  for (Offset place = begin; place < diagonal; ++place) {
    subtract_row<Block>(job, team, place, end);
  }
  if (team.lane() == 0 && !factor_block(pivots, block, exchanges, job.options.sign, least)) {
    kernel::atomic_store(*job.broke_down, 1);
  }
  team.meet();
  for (Offset item = team.lane(); item < (end - begin) * block; item += team.size()) {
    const Offset place = begin + item / block;
    const int column = static_cast<int>(item % block);
    for (int within = 0; within < block && place == diagonal; ++within) {
      inverse[within * block + column] = within == column ? 1 : 0;
    }
    divide_column(pivots, block, exchanges,
                  (place == diagonal ? inverse : job.values + place * block * block) + column);
  }
}

#ifdef HEADRACE_COMPILING_FOR_GPU

constexpr int threads = 128;

struct Lanes {
  int count;
  Index first_row;  ///< Of the launch. Earlier rows are finished.
  int* finished;    ///< Null if no row of the launch needs another.

  __device__ int size() const { return count; }
  __device__ int lane() const { return this_lane() & (count - 1); }
  __device__ void meet() const { __syncwarp(all_lanes >> (warp_size - count) << (this_lane() & -count)); }

  __device__ void wait_for(Index row) const {
    while (row >= first_row && load_acquire(finished + row) == 0) {
      __nanosleep(100);
    }
  }

  /// Past the multiprocessor's cache, which may hold the line from before the row was finished.
  template <Real T>
  __device__ T read(const T& value) const {
    return finished == nullptr ? value : __ldcg(&value);
  }
};

template <int Block, Real T>
__global__ void __launch_bounds__(threads)
    eliminate_kernel(Elimination<T> job, Lanes team, Index end_row, unsigned* tickets) {
  const std::int64_t turn =
      team.finished == nullptr ? blockIdx.x : take_ticket(tickets, kernel::shared_memory<unsigned>());
  const std::int64_t row = team.first_row + (turn * threads + this_thread()) / team.count;
  if (row < end_row) {
    eliminate_row<Block>(job, team, row);
    team.meet();
    if (team.lane() == 0 && team.finished != nullptr) {
      store_release(team.finished + row, 1);
    }
  }
}

/// A large group has a launch of its own, since each look at a flag empties the cache that the searches need.
template <Real T>
void eliminate_rows(GpuExecutor& gpu, const Schedule& schedule, const Elimination<T>& job) {
  const Pattern& blocks = schedule.blocks;
  int lanes = 2;
  while (lanes < warp_size && 4 * lanes * blocks.rows < blocks.entries() * schedule.block) {
    lanes *= 2;
  }
  Buffer<int> finished(gpu, blocks.rows);
  Buffer<unsigned> tickets(gpu, 1);
  finished.fill_bytes(0);
  const auto launch = [&](Index first, Index end, bool waits) {
    if (waits && first < end) {
      tickets.fill_bytes(0);
    }
    kernel::launch(gpu,
                   schedule.block == 1   ? eliminate_kernel<1, T>
                   : schedule.block == 3 ? eliminate_kernel<3, T>
                                         : eliminate_kernel<0, T>,
                   {ceil_div(std::int64_t{end - first} * lanes, threads), threads, sizeof(unsigned)}, job,
                   Lanes{lanes, first, waits ? finished.data() : nullptr}, end, tickets.data());
  };
  Index done = 0;
  for (const Group& group : schedule.groups) {
    if (std::int64_t{group.rows} * lanes >= 512 * gpu.multiprocessors()) {
      launch(done, group.first, true);
      done = group.first + group.rows;
      launch(group.first, done, false);
    }
  }
  launch(done, static_cast<Index>(blocks.rows), true);
}

#else

struct Alone {
  static int size() { return 1; }
  static int lane() { return 0; }
  static void meet() {}
  static void wait_for(Index /*row*/) {}

  template <Real T>
  static T read(T value) {
    return value;
  }
};

template <Real T>
void eliminate_rows(CpuExecutor& cpu, const Schedule& schedule, const Elimination<T>& job) {
  constexpr std::int64_t grain = 128;
  const auto eliminate_one = schedule.block == 1   ? eliminate_row<1, T, Alone>
                             : schedule.block == 3 ? eliminate_row<3, T, Alone>
                                                   : eliminate_row<0, T, Alone>;
  for (const Group& group : schedule.groups) {
    cpu.cancellation().throw_if_requested();
    for_each(
        cpu, group.rows, [&](std::int64_t row) { eliminate_one(job, Alone(), group.first + row); }, grain);
    if (*job.broke_down != 0) {
      return;
    }
  }
}

#endif

}  // namespace

template <Real T>
bool eliminate(ThisExecutor& device, const Schedule& schedule, EliminationOptions options, View<T> values,
               View<T> inverses) {
  Buffer<Index> exchanges(device, schedule.blocks.rows * schedule.block);
  Buffer<int> broke_down(device, 1);
  broke_down.fill_bytes(0);
  eliminate_rows(device, schedule,
                 Elimination<T>{schedule.blocks, schedule.block, schedule.diagonal.data(), values.data(),
                                inverses.data(), exchanges.data(), broke_down.data(), options});
  return element_of(device, broke_down, 0) == 0;
}

template bool eliminate(ThisExecutor&, const Schedule&, EliminationOptions, View<float>, View<float>);
template bool eliminate(ThisExecutor&, const Schedule&, EliminationOptions, View<double>, View<double>);

}  // namespace headrace::linalg

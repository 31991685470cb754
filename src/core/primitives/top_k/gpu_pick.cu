// The best k as a tournament. In each round a block takes a heat of 2048 entries, and its best k go on, until
// one heat is left.
//
// A heat is a merge sort in shared memory that drops whatever falls behind place k of its run. An entry finds
// its place in a merged run by a binary search in the other half, so a level needs one barrier.
#include <algorithm>

#include "core/primitives/top_k/kernels.hpp"
#include "core/primitives/warp.cuh"

namespace headrace::primitives {
namespace {

constexpr int heat_size = 2 * most_picked;
constexpr int heat_threads = 1024;

template <Number T>
struct Standings {
  Word<T> words[heat_size];
  std::uint16_t positions[heat_size];
};

/// How many of a sorted run come before `word`.
template <class Key>
__device__ int count_before(const Key* run, int length, Key word, bool run_wins_ties) {
  int low = 0;
  while (low < length) {
    const int middle = (low + length) / 2;
    if (run[middle] < word || (run_wins_ties && run[middle] == word)) {
      low = middle + 1;
    } else {
      length = middle;
    }
  }
  return low;
}

/// Merges neighbouring runs, which start `width` apart and have at most k entries.
template <Number T>
__device__ void merge_runs(const Standings<T>& from, Standings<T>& to, int count, int width, int k) {
  for (int slot = this_thread(); slot < count; slot += heat_threads) {
    const int own_place = slot & (width - 1);
    if (own_place >= k) {
      continue;
    }
    const int other = (slot - own_place) ^ width;
    const int length = max(0, min(count - other, min(width, k)));
    const int place = own_place + count_before(from.words + other, length, from.words[slot], other < slot);
    if (place < k) {
      const int target = (other & ~width) + place;
      to.words[target] = from.words[slot];
      to.positions[target] = from.positions[slot];
    }
  }
}

template <Number T>
__global__ void __launch_bounds__(heat_threads)
    heat_kernel(Source<T> source, Order order, int k, Entries<T> winners) {
  auto* standings = kernel::shared_memory<Standings<T>>();
  const std::int64_t first = std::int64_t{blockIdx.x} * heat_size;
  const auto count = static_cast<int>(min(source.values.size() - first, std::int64_t{heat_size}));
  for (int slot = this_thread(); slot < count; slot += heat_threads) {
    standings[0].words[slot] = ordered(source.values[first + slot], order);
    standings[0].positions[slot] = static_cast<std::uint16_t>(slot);
  }
  __syncthreads();
  int side = 0;
  for (int width = 1; width < count; width *= 2, side ^= 1) {
    merge_runs(standings[side], standings[side ^ 1], count, width, k);
    __syncthreads();
  }
  if (const int place = this_thread(); place < min(k, count)) {
    const std::int64_t position = first + standings[side].positions[place];
    winners.values[std::int64_t{blockIdx.x} * k + place] = source.values[position];
    winners.indices[std::int64_t{blockIdx.x} * k + place] = source.index_of(position);
  }
}

}  // namespace

template <Number T>
void pick_best(GpuExecutor& gpu, Source<T> source, Order order, Entries<T> best) {
  const std::int64_t size = source.values.size();
  const std::int64_t k = best.size();
  const kernel::LaunchShape shape{
      .blocks = ceil_div(size, heat_size), .threads = heat_threads, .shared_bytes = 2 * sizeof(Standings<T>)};
  if (shape.blocks == 1) {
    kernel::launch(gpu, heat_kernel<T>, shape, source, order, static_cast<int>(k), best);
    return;
  }
  EntryBuffer<T> winners(gpu, size / heat_size * k + std::min(size % heat_size, k));
  kernel::launch(gpu, heat_kernel<T>, shape, source, order, static_cast<int>(k), winners.entries());
  pick_best(gpu, winners.source(), order, best);
}

#define HEADRACE_INSTANTIATE(T) template void pick_best(GpuExecutor&, Source<T>, Order, Entries<T>);
HEADRACE_FOR_EACH_NUMBER(HEADRACE_INSTANTIATE)

}  // namespace headrace::primitives

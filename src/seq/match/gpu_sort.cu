// A bucket sort. Occurrences are dealt by their ends into buckets of about a dozen, and then each, on a
// thread of its own, finds its place by counting the smaller ones in its bucket.
#include "seq/match/gpu_sort.hpp"

#include <limits>

#include "headrace/core/buffer.hpp"
#include "headrace/kernel/cuda.cuh"

namespace headrace::seq::match {
namespace {

constexpr int block_threads = 256;
constexpr int largest_bucket = 2048;

struct Buckets {
  /// The greatest end, and the complement of the least, so that both grow from zero.
  View<std::uint32_t> bounds;
  /// Their sizes, then where they begin, and once they are filled, where they end.
  View<std::uint32_t> places;

  __device__ std::uint32_t of(const Occurrence& occurrence) const {
    const std::uint32_t least = ~bounds[1];
    const std::uint32_t width = (bounds[0] - least) / static_cast<std::uint32_t>(places.size()) + 1;
    return (static_cast<std::uint32_t>(occurrence.end) - least) / width;
  }
};

__device__ std::int64_t own_index() {
  return std::int64_t{blockIdx.x} * block_threads + threadIdx.x;
}

__device__ bool precedes(const Occurrence& one, const Occurrence& other) {
  if (one.end != other.end) {
    return one.end < other.end;
  }
  return one.pattern != other.pattern ? one.pattern < other.pattern : one.distance < other.distance;
}

__global__ void find_bounds(View<const Occurrence> occurrences, Buckets buckets) {
  if (own_index() < occurrences.size()) {
    const auto end = static_cast<std::uint32_t>(occurrences[own_index()].end);
    atomicMax(&buckets.bounds[0], end);
    atomicMax(&buckets.bounds[1], ~end);
  }
}

__global__ void measure_buckets(View<const Occurrence> occurrences, Buckets buckets) {
  if (own_index() < occurrences.size()) {
    atomicAdd(&buckets.places[buckets.of(occurrences[own_index()])], 1U);
  }
}

/// One block, whose threads each take a stretch of the buckets.
__global__ void place_buckets(Buckets buckets) {
  auto* const sums = kernel::shared_memory<std::uint32_t>();
  const std::int64_t each = buckets.places.size() / block_threads;
  const View<std::uint32_t> own = buckets.places.subview(threadIdx.x * each, each);
  std::uint32_t sum = 0;
  for (const std::uint32_t size : own) {
    sum += size;
  }
  sums[threadIdx.x] = sum;
  __syncthreads();
  std::uint32_t place = 0;
  for (unsigned thread = 0; thread < threadIdx.x; ++thread) {
    place += sums[thread];
  }
  for (std::uint32_t& slot : own) {
    const std::uint32_t size = slot;
    slot = place;
    place += size;
  }
}

__global__ void deal(View<const Occurrence> occurrences, Buckets buckets, View<Occurrence> dealt) {
  if (own_index() < occurrences.size()) {
    const Occurrence occurrence = occurrences[own_index()];
    dealt[atomicAdd(&buckets.places[buckets.of(occurrence)], 1U)] = occurrence;
  }
}

__global__ void order_buckets(View<const Occurrence> dealt, Buckets buckets, View<Occurrence> sorted) {
  if (own_index() >= dealt.size()) {
    return;
  }
  const Occurrence own = dealt[own_index()];
  const std::uint32_t bucket = buckets.of(own);
  const std::uint32_t begin = bucket == 0 ? 0 : buckets.places[bucket - 1];
  const std::uint32_t size = buckets.places[bucket] - begin;
  std::int64_t place = own_index();
  if (size <= largest_bucket) {
    place = begin;
    for (const Occurrence& other : dealt.subview(begin, size)) {
      place += precedes(other, own) ? 1 : 0;
    }
  }
  sorted[place] = own;
}

}  // namespace

void try_to_sort(GpuExecutor& gpu, View<Occurrence> occurrences) {
  constexpr std::int64_t usual_bucket = 12;
  const std::int64_t count = occurrences.size();
  if (count == 0 || count > std::numeric_limits<std::int32_t>::max() ||
      gpu.available_memory() < 2 * (count + block_threads) * std::int64_t{sizeof(Occurrence)}) {
    return;
  }
  Buffer<std::uint32_t> counters(gpu, 2 + round_up(ceil_div(count, usual_bucket), block_threads));
  Buffer<Occurrence> dealt(gpu, count);
  counters.fill_bytes(0);
  const Buckets buckets{.bounds = counters.view().subview(0, 2),
                        .places = counters.view().subview(2, counters.size() - 2)};
  const kernel::LaunchShape one_each{.blocks = ceil_div(count, block_threads), .threads = block_threads};
  kernel::launch(gpu, find_bounds, one_each, occurrences, buckets);
  kernel::launch(gpu, measure_buckets, one_each, occurrences, buckets);
  kernel::launch(gpu, place_buckets,
                 {.threads = block_threads, .shared_bytes = block_threads * sizeof(std::uint32_t)}, buckets);
  kernel::launch(gpu, deal, one_each, occurrences, buckets, dealt.view());
  kernel::launch(gpu, order_buckets, one_each, dealt.view(), buckets, occurrences);
}

}  // namespace headrace::seq::match

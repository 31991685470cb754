#include "mining/screen/heaps.hpp"

#include "headrace/kernel/atomic.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::mining {
namespace {

HEADRACE_KERNEL inline void replace_top(Entry* heap, std::int64_t size, const Entry entry) {
  std::int64_t place = 0;
  for (std::int64_t child = 1; child < size; child = 2 * place + 1) {
    child += child + 1 < size && heap[child].beats(heap[child + 1]) ? 1 : 0;
    if (!entry.beats(heap[child])) {
      break;
    }
    heap[place] = heap[child];
    place = child;
  }
  heap[place] = entry;
}

}  // namespace

void clear(kernel::ThisExecutor& executor, const Heaps& heaps) {
  kernel::for_each(executor, heaps.count * heaps.size,
                   [=] HEADRACE_KERNEL(std::int64_t place) { heaps.entries[place] = {HUGE_VAL, INT64_MAX}; });
  executor.fill(heaps.heads, 0xff, heaps.count * sizeof(std::int32_t));
}

void offer(kernel::ThisExecutor& executor, const Offer& job) {
  kernel::for_each(executor, job.pairs.size(), [=] HEADRACE_KERNEL(std::int64_t place) {
    const Candidate pair = job.pairs[place];
    const Entry entry{job.losses[place], pair.column + job.first_column};
    if (entry.beats(job.heaps.worst(pair.row)) && entry.row != job.first_self + pair.row) {
      job.links[place] = kernel::atomic_exchange(job.heaps.heads[pair.row], static_cast<std::int32_t>(place));
    }
  });
  kernel::for_each(
      executor, job.heaps.count,
      [=] HEADRACE_KERNEL(std::int64_t query) {
        Entry* const heap = job.heaps.entries + query * job.heaps.size;
        for (std::int32_t place = job.heaps.heads[query]; place >= 0; place = job.links[place]) {
          if (const Entry entry{job.losses[place], job.pairs[place].column + job.first_column};
              entry.beats(heap[0])) {
            replace_top(heap, job.heaps.size, entry);
          }
        }
        job.heaps.heads[query] = -1;
      },
      16);
}

void set_thresholds(kernel::ThisExecutor& executor, const Heaps& heaps, const Coarse& queries,
                    float* thresholds) {
  kernel::for_each(executor, heaps.count, [=] HEADRACE_KERNEL(std::int64_t query) {
    thresholds[query] = threshold_for(queries, query, heaps.worst(query).loss);
  });
}

void put_in_order(kernel::ThisExecutor& executor, const Heaps& heaps) {
  kernel::for_each(
      executor, heaps.count,
      [=] HEADRACE_KERNEL(std::int64_t query) {
        Entry* const heap = heaps.entries + query * heaps.size;
        for (std::int64_t size = heaps.size - 1; size > 0; --size) {
          const Entry last = heap[size];
          heap[size] = heap[0];
          replace_top(heap, size, last);
        }
      },
      16);
}

}  // namespace headrace::mining

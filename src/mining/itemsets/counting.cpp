// A task is one run of candidates on one slab of the bitmaps, so all are of about one size however uneven the
// candidates' tree is. Tasks go slab by slab, and a slab stays in the cache. Where the prefix has no basket,
// nothing else is read.
#include "mining/itemsets/counting.hpp"

#define HEADRACE_LANES_FILE "mining/itemsets/counting.cpp"
#include "mining/screen/eights.hpp"

HEADRACE_LANES_BEGIN(mining)
namespace {

struct BasketTask {
  CountJob job;

  HEADRACE_LANES_INLINE void count_items(Item* items, std::int64_t length, const Eight& eight) const {
    bool rises = true;
    for (std::int64_t place = eight.lane + 1; place < length; place += eight.size) {
      rises = rises && items[place - 1] < items[place];
    }
    if (eight.total(rises ? 0 : 1) > 0 && eight.leads()) {
      for (std::int64_t place = length - 1; place > 0; --place) {
        for (std::int64_t earlier = 0; earlier < place; ++earlier) {
          items[place] = items[earlier] == items[place] && items[place] >= 0 ? struck : items[place];
        }
      }
    }
    eight.meet();
    for (std::int64_t place = eight.lane; place < length; place += eight.size) {
      if (const Item item = items[place]; item != struck) {
        kernel::atomic_add(job.counts[item >= 0 && item < job.names ? item : job.names], 1);
      }
    }
  }

  HEADRACE_LANES_INLINE void operator()(std::int64_t basket, const Eight& eight) const {
    Item* const items = job.items + (job.starts[basket] - job.starts[0]);
    const std::int64_t length = job.starts[basket + 1] - job.starts[basket];
    if (job.step == CountJob::Step::items) {
      return count_items(items, length, eight);
    }
    const auto rank_at = [&](std::int64_t place) -> std::int64_t {
      return items[place] == struck ? -1 : job.ranks[items[place]];
    };
    for (std::int64_t place = eight.lane; place < length; place += eight.size) {
      const std::int64_t rank = rank_at(place);
      if (rank >= 0 && job.step == CountJob::Step::bitmaps) {
        const std::int64_t word = basket / 64;
        kernel::atomic_add(
            job.bits[(word / job.slab_words * job.ranked + rank) * job.slab_words + word % job.slab_words],
            std::uint64_t{1} << basket % 64);
      }
      for (std::int64_t other = 0; rank > 0 && job.step == CountJob::Step::pairs && other < length; ++other) {
        if (const std::int64_t lesser = rank_at(other); lesser >= 0 && lesser < rank) {
          kernel::atomic_add(job.counts[rank * (rank - 1) / 2 + lesser], 1);
        }
      }
    }
  }

  static constexpr Item struck = INT32_MIN;
};

HEADRACE_LANES_INLINE int ones_in(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return std::popcount(word);
#endif
}

struct RunTask {
  CountJob job;

  HEADRACE_LANES_INLINE void operator()(std::int64_t task, const Eight& eight) const {
    constexpr int each = CountJob::slab_words / Eight::size;
    const Run run = job.runs[task % job.runs.size()];
    const std::uint64_t* const slab =
        job.bits + task / job.runs.size() * job.ranked * job.slab_words + eight.lane;
    std::array<std::uint64_t, each> prefix{};
    for (int place = 0; place < job.prefix_length; ++place) {
      const std::uint64_t* const bits =
          slab + std::int64_t{job.prefixes[run.prefix + place]} * job.slab_words;
      HEADRACE_LANES_UNROLL
      for (int word = 0; word < each; ++word) {
        prefix[word] = place == 0          ? bits[word * Eight::size]
                       : prefix[word] != 0 ? prefix[word] & bits[word * Eight::size]
                                           : 0;
      }
    }
    for (int candidate = run.first; candidate < run.first + run.count; ++candidate) {
      const std::uint64_t* const bits = slab + std::int64_t{job.lasts[candidate]} * job.slab_words;
      int own = 0;
      HEADRACE_LANES_UNROLL
      for (int word = 0; word < each; ++word) {
        own += ones_in(prefix[word] & (Eight::size == 1 || prefix[word] != 0 ? bits[word * Eight::size] : 0));
      }
      if (const int total = eight.total(own); total > 0 && eight.leads()) {
        kernel::atomic_add(job.counts[candidate], total);
      }
    }
  }
};

void count_all(Executor& executor, const CountJob& job) {
  const std::int64_t baskets = job.starts.size() - 1;
  if (job.step == CountJob::Step::runs) {
    for_eights(executor, job.runs.size() * ceil_div(baskets, 64 * job.slab_words), 1024, RunTask{job});
  } else {
    for_eights(executor, baskets, 64, BasketTask{job});
  }
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::mining {

HEADRACE_LANES_EXPORT(count_all);

void count(kernel::ThisExecutor& executor, const CountJob& job) {
  HEADRACE_LANES_DISPATCH(count_all)(executor, job);
}

}  // namespace headrace::mining
#endif

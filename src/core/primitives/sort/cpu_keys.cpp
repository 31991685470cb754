// A sample sort. All threads deal the keys into up to 256 buckets, and each bucket is then sorted by one
// thread, or dealt again if it is too long. A key finds its bucket without a search: the range of a sample is
// cut into 65,536 equal cells, and a table gives each cell's bucket.
#include "core/primitives/sort/cpu_keys.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <random>
#include <utility>
#include <vector>

#include "core/primitives/sort/cpu_vectors.hpp"
#include "core/primitives/sort/job.hpp"

namespace headrace::sorting {
namespace {

constexpr int most_buckets = 256;
constexpr int samples_per_bucket = 8;
constexpr int most_cells = 1 << 16;
/// Only keys that were chosen against the sample get this deep. vqsort is not quadratic on any.
constexpr int greatest_depth = 8;
constexpr std::int64_t least_shared = std::int64_t{1} << 17;
/// vqsort cannot be interrupted, and out of the cache it is no faster than dealing.
constexpr std::int64_t most_uninterrupted = std::int64_t{1} << 22;

using PerBucket = std::array<std::int64_t, most_buckets>;

template <class Word>
std::vector<Word> sorted_sample(const Coding<Word>& coding, View<const Word> keys) {
  std::minstd_rand random(keys.size());
  std::vector<Word> sample(most_buckets * samples_per_bucket);
  const std::int64_t stride = keys.size() / std::ssize(sample);
  for (std::int64_t index = 0; index < std::ssize(sample); ++index) {
    sample[index] = coding.encode(keys[(index * stride) + (random() % stride)]);
  }
  sort_on_one_thread<Word>({}, view_of(sample), view_of(sample));
  return sample;
}

template <class Word>
class Classifier {
 public:
  Classifier(const Coding<Word>& coding, View<const Word> keys) : coding_(coding) {
    const std::vector<Word> sample = sorted_sample(coding, keys);
    // The sample's ends are left out, so that a few far keys do not crowd the rest into one cell.
    grid_.low = sample[samples_per_bucket];
    const Word range = sample[sample.size() - samples_per_bucket] - grid_.low;
    while (range >> grid_.shift > most_cells - 3) {
      ++grid_.shift;
    }
    grid_.last = (range >> grid_.shift) + 2;

    // Where two splitters share a cell, that cell becomes a bucket of its own.
    for (int splitter = 1; splitter < most_buckets; ++splitter) {
      const std::size_t cell = grid_.cell_of(sample[splitter * samples_per_bucket]);
      if (cell >= bucket_of_.size()) {
        bucket_of_.resize(std::max(cell, bucket_of_.size() + 1), splitter - 1);
      }
    }
    bucket_of_.resize(grid_.last + 1, most_buckets - 1);
  }

  /// Calls `visit(key, bucket)` for each key in turn.
  template <class Visit>
  void classify(View<const Word> keys, Visit visit) const {
    constexpr std::int64_t batch = 512;
    std::array<std::uint16_t, batch> cells;
    const std::uint8_t* const bucket_of = bucket_of_.data();
    for (std::int64_t first = 0; first < keys.size(); first += batch) {
      const View<const Word> some = keys.subview(first, std::min(batch, keys.size() - first));
      find_cells(coding_, grid_, some, cells.data());
      const std::int64_t count = some.size();
#pragma GCC unroll 4
      for (std::int64_t index = 0; index < count; ++index) {
        visit(some[index], bucket_of[cells[index]]);
      }
    }
  }

 private:
  Coding<Word> coding_;
  Grid<Word> grid_;
  std::vector<std::uint8_t> bucket_of_;
};

/// Returns where each bucket ends in `dealt`.
template <class Word>
PerBucket deal(const Team& team, const Coding<Word>& coding, View<const Word> keys, View<Word> dealt) {
  const Classifier<Word> classifier(coding, keys);
  const std::int64_t share =
      std::clamp(keys.size() / (4 * team.cpu().threads()), Team::chunk / 2, std::int64_t{1} << 22);
  std::vector<PerBucket> places(ceil_div(keys.size(), share));
  const auto share_of = [&](std::int64_t task) {
    return keys.subview(task * share, std::min(share, keys.size() - (task * share)));
  };

  team.for_tasks(std::ssize(places), [&](std::int64_t task) {
    PerBucket counts{};
    classifier.classify(share_of(task), [&](Word /*key*/, int bucket) { ++counts[bucket]; });
    places[task] = counts;
  });

  PerBucket ends{};
  std::int64_t place = 0;
  for (int bucket = 0; bucket < most_buckets; ++bucket) {
    for (PerBucket& own : places) {
      place += std::exchange(own[bucket], place);
    }
    ends[bucket] = place;
  }

  team.for_tasks(std::ssize(places), [&](std::int64_t task) {
    std::array<Word*, most_buckets> next;
    std::ranges::transform(places[task], next.begin(), [&](std::int64_t at) { return dealt.data() + at; });
    classifier.classify(share_of(task), [&](Word key, int bucket) {
      Word* const slot = next[bucket]++;
      *slot = key;
      // The hardware does not follow this many streams.
      __builtin_prefetch(slot + (64 / sizeof(Word)), 1);
    });
  });
  return ends;
}

template <class Word>
bool in_order(const Team& team, const Coding<Word>& coding, View<const Word> keys) {
  const auto rises = [&](std::int64_t begin, std::int64_t end) {
    return std::is_sorted(keys.begin() + begin, keys.begin() + end + 1,
                          [&](Word left, Word right) { return coding.encode(left) < coding.encode(right); });
  };
  std::atomic<bool> so_far = rises(0, 64);
  if (so_far) {
    team.for_chunks(keys.size() - 1, [&](std::int64_t begin, std::int64_t end) {
      if (so_far && !rises(begin, end)) {
        so_far = false;
      }
    });
  }
  return so_far;
}

}  // namespace

KeySorter::KeySorter(CpuExecutor& cpu, std::int64_t job_size)
    : team_(cpu),
      most_for_one_thread_(cpu.threads() == 1 ? most_uninterrupted
                                              : std::clamp(job_size / (2 * cpu.threads()), least_shared,
                                                           most_uninterrupted)) {}

template <class Word>
void KeySorter::sort(const Coding<Word>& coding, View<const Word> keys, View<Word> sorted, int depth) const {
  if (keys.size() <= most_for_one_thread_ || depth == greatest_depth) {
    sort_on_one_thread(coding, keys, sorted);
    return;
  }
  // This also ends the recursion for a bucket of equal keys.
  if (in_order(team_, coding, keys)) {
    copy_bytes(team_.cpu(), bytes_of(keys), bytes_of(sorted));
    return;
  }
  const bool in_place = keys.data() == sorted.data();
  Buffer<Word> spare(team_.cpu(), in_place ? keys.size() : 0);
  const View<Word> dealt = in_place ? spare.view() : sorted;
  const PerBucket ends = deal(team_, coding, keys, dealt);
  team_.for_tasks(most_buckets, [&](std::int64_t bucket) {
    const std::int64_t begin = bucket == 0 ? 0 : ends[bucket - 1];
    const std::int64_t count = ends[bucket] - begin;
    sort<Word>(coding, dealt.subview(begin, count), sorted.subview(begin, count), depth + 1);
  });
}

template void KeySorter::sort(const Coding<std::uint32_t>&, View<const std::uint32_t>, View<std::uint32_t>,
                              int) const;
template void KeySorter::sort(const Coding<std::uint64_t>&, View<const std::uint64_t>, View<std::uint64_t>,
                              int) const;

}  // namespace headrace::sorting

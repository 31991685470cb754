// Segments and stability on the CPU, both by way of the sort of keys alone.
#include <algorithm>
#include <bit>
#include <mutex>
#include <utility>
#include <vector>

#include "core/primitives/sort/cpu_keys.hpp"
#include "core/primitives/sort/job.hpp"
#include "core/primitives/sort/offsets.hpp"

namespace headrace::sorting {
namespace {

using Item = std::uint64_t;

/// Sorts items that have a key's rank in their high bits and its index in the low ones. No two are equal, so
/// the order is stable. If the ranks do not fit, their leading bits are sorted, and then each run of ties.
template <class Word>
class StableSorter {
 public:
  StableSorter(const KeySorter& sorter, const Job<Word>& job)
      : sorter_(sorter),
        job_(job),
        index_bits_(std::bit_width(static_cast<Item>(job.size() - 1))),
        index_mask_((Item{1} << index_bits_) - 1) {}

  /// `items` may be the job's indices.
  void sort(View<Item> items) const {
    const auto own_index = [](std::int64_t place) { return place; };
    if (word_bits<Word> + index_bits_ <= word_bits<Item>) {
      sort_ranks(items, own_index, {.least = 0, .greatest = ~Word{0}});
    } else {
      sort_ranks(items, own_index, range_of_ranks(items.size(), own_index));
    }
    sorter_.team().for_chunks(items.size(), [&](std::int64_t begin, std::int64_t end) {
      const Job<Word> job = job_;
      const Item mask = index_mask_;
      for (std::int64_t place = begin; place < end; ++place) {
        job.emit(place, static_cast<std::int64_t>(items[place] & mask));
      }
    });
  }

 private:
  struct Range {
    Word least = ~Word{0};
    Word greatest = 0;

    void include(const Range& other) {
      least = std::min(least, other.least);
      greatest = std::max(greatest, other.greatest);
    }
  };

  template <class IndexAt>
  Range range_of_ranks(std::int64_t count, IndexAt index_at) const {
    const auto measure = [&](std::int64_t begin, std::int64_t end) {
      Range range;
      for (std::int64_t place = begin; place < end; ++place) {
        const Word rank = job_.coding.rank(job_.keys[index_at(place)]);
        range.include({.least = rank, .greatest = rank});
      }
      return range;
    };
    if (count <= Team::chunk) {
      return measure(0, count);
    }
    Range whole;
    std::mutex mutex;
    sorter_.team().for_chunks(count, [&](std::int64_t begin, std::int64_t end) {
      const Range part = measure(begin, end);
      const std::scoped_lock lock(mutex);
      whole.include(part);
    });
    return whole;
  }

  template <class IndexAt>
  void sort_ranks(View<Item> items, IndexAt index_at, Range range) const {
    const int rank_bits = std::bit_width(range.greatest - range.least);
    const int dropped = std::max(0, rank_bits + index_bits_ - word_bits<Item>);
    sorter_.team().for_chunks(items.size(), [&](std::int64_t begin, std::int64_t end) {
      const Job<Word> job = job_;
      for (std::int64_t place = begin; place < end; ++place) {
        const std::int64_t index = index_at(place);
        const Item rank = job.coding.rank(job.keys[index]) - range.least;
        items[place] = (rank >> dropped << index_bits_) | static_cast<Item>(index);
      }
    });
    sorter_.sort<Item>({}, items, items);
    if (dropped > 0) {
      share_ties(items);
    }
  }

  /// The chunks are moved to the ends of runs before any thread rewrites an item.
  void share_ties(View<Item> items) const {
    if (items.size() <= Team::chunk) {
      break_ties(items);
      return;
    }
    std::vector<Item*> cuts{items.begin()};
    while (cuts.back() != items.end()) {
      Item* const last = cuts.back() + std::min(Team::chunk, items.end() - cuts.back()) - 1;
      cuts.push_back(std::upper_bound(last, items.end(), *last | index_mask_));
    }
    sorter_.team().for_tasks(std::ssize(cuts) - 1, [&](std::int64_t task) {
      break_ties({cuts[task], cuts[task + 1] - cuts[task]});
    });
  }

  void break_ties(View<Item> items) const {
    const auto tied = [mask = index_mask_](Item left, Item right) { return (left ^ right) <= mask; };
    Item* end = items.begin();
    for (Item* run = nullptr; (run = std::adjacent_find(end, items.end(), tied)) != items.end();) {
      end = std::find_if_not(run, items.end(), [&](Item item) { return tied(*run, item); });
      const auto index_at = [run, mask = index_mask_](std::int64_t place) {
        return static_cast<std::int64_t>(run[place] & mask);
      };
      const Range range = range_of_ranks(end - run, index_at);
      if (range.least != range.greatest) {
        sort_ranks({run, end - run}, index_at, range);
      }
    }
  }

  const KeySorter& sorter_;
  Job<Word> job_;
  int index_bits_;
  Item index_mask_;
};

void check_offsets(const Team& team, View<const std::int64_t> offsets, std::int64_t keys) {
  std::int64_t first_bad = offsets.size();
  std::mutex mutex;
  team.for_chunks(offsets.size(), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) {
      if (is_bad_offset(offsets, index, keys)) {
        const std::scoped_lock lock(mutex);
        first_bad = std::min(first_bad, index);
        return;
      }
    }
  });
  if (first_bad < offsets.size()) {
    refuse_offset(team.cpu(), offsets, first_bad, keys);
  }
}

/// Calls `visit(first, count)` for each segment that has keys. A task takes those that begin in its chunk of
/// the keys, so that tasks are alike however long the segments are.
template <class Visit>
void for_segments(const Team& team, View<const std::int64_t> offsets, std::int64_t keys, const Visit& visit) {
  if (offsets.empty()) {
    visit(0, keys);
    return;
  }
  team.for_chunks(keys, [&](std::int64_t begin, std::int64_t end) {
    for (const auto* offset = std::lower_bound(offsets.begin(), offsets.end(), begin); *offset < end;
         ++offset) {
      if (offset[1] > offset[0]) {
        visit(offset[0], offset[1] - offset[0]);
      }
    }
  });
}

}  // namespace

template <class Word>
void run(CpuExecutor& cpu, const Job<Word>& job, const SortOptions& options) {
  const KeySorter sorter(cpu, job.size());
  check_offsets(sorter.team(), options.segments, job.size());
  if (job.size() == 0) {
    return;
  }
  if (job.keys_alone()) {
    for_segments(sorter.team(), options.segments, job.size(), [&](std::int64_t first, std::int64_t count) {
      sorter.sort(job.coding, job.keys.subview(first, count), job.sorted_keys.subview(first, count));
    });
    return;
  }
  Job<Word> apart = job;
  const InputCopies<Word> copies = set_inputs_apart(cpu, apart);
  Buffer<Item> room(cpu, job.indices.empty() ? job.size() : 0);
  const View<Item> items = job.indices.empty() ? room.view() : view_as<Item>(job.indices);
  for_segments(sorter.team(), options.segments, job.size(), [&](std::int64_t first, std::int64_t count) {
    StableSorter<Word>(sorter, apart.part(first, count)).sort(items.subview(first, count));
  });
}

template void run(CpuExecutor&, const Job<std::uint32_t>&, const SortOptions&);
template void run(CpuExecutor&, const Job<std::uint64_t>&, const SortOptions&);

}  // namespace headrace::sorting

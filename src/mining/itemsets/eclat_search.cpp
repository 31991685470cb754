// Depth first over bitmaps. An item that is in all baskets of a set changes no count below it, so it is put
// aside, and the sets with and without it are written out together (Borgelt's perfect extensions). For closed
// and maximal sets the items that earlier branches have tried are carried along, and one that is in all
// baskets ends the branch (as in LCM).
#include "mining/itemsets/eclat_search.hpp"

#include <deque>

#define HEADRACE_LANES_FILE "mining/itemsets/eclat_search.cpp"
#include "core/lanes/each_target.hpp"

HEADRACE_LANES_BEGIN(mining)
namespace {

/// Bitmaps are padded to four words.
HWY_INLINE std::int64_t intersect(const std::uint64_t* one, const std::uint64_t* other, std::uint64_t* both,
                                  std::int64_t words) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  const hn::FixedTag<std::uint64_t, 4> four;
  auto counts = hn::Zero(four);
  for (std::int64_t word = 0; word < words; word += 4) {
    const auto bits = hn::And(hn::LoadU(four, one + word), hn::LoadU(four, other + word));
    hn::StoreU(bits, four, both + word);
    counts = hn::Add(counts, hn::PopulationCount(bits));
  }
  return static_cast<std::int64_t>(hn::GetLane(hn::SumOfLanes(four, counts)));
#else
  std::int64_t count = 0;
  for (std::int64_t word = 0; word < words; ++word) {
    count += std::popcount(both[word] = one[word] & other[word]);
  }
  return count;
#endif
}

class Search {
 public:
  struct Extension {
    Item item;
    std::int64_t count;
    const std::uint64_t* bits;
  };

  Search(const Projection& projection, const ItemsetOptions& options, Outlet& outlet,
         const Cancellation& cancellation)
      : options_(&options),
        outlet_(&outlet),
        cancellation_(&cancellation),
        words_(projection.words),
        keeps_all_(options.kept == Kept::frequent),
        most_(options.max_length > 0 ? options.max_length : INT64_MAX),
        path_{projection.item},
        perfect_(projection.in_all) {}

  /// Adds one of the extensions to the path, and finds all sets that have only later ones beside it.
  void branch(std::span<const Extension> extensions, std::size_t chosen) {
    const Extension own = extensions[chosen];
    const std::size_t depth = path_.size();
    if (levels_.size() < depth) {
      levels_.emplace_back();
    }
    Level& level = levels_[depth - 1];
    level.extensions.clear();
    level.bits.resize(std::max<std::size_t>(level.bits.size(), extensions.size() * words_));
    path_.push_back(own.item);
    const std::size_t perfect_before = perfect_.size();
    std::size_t tried = 0;
    bool is_redundant = false;
    const bool extends = !keeps_all_ || std::ssize(path_) < most_;
    for (std::size_t place = keeps_all_ ? chosen + 1 : 0;
         place < extensions.size() && extends && !is_redundant; ++place) {
      std::uint64_t* const bits = level.bits.data() + level.extensions.size() * words_;
      const std::int64_t count =
          place == chosen ? 0 : intersect(own.bits, extensions[place].bits, bits, words_);
      if (count == own.count) {
        is_redundant = place < chosen;
        perfect_.push_back(extensions[place].item);
      } else if (count >= options_->min_count) {
        level.extensions.push_back({extensions[place].item, count, bits});
        tried += place < chosen ? 1 : 0;
      }
    }
    if (!is_redundant) {
      visit(own.count, level.extensions.empty());
      for (std::size_t next = tried; next < level.extensions.size() && may_grow(); ++next) {
        branch(level.extensions, next);
      }
    }
    perfect_.resize(perfect_before);
    path_.pop_back();
  }

  bool may_grow() const { return std::ssize(path_) + (keeps_all_ ? 0 : std::ssize(perfect_)) < most_; }

  void visit(std::int64_t count, bool is_maximal) {
    if (++visits_ % 1024 == 0) {
      cancellation_->throw_if_requested();
    }
    const std::int64_t longest = std::ssize(path_) + std::ssize(perfect_);
    if (keeps_all_ && outlet_->only_counts() && longest <= most_ && perfect_.size() < 32) {
      add_count(std::int64_t{1} << perfect_.size(), longest);
    } else if (keeps_all_) {
      write_with(0, count);
    } else if (longest <= most_ && (is_maximal || options_->kept == Kept::closed)) {
      path_.insert(path_.end(), perfect_.begin(), perfect_.end());
      write(count);
      path_.resize(path_.size() - perfect_.size());
    }
  }

  void flush() {
    outlet_->count(std::exchange(counted_, 0), longest_);
    outlet_->give(found_);
  }

 private:
  struct Level {
    std::vector<Extension> extensions;
    std::vector<std::uint64_t> bits;
  };

  void add_count(std::int64_t itemsets, std::int64_t length) {
    counted_ += itemsets;
    longest_ = std::max(longest_, length);
  }

  void write(std::int64_t count) {
    if (outlet_->only_counts()) {
      add_count(1, std::ssize(path_));
    } else {
      found_.add(path_);
      found_.counts.push_back(count);
    }
    if (++written_ % 16384 == 0) {
      cancellation_->throw_if_requested();
      flush();
    }
  }

  /// The path with each choice of the perfect extensions from one on.
  void write_with(std::size_t first, std::int64_t count) {
    write(count);
    for (std::size_t next = first; next < perfect_.size() && std::ssize(path_) < most_; ++next) {
      path_.push_back(perfect_[next]);
      write_with(next + 1, count);
      path_.pop_back();
    }
  }

  const ItemsetOptions* options_;
  Outlet* outlet_;
  const Cancellation* cancellation_;
  std::int64_t words_;
  bool keeps_all_;
  std::int64_t most_;
  std::vector<Item> path_;
  std::vector<Item> perfect_;
  std::deque<Level> levels_;
  Itemsets found_;
  std::int64_t counted_ = 0;
  std::int64_t longest_ = 0;
  std::int64_t visits_ = 0;
  std::int64_t written_ = 0;
};

void search_all(CpuExecutor& cpu, const Projection& projection, const ItemsetOptions& options,
                Outlet& outlet) {
  std::vector<Search::Extension> extensions;
  extensions.reserve(projection.items.size());
  for (std::size_t place = 0; place < projection.items.size(); ++place) {
    extensions.push_back({projection.items[place], projection.counts[place],
                          projection.bits.data() + place * projection.words});
  }
  // The last task is the item's own set. Of dense data one item may have half of all sets, so its branches
  // are shared.
  const auto branches = static_cast<std::int64_t>(extensions.size() - projection.others);
  cpu.parallel_for(branches + 1, 1, [&](std::int64_t begin, std::int64_t end) {
    Search search(projection, options, outlet, cpu.cancellation());
    for (std::int64_t task = begin; task < end; ++task) {
      if (task == branches) {
        search.visit(projection.support, extensions.empty());
      } else if (search.may_grow()) {
        search.branch(extensions, projection.others + task);
      }
    }
    search.flush();
  });
}

}  // namespace
HEADRACE_LANES_END

#if HEADRACE_LANES_ONCE
namespace headrace::mining {

HEADRACE_LANES_EXPORT(search_all);

void search(CpuExecutor& cpu, const Projection& projection, const ItemsetOptions& options, Outlet& outlet) {
  HEADRACE_LANES_DISPATCH(search_all)(cpu, projection, options, outlet);
}

}  // namespace headrace::mining
#endif

// Each frequent item is a task, which has the sets in which it is the rarest. It counts the other items over
// its own baskets, which suits sparse data, and searches bitmaps of only those baskets and of the items that
// are left.
#include <algorithm>
#include <atomic>
#include <numeric>

#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"
#include "mining/itemsets/eclat_search.hpp"

namespace headrace::mining {
namespace {

/// The baskets with ranks for their items, each in rising order and ended by one that no item has.
class Database {
 public:
  Database(CpuExecutor& cpu, const Baskets& baskets, std::int64_t min_count)
      : baskets_(&baskets),
        parts_(std::clamp<std::int64_t>(
            std::ssize(baskets.items) / std::max<std::int64_t>(std::ssize(baskets.names), 1 << 15), 1,
            cpu.threads())),
        counts_(parts_) {
    in_parts(cpu, [&](std::int64_t part, std::int64_t begin, std::int64_t end) { count(part, begin, end); });
    std::vector<std::int64_t> totals(baskets.names.size());
    for (const std::vector<std::int64_t>& part : counts_) {
      std::ranges::transform(totals, part, totals.begin(), std::plus());
    }
    ranks = rank_items(totals, min_count);
    std::int64_t place = 0;
    for (const Item item : ranks.items) {
      firsts_.push_back(place);
      for (std::vector<std::int64_t>& part : counts_) {
        place += std::exchange(part[item], place);
      }
    }
    rows_ = {cpu, std::ssize(baskets.items) + baskets.size()};
    occurrences_ = {cpu, place};
    in_parts(cpu, [&](std::int64_t part, std::int64_t begin, std::int64_t end) { fill(part, begin, end); });
  }

  /// Calls `take(number, rank)` for the ranks below a bound in each basket of an item.
  template <class Take>
  void each_of(Item rank, Item bound, const Take& take) const {
    const std::int64_t* const starts = occurrences_.data() + firsts_[rank];
    const std::int64_t count = ranks.counts[rank];
    for (std::int64_t number = 0; number < count; ++number) {
      __builtin_prefetch(rows_.data() + starts[std::min(number + 16, count - 1)]);
      for (const Item* other = rows_.data() + starts[number]; *other < bound; ++other) {
        take(number, *other);
      }
    }
  }

  Ranks ranks;

 private:
  template <class Work>
  void in_parts(CpuExecutor& cpu, const Work& work) const {
    cpu.parallel_for(parts_, 1, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t part = begin; part < end; ++part) {
        work(part, baskets_->size() * part / parts_, baskets_->size() * (part + 1) / parts_);
        cpu.cancellation().throw_if_requested();
      }
    });
  }

  void count(std::int64_t part, std::int64_t begin, std::int64_t end) {
    std::vector<std::int64_t>& counts = counts_[part];
    counts.resize(baskets_->names.size());
    std::vector<std::int64_t> last(counts.size(), -1);
    for (std::int64_t basket = begin; basket < end; ++basket) {
      for (const Item item : (*baskets_)[basket]) {
        if (static_cast<std::size_t>(item) >= counts.size()) {
          refuse_item(*baskets_);
        }
        counts[item] += std::exchange(last[item], basket) != basket ? 1 : 0;
      }
    }
  }

  void fill(std::int64_t part, std::int64_t begin, std::int64_t end) {
    std::vector<std::int64_t>& places = counts_[part];
    for (std::int64_t basket = begin; basket < end; ++basket) {
      const std::int64_t start = baskets_->starts[basket] + basket;
      Item* const first = rows_.data() + start;
      Item* last = first;
      for (const Item item : (*baskets_)[basket]) {
        *last = ranks.of_item[item];
        last += *last >= 0 ? 1 : 0;
      }
      std::sort(first, last);
      last = std::unique(first, last);
      *last = INT32_MAX;
      std::for_each(first, last,
                    [&](Item rank) { occurrences_.data()[places[ranks.items[rank]]++] = start; });
    }
  }

  const Baskets* baskets_;
  std::int64_t parts_;
  std::vector<std::vector<std::int64_t>> counts_;
  std::vector<std::int64_t> firsts_;
  Buffer<Item> rows_;
  Buffer<std::int64_t> occurrences_;
};

/// Nothing if no set of the item can be closed. `counts` is all 0, and is left so.
std::optional<Projection> project(const Database& database, Item rank, const ItemsetOptions& options,
                                  std::vector<std::int64_t>& counts, std::int64_t memory) {
  const Ranks& ranks = database.ranks;
  const Item bound = options.kept != Kept::frequent ? INT32_MAX : options.max_length == 1 ? 0 : rank;
  std::vector<Item> met;
  database.each_of(rank, bound, [&](std::int64_t /*number*/, Item other) {
    if (counts[other]++ == 0) {
      met.push_back(other);
    }
  });
  Projection projection{ranks.items[rank], ranks.counts[rank], round_up(ceil_div(ranks.counts[rank], 64), 4)};
  bool is_redundant = false;
  std::vector<Item> frequent;
  for (const Item other : met) {
    if (counts[other] == projection.support && other != rank) {
      is_redundant = is_redundant || other > rank;
      projection.in_all.push_back(ranks.items[other]);
    } else if (counts[other] >= options.min_count && other != rank) {
      frequent.push_back(other);
    }
  }
  std::ranges::sort(frequent, {}, [&](Item other) { return std::tuple(other < rank, counts[other], other); });
  for (const Item other : frequent) {
    projection.items.push_back(ranks.items[other]);
    projection.counts.push_back(counts[other]);
    projection.others += other > rank ? 1 : 0;
  }
  std::ranges::for_each(met, [&](Item other) { counts[other] = 0; });
  if (is_redundant) {
    return std::nullopt;
  }
  if (std::ssize(frequent) * projection.words > memory / 16) {
    throw MemoryError("the bitmaps of one item need " +
                      std::to_string(std::ssize(frequent) * projection.words * 16) +
                      " bytes; raise the support");
  }
  // The first bitmap takes the bits of the items that have none.
  projection.bits.resize((frequent.size() + 1) * projection.words);
  for (std::size_t place = 0; place < frequent.size(); ++place) {
    counts[frequent[place]] = static_cast<std::int64_t>(place + 1) * projection.words;
  }
  if (frequent.size() > 1) {
    database.each_of(
        rank, bound,
        [bits = projection.bits.data(), offsets = counts.data()](std::int64_t number, Item other) {
          bits[offsets[other] + (number >> 6)] |= std::uint64_t{1} << (number & 63);
        });
  }
  projection.bits.erase(projection.bits.begin(), projection.bits.begin() + projection.words);
  std::ranges::for_each(frequent, [&](Item other) { counts[other] = 0; });
  return projection;
}

}  // namespace

void mine_by_eclat(Context& context, const Baskets& baskets, const ItemsetOptions& options, Outlet& outlet) {
  CpuExecutor& cpu = context.cpu();
  const Database database(cpu, baskets, options.min_count);
  const std::int64_t count = std::ssize(database.ranks.items);
  const std::int64_t memory = cpu.available_memory();
  std::atomic<std::int64_t> done = 0;
  cpu.parallel_for(count, 1 + count / 4096, [&](std::int64_t begin, std::int64_t end) {
    std::vector<std::int64_t> counts(count);
    for (std::int64_t rank = begin; rank < end; ++rank) {
      context.checkpoint("mining", static_cast<double>(done++) / static_cast<double>(count));
      if (const std::optional<Projection> projection =
              project(database, static_cast<Item>(rank), options, counts, memory)) {
        search(cpu, *projection, options, outlet);
      }
    }
  });
}

}  // namespace headrace::mining

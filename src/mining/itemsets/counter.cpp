#include "mining/itemsets/counter.hpp"

#include <algorithm>

#include "headrace/core/integers.hpp"
#include "headrace/core/transfer.hpp"
#include "headrace/kernel/dispatch.hpp"

namespace headrace::mining {
namespace {

constexpr std::int64_t slab_baskets = 64 * CountJob::slab_words;

template <class T>
Buffer<T> copy_of(Context& context, Executor& executor, View<const T> values) {
  Buffer<T> copy(executor, values.size());
  upload_bytes(context, executor, bytes_of(copy.view()), bytes_of(values));
  return copy;
}

Buffer<std::uint32_t> zeros(Executor& executor, std::int64_t count) {
  Buffer<std::uint32_t> counts(executor, count);
  counts.fill_bytes(0);
  return counts;
}

}  // namespace

Counter::Counter(Context& context, Executor& executor, const Baskets& baskets)
    : context_(&context),
      executor_(&executor),
      baskets_(&baskets),
      item_counts_(zeros(executor, std::ssize(baskets.names) + 1)) {
  job_.names = static_cast<Item>(baskets.names.size());
}

void Counter::run(CountJob::Step step) {
  job_.step = step;
  kernel::dispatch(*executor_, [&](auto& device) { count(device, job_); });
}

template <class Work>
void Counter::each_part(std::int64_t more_bytes_for_basket, const Work& work) {
  const std::vector<std::int64_t>& starts = baskets_->starts;
  const std::int64_t all = baskets_->size();
  if (starts_.size() == all + 1 &&
      (bits_.size() > 0 || more_bytes_for_basket * all <= executor_->available_memory() / 2)) {
    return work();
  }
  for (std::int64_t first = 0; first < all;) {
    context_->checkpoint("counting", static_cast<double>(first) / static_cast<double>(all));
    starts_ = {};
    items_ = {};
    bits_ = {};
    const std::int64_t room = executor_->available_memory() / 2;
    std::int64_t end = all;
    while (end - first > slab_baskets &&
           (end - first) * (8 + more_bytes_for_basket) + 4 * (starts[end] - starts[first]) > room) {
      end = first + round_up((end - first) / 2, slab_baskets);
    }
    starts_ = copy_of(*context_, *executor_, view_of(starts).subview(first, end - first + 1));
    items_ = copy_of(*context_, *executor_,
                     view_of(baskets_->items).subview(starts[first], starts[end] - starts[first]));
    job_.starts = starts_.view();
    job_.items = items_.data();
    std::uint32_t* const counts = std::exchange(job_.counts, item_counts_.data());
    run(CountJob::Step::items);
    job_.counts = counts;
    work();
    first = end;
  }
}

std::vector<std::int64_t> Counter::count_items() {
  each_part(0, [] {});
  const std::vector<std::uint32_t> counts = item_counts_.download();
  if (counts.back() > 0) {
    refuse_item(*baskets_);
  }
  return {counts.begin(), counts.end() - 1};
}

void Counter::set_ranks(const std::vector<Item>& ranks, Item count) {
  ranks_ = {*executor_, view_of(ranks)};
  job_.ranks = ranks_.data();
  job_.ranked = count;
}

std::vector<std::uint32_t> Counter::count_pairs() {
  Buffer<std::uint32_t> counts = zeros(*executor_, std::int64_t{job_.ranked} * (job_.ranked - 1) / 2);
  job_.counts = counts.data();
  each_part(0, [&] { run(CountJob::Step::pairs); });
  return counts.download();
}

std::vector<std::uint32_t> Counter::count_runs(const std::vector<Run>& runs,
                                               const std::vector<Item>& prefixes, int prefix_length,
                                               const std::vector<Item>& lasts) {
  const Buffer<Run> own_runs(*executor_, view_of(runs));
  const Buffer<Item> own_prefixes(*executor_, view_of(prefixes));
  const Buffer<Item> own_lasts(*executor_, view_of(lasts));
  Buffer<std::uint32_t> counts = zeros(*executor_, own_lasts.size());
  job_.runs = own_runs.view();
  job_.prefixes = own_prefixes.data();
  job_.prefix_length = prefix_length;
  job_.lasts = own_lasts.data();
  job_.counts = counts.data();
  each_part(ceil_div(job_.ranked, 8), [&] {
    if (bits_.size() == 0) {
      bits_ = {*executor_, ceil_div(starts_.size() - 1, slab_baskets) * job_.ranked * CountJob::slab_words};
      bits_.fill_bytes(0);
      job_.bits = bits_.data();
      run(CountJob::Step::bitmaps);
    }
    run(CountJob::Step::runs);
  });
  return counts.download();
}

}  // namespace headrace::mining

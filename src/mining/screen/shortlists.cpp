#include "mining/screen/shortlists.hpp"

#include "headrace/kernel/dispatch.hpp"

namespace headrace::mining {

Shortlists::Shortlists(Executor& executor, int queries, std::int64_t size)
    : executor_(&executor),
      entries_(executor, queries * size),
      heads_(executor, queries),
      heaps_{entries_.data(), size, heads_.data(), queries} {
  kernel::dispatch(executor, [&](auto& device) { clear(device, heaps_); });
}

void Shortlists::offer(Finds& finds, View<const Candidate> found, std::int64_t first_column,
                       std::int64_t first_self) {
  kernel::dispatch(*executor_, [&](auto& device) {
    mining::offer(device, {heaps_, found, finds.values(), finds.links(), first_column, first_self});
  });
}

void Shortlists::append_to(Ranking& ranking) {
  kernel::dispatch(*executor_, [&](auto& device) { put_in_order(device, heaps_); });
  for (const Entry& entry : entries_.download()) {
    ranking.rows.push_back(entry.row);
    ranking.values.push_back(entry.loss);
  }
}

}  // namespace headrace::mining

// The best k of a few thousand entries. They are collected in a list of 2k, which is cut back to its best
// half whenever it fills. Soon nearly every entry fails one comparison, and in any order the time stays
// linear.
#include <algorithm>
#include <utility>
#include <vector>

#include "core/primitives/ordered.hpp"
#include "core/primitives/top_k/kernels.hpp"

namespace headrace::primitives {
namespace {

/// A value's word, and its position in the source.
using Standing = std::pair<std::uint64_t, std::int64_t>;

void cut_back(std::vector<Standing>& leaders, std::int64_t k) {
  std::nth_element(leaders.begin(), leaders.begin() + (k - 1), leaders.end());
  leaders.resize(k);
}

}  // namespace

template <Number T>
void pick_best(CpuExecutor& /*cpu*/, Source<T> source, Order order, Entries<T> best) {
  const std::int64_t k = best.size();
  std::vector<Standing> leaders;
  leaders.reserve(2 * k);
  std::uint64_t worst = UINT64_MAX;
  for (std::int64_t position = 0; position < source.values.size(); ++position) {
    const std::uint64_t word = ordered(source.values[position], order);
    if (word < worst || position < k) {
      leaders.emplace_back(word, position);
      if (std::ssize(leaders) == 2 * k) {
        cut_back(leaders, k);
        worst = leaders.back().first;
      }
    }
  }
  cut_back(leaders, k);
  std::sort(leaders.begin(), leaders.end());
  for (std::int64_t rank = 0; rank < k; ++rank) {
    best.values[rank] = source.values[leaders[rank].second];
    best.indices[rank] = source.index_of(leaders[rank].second);
  }
}

#define HEADRACE_INSTANTIATE(T) template void pick_best(CpuExecutor&, Source<T>, Order, Entries<T>);
HEADRACE_FOR_EACH_NUMBER(HEADRACE_INSTANTIATE)

}  // namespace headrace::primitives

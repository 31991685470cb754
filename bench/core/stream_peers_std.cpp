#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <execution>
#include <memory>
#include <mutex>
#include <numeric>

#include "core/stream_peers.hpp"

namespace headrace::bench {
namespace {

constexpr auto policy = std::execution::par_unseq;
constexpr auto greater = [](auto first, auto second) { return std::max(first, second); };

/// Runs `call` on as many threads as the executor has.
template <class Call>
auto on_threads(const CpuExecutor& cpu, Call call) {
  return [call, arena = std::make_shared<tbb::task_arena>(cpu.threads())] { return arena->execute(call); };
}

}  // namespace

template <class T>
std::function<double()> peer_reduce(CpuExecutor& cpu, View<const T> values, Operation operation) {
  using Total = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;
  return on_threads(cpu, [=]() -> double {
    return operation == Operation::sum
               ? std::reduce(policy, values.begin(), values.end(), Total{0})
               : std::reduce(policy, values.begin(), values.end(), values[0], greater);
  });
}

template <class T, class Result>
std::function<void()> peer_scan(CpuExecutor& cpu, View<const T> values, View<Result> results,
                                Operation operation) {
  return on_threads(cpu, [=] {
    if constexpr (!std::is_same_v<T, Result>) {
      std::exclusive_scan(policy, values.begin(), values.end(), results.begin(), Result{0});
    } else if (operation == Operation::sum) {
      std::inclusive_scan(policy, values.begin(), values.end(), results.begin());
    } else {
      std::inclusive_scan(policy, values.begin(), values.end(), results.begin(), greater);
    }
  });
}

template <class T>
std::function<std::int64_t()> peer_compact(CpuExecutor& cpu, View<const T> values,
                                           View<const std::uint8_t> flags, View<T> kept) {
  return on_threads(cpu, [=] {
    const auto flagged = [=](const T& value) { return flags[&value - values.data()] != 0; };
    return std::copy_if(policy, values.begin(), values.end(), kept.begin(), flagged) - kept.begin();
  });
}

std::vector<float> peer_top_k(CpuExecutor& cpu, View<const float> values, std::int64_t k) {
  std::vector<float> best;
  std::mutex mutex;
  cpu.parallel_for(values.size(), values.size() / cpu.threads(), [&](std::int64_t begin, std::int64_t end) {
    std::vector<float> own(std::min(k, end - begin));
    std::partial_sort_copy(values.begin() + begin, values.begin() + end, own.begin(), own.end(),
                           std::greater());
    const std::scoped_lock lock(mutex);
    best.insert(best.end(), own.begin(), own.end());
  });
  std::partial_sort(best.begin(), best.begin() + k, best.end(), std::greater());
  best.resize(k);
  return best;
}

#define HEADRACE_REDUCE(T) \
  template std::function<double()> peer_reduce(CpuExecutor&, View<const T>, Operation);
#define HEADRACE_SCAN(T, Result) \
  template std::function<void()> peer_scan(CpuExecutor&, View<const T>, View<Result>, Operation);
#define HEADRACE_COMPACT(T)                                                                                  \
  template std::function<std::int64_t()> peer_compact(CpuExecutor&, View<const T>, View<const std::uint8_t>, \
                                                      View<T>);
HEADRACE_STREAM_CASES(HEADRACE_REDUCE, HEADRACE_SCAN, HEADRACE_COMPACT)

}  // namespace headrace::bench

#include "core/stream_arrays.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "headrace/core/buffer.hpp"
#include "headrace/core/integers.hpp"
#include "headrace/kernel/portable.hpp"

namespace headrace::bench {
namespace {

using kernel::ThisExecutor;

constexpr std::int64_t chunk_size = 1024;

/// 24 of them, which a float holds exactly.
HEADRACE_HOST_DEVICE std::uint32_t random_bits(std::int64_t index) {
  std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93ULL;
  return static_cast<std::uint32_t>((bits ^ (bits >> 32)) * 0xd6e8feb86659fd93ULL >> 40);
}

HEADRACE_HOST_DEVICE double value_at(std::int64_t index, Spread spread) {
  const float uniform = random_bits(index) * 0x1p-24F;
  switch (spread) {
    case Spread::uniform:
      return uniform;
    case Spread::normal:
      return sqrtf(-2 * logf(1 - uniform)) * cosf(random_bits(~index) * 0x1p-23F * std::numbers::pi_v<float>);
    case Spread::ascending:
      return static_cast<double>(index);
    case Spread::descending:
      return static_cast<double>(-index);
    case Spread::all_equal:
      return 1;
    default:
      return random_bits(index) % 4;
  }
}

struct Combine {
  Operation operation = Operation::sum;

  HEADRACE_HOST_DEVICE double operator()(double total, double value) const {
    return operation == Operation::sum ? total + value : std::max(total, value);
  }
};

/// Folds `step(state, index)` over each chunk from its start, or from 0 if there are no starts.
template <class Step>
std::vector<double> fold_chunks(ThisExecutor& device, std::int64_t size, Step step,
                                std::vector<double> starts = {}) {
  starts.resize(ceil_div(size, chunk_size));
  Buffer<double> buffer(device, view_of(starts));
  const View<double> states = buffer.view();
  const auto fold = [=] HEADRACE_KERNEL(std::int64_t chunk) {
    double state = states[chunk];
    for (std::int64_t index = chunk * chunk_size; index < size && index < (chunk + 1) * chunk_size; ++index) {
      state = step(state, index);
    }
    states[chunk] = state;
  };
  kernel::for_each(device, states.size(), fold, 64);
  return buffer.download();
}

/// What comes before each chunk, and then the total.
template <class T>
std::vector<double> chunk_starts(ThisExecutor& device, View<const T> values, Combine combine) {
  std::vector<double> starts = fold_chunks(
      device, values.size(),
      [=] HEADRACE_KERNEL(double total, std::int64_t index) { return combine(total, values[index]); });
  starts.insert(starts.begin(), 0);
  std::partial_sum(starts.begin(), starts.end(), starts.begin(), combine);
  return starts;
}

/// A check turns its state into this at a wrong element, and it stays so.
constexpr double failed = -1;

bool none_failed(const std::vector<double>& states) {
  return std::ranges::count(states, failed) == 0;
}

std::int64_t sum_of(const std::vector<double>& counts) {
  return static_cast<std::int64_t>(std::reduce(counts.begin(), counts.end()));
}

}  // namespace

template <class Device, class T>
void fill_values(Device& device, View<T> values, Spread spread) {
  kernel::for_each(device, values.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    values[index] = static_cast<T>(value_at(index, spread) * (std::is_integral_v<T> ? 128 : 1));
  });
}

template <class Device>
void fill_flags(Device& device, View<std::uint8_t> flags, unsigned percent) {
  kernel::for_each(device, flags.size(), [=] HEADRACE_KERNEL(std::int64_t index) {
    flags[index] = random_bits(~index) % 100 < percent ? 1 : 0;
  });
}

template <class Device, class T>
double plain_reduce(Device& device, View<const T> values, Operation operation) {
  return chunk_starts(device, values, {operation}).back();
}

template <class Device, class T, class Result>
bool is_scan(Device& device, View<const T> values, View<const Result> results, Operation operation,
             bool exclusive) {
  const Combine combine{operation};
  const auto check = [=] HEADRACE_KERNEL(double total, std::int64_t index) {
    const double next = combine(total, values[index]);
    const auto expected = static_cast<Result>(static_cast<Wide<Result>>(exclusive ? total : next));
    return total != failed && results[index] == expected ? next : failed;
  };
  return none_failed(fold_chunks(device, values.size(), check, chunk_starts(device, values, combine)));
}

template <class Device, class T>
bool is_compaction(Device& device, View<const T> values, View<const std::uint8_t> flags, View<const T> kept) {
  const auto check = [=] HEADRACE_KERNEL(double count, std::int64_t index) {
    if (count == failed || flags[index] == 0) {
      return count;
    }
    return kept[static_cast<std::int64_t>(count)] == values[index] ? count + 1 : failed;
  };
  const std::vector<double> starts = chunk_starts(device, flags, {});
  return starts.back() == static_cast<double>(kept.size()) &&
         none_failed(fold_chunks(device, flags.size(), check, starts));
}

template <class Device>
std::int64_t count_touched(Device& device, View<const std::uint8_t> flags, int group_size) {
  return sum_of(
      fold_chunks(device, flags.size() / group_size, [=] HEADRACE_KERNEL(double count, std::int64_t group) {
        int any = 0;
        for (const std::uint8_t flag : flags.subview(group * group_size, group_size)) {
          any |= flag;
        }
        return count + any;
      }));
}

// The answer is right if it is in order, and exactly k - 1 values come before its last.
template <class Device>
bool is_top(Device& device, View<const float> values, View<const float> best,
            View<const std::int64_t> indices) {
  const auto earlier = [=] HEADRACE_KERNEL(std::int64_t first, std::int64_t second) {
    return values[first] > values[second] || (values[first] == values[second] && first < second);
  };
  const auto check = [=] HEADRACE_KERNEL(double state, std::int64_t rank) {
    const bool in_order = rank == 0 || earlier(indices[rank - 1], indices[rank]);
    return in_order && best[rank] == values[indices[rank]] ? state : failed;
  };
  const auto count_earlier = [=] HEADRACE_KERNEL(double count, std::int64_t index) {
    return earlier(index, indices[indices.size() - 1]) ? count + 1 : count;
  };
  return none_failed(fold_chunks(device, best.size(), check)) &&
         sum_of(fold_chunks(device, values.size(), count_earlier)) == best.size() - 1;
}

#define HEADRACE_FILL(T) template void fill_values(ThisExecutor&, View<T>, Spread);
#define HEADRACE_REDUCE(T) template double plain_reduce(ThisExecutor&, View<const T>, Operation);
#define HEADRACE_SCAN(T, Result) \
  template bool is_scan(ThisExecutor&, View<const T>, View<const Result>, Operation, bool);
#define HEADRACE_COMPACT(T) \
  template bool is_compaction(ThisExecutor&, View<const T>, View<const std::uint8_t>, View<const T>);
HEADRACE_FILL(float)
HEADRACE_FILL(double)
HEADRACE_FILL(std::int32_t)
HEADRACE_FILL(std::uint8_t)
HEADRACE_STREAM_CASES(HEADRACE_REDUCE, HEADRACE_SCAN, HEADRACE_COMPACT)
template void fill_flags(ThisExecutor&, View<std::uint8_t>, unsigned);
template std::int64_t count_touched(ThisExecutor&, View<const std::uint8_t>, int);
template bool is_top(ThisExecutor&, View<const float>, View<const float>, View<const std::int64_t>);

}  // namespace headrace::bench

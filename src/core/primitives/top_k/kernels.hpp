// The steps of top_k on each device. "Best" means first in a stable sort by the given order.
#pragma once

#include <cstdint>

#include "headrace/core/buffer.hpp"
#include "headrace/core/executor.hpp"
#include "headrace/core/numbers.hpp"

namespace headrace::primitives {

/// Values, and where each stood in the input. Equal values are always listed by rising index.
template <class T>
struct Entries {
  View<T> values;
  View<std::int64_t> indices;

  HEADRACE_HOST_DEVICE std::int64_t size() const { return values.size(); }
  Entries first(std::int64_t count) const { return {values.subview(0, count), indices.subview(0, count)}; }
};

/// Entries that are only read. The input itself has no indices.
template <class T>
struct Source {
  View<const T> values;
  View<const std::int64_t> indices{};

  HEADRACE_HOST_DEVICE std::int64_t index_of(std::int64_t position) const {
    return indices.empty() ? position : indices[position];
  }
};

template <class T>
class EntryBuffer {
 public:
  EntryBuffer(Executor& executor, std::int64_t size) : values_(executor, size), indices_(executor, size) {}

  Entries<T> entries() { return {values_.view(), indices_.view()}; }
  Source<T> source(std::int64_t count) {
    return {entries().first(count).values, entries().first(count).indices};
  }
  Source<T> source() { return source(values_.size()); }

 private:
  Buffer<T> values_;
  Buffer<std::int64_t> indices_;
};

/// One value from each of `sample.size()` equal stretches, at a place that follows from the seed.
template <Number T>
void draw_sample(CpuExecutor& executor, View<const T> values, std::uint64_t seed, Entries<T> sample);
template <Number T>
void draw_sample(GpuExecutor& executor, View<const T> values, std::uint64_t seed, Entries<T> sample);

/// Copies the entries that `sorted` names by their positions.
template <Number T>
void gather(CpuExecutor& executor, Source<T> source, View<const std::int64_t> sorted, Entries<T> best);
template <Number T>
void gather(GpuExecutor& executor, Source<T> source, View<const std::int64_t> sorted, Entries<T> best);

inline constexpr std::int64_t most_picked = 1024;

/// The best entries in order, for a `best` of 1 to `most_picked`.
template <Number T>
void pick_best(CpuExecutor& cpu, Source<T> source, Order order, Entries<T> best);
template <Number T>
void pick_best(GpuExecutor& gpu, Source<T> source, Order order, Entries<T> best);

/// Ties with the bar are decided for this many neighbours at once, so up to so many more of them may pass.
inline constexpr std::int64_t tie_stretch = 1024;

/// Lists the values that are at least as good as the last of `bar`, by rising index, and returns their
/// number. If that is more than `passed` holds, it holds nothing of use.
template <Number T>
std::int64_t keep_passing(CpuExecutor& cpu, View<const T> values, Order order, Entries<T> bar,
                          Entries<T> passed);
template <Number T>
std::int64_t keep_passing(GpuExecutor& gpu, View<const T> values, Order order, Entries<T> bar,
                          Entries<T> passed);

}  // namespace headrace::primitives

// top_k's pass over the values. A thread takes a chunk, and lists the places of the values that pass. It
// tests 64 at a time in a loop that the compiler vectorises for each of Highway's targets, and mostly none
// does. When all lists are made, they tell where each chunk's entries go.
#include <algorithm>
#include <tuple>
#include <vector>

#include "core/primitives/top_k/bar.hpp"
#include "headrace/core/integers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/primitives/top_k/cpu_pass.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headrace::primitives::HWY_NAMESPACE {
namespace {

/// Lists the places of the values in [begin, end) that pass, and returns the end of the list.
template <Number T>
std::uint16_t* list_passing(const T* values, int begin, int end, Bar<T> bar, std::uint16_t* list) {
  constexpr int group_size = 64;
  for (; end - begin >= group_size; begin += group_size) {
    Word<T> passes[group_size];
    Word<T> any = 0;
    for (int item = 0; item < group_size; ++item) {
      passes[item] = bar.passes(values[begin + item]) ? 1 : 0;
      any |= passes[item];
    }
    if (any != 0) {
      for (int item = 0; item < group_size; ++item) {
        *list = static_cast<std::uint16_t>(begin + item);
        list += passes[item];
      }
    }
  }
  for (; begin < end; ++begin) {
    if (bar.passes(values[begin])) {
      *list++ = static_cast<std::uint16_t>(begin);
    }
  }
  return list;
}

auto listers() {
#define HEADRACE_LISTER(T) &list_passing<T>,
  return std::tuple{HEADRACE_FOR_EACH_NUMBER(HEADRACE_LISTER)};
}

}  // namespace
}  // namespace headrace::primitives::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::primitives {

HWY_EXPORT(listers);

namespace {

/// The most whose places fit in 16 bits.
constexpr std::int64_t chunk_size = 1 << 16;

template <Number T>
std::vector<std::uint16_t> list_chunk(View<const T> values, std::int64_t first, Order order,
                                      Entries<T> bar_entries) {
  using Lister = std::uint16_t* (*)(const T*, int, int, Bar<T>, std::uint16_t*);
  const auto list_passing = std::get<Lister>(HWY_DYNAMIC_DISPATCH(listers)());
  const auto size = static_cast<int>(std::min(chunk_size, values.size() - first));
  std::vector<std::uint16_t> places;
  for (int begin = 0; begin < size; begin += tie_stretch) {
    if (const Bar<T> bar(bar_entries, order, first + begin); !bar.shut()) {
      std::uint16_t list[tie_stretch];
      const int end = std::min<int>(size, begin + tie_stretch);
      places.insert(places.end(), list, list_passing(&values[first], begin, end, bar, list));
    }
  }
  return places;
}

}  // namespace

template <Number T>
std::int64_t keep_passing(CpuExecutor& cpu, View<const T> values, Order order, Entries<T> bar,
                          Entries<T> passed) {
  const std::int64_t chunks = ceil_div(values.size(), chunk_size);
  std::vector<std::vector<std::uint16_t>> places(chunks);
  cpu.parallel_for(chunks, 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t chunk = begin; chunk < end; ++chunk) {
      cpu.cancellation().throw_if_requested();
      places[chunk] = list_chunk(values, chunk * chunk_size, order, bar);
    }
  });

  std::vector<std::int64_t> offsets(chunks + 1);
  for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
    offsets[chunk + 1] = offsets[chunk] + std::ssize(places[chunk]);
  }
  if (offsets.back() > passed.size()) {
    return offsets.back();
  }
  cpu.parallel_for(chunks, 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t chunk = begin; chunk < end; ++chunk) {
      cpu.cancellation().throw_if_requested();
      std::int64_t target = offsets[chunk];
      for (const std::uint16_t place : places[chunk]) {
        passed.values[target] = values[chunk * chunk_size + place];
        passed.indices[target++] = chunk * chunk_size + place;
      }
    }
  });
  return offsets.back();
}

#define HEADRACE_INSTANTIATE(T) \
  template std::int64_t keep_passing(CpuExecutor&, View<const T>, Order, Entries<T>, Entries<T>);
HEADRACE_FOR_EACH_NUMBER(HEADRACE_INSTANTIATE)

}  // namespace headrace::primitives
#endif

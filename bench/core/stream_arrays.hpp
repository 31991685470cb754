// Inputs for the benchmarks of reduce, scan, compact and top_k, and checks of their answers. All are made
// where the arrays are, by plain loops over chunks that share no code with the primitives.
#pragma once

#include <cstdint>

#include "headrace/core/executor.hpp"
#include "headrace/core/numbers.hpp"

namespace headrace::bench {

/// Expands each macro for the types on which its primitive is timed.
#define HEADRACE_STREAM_CASES(reduce, scan, compact)                                                         \
  reduce(float) reduce(double) reduce(std::int32_t) scan(float, float) scan(double, double)                  \
      scan(std::int32_t, std::int32_t) scan(std::int32_t, std::int64_t) compact(std::uint8_t) compact(float) \
          compact(double)

/// Uniform floating-point values are multiples of 2^-24 below 1, so that their sums in double precision are
/// exact in any order. Uniform integers are below 128.
enum class Spread : std::uint8_t { uniform, normal, ascending, descending, all_equal, four_values };

template <class Device, class T>
void fill_values(Device& device, View<T> values, Spread spread);

template <class Device>
void fill_flags(Device& device, View<std::uint8_t> flags, unsigned percent);

/// The sum or the maximum of uniform values.
template <class Device, class T>
double plain_reduce(Device& device, View<const T> values, Operation operation);

template <class Device, class T, class Result>
bool is_scan(Device& device, View<const T> values, View<const Result> results, Operation operation,
             bool exclusive);

template <class Device, class T>
bool is_compaction(Device& device, View<const T> values, View<const std::uint8_t> flags, View<const T> kept);

/// How many groups of `group_size` flags have one that is set.
template <class Device>
std::int64_t count_touched(Device& device, View<const std::uint8_t> flags, int group_size);

template <class Device>
bool is_top(Device& device, View<const float> values, View<const float> best,
            View<const std::int64_t> indices);

}  // namespace headrace::bench

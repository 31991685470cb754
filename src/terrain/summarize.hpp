// Counts, sums and extremes of what a kernel computes, for files of portable kernels.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "headrace/core/reduce.hpp"
#include "terrain/loops.hpp"
#include "terrain/summary.hpp"

namespace headrace::terrain {

/// A summary is taken in tiles, whose lanes take their values in turn.
inline constexpr std::int64_t summary_lanes = 32;
inline constexpr std::int64_t summary_tile = 64 * summary_lanes;

/// What each lane of each tile has found.
struct LaneFigures {
  View<double> counts;
  View<double> sums;
  View<double> lows;
  View<double> highs;

  HEADRACE_HOST_DEVICE static void take_in(double value, double& count, double& sum, double& low,
                                           double& high) {
    count += std::isnan(value) ? 0 : 1;
    sum += std::isnan(value) ? 0 : value;
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
};

template <class ValueOf>
void summarize_lanes(CpuExecutor& cpu, std::int64_t count, const ValueOf& given, const LaneFigures& all) {
  const auto take_tile = [&](std::int64_t tile) {
    cpu.cancellation().throw_if_requested();
    const ValueOf value_of = given;
    std::array<std::array<double, summary_lanes>, 5> own{};
    auto& [counts, sums, lows, highs, values] = own;
    lows.fill(infinity<double>);
    highs.fill(-infinity<double>);
    const std::int64_t end = std::min(count, (tile + 1) * summary_tile);
    for (std::int64_t first = tile * summary_tile; first < end; first += summary_lanes) {
      const std::int64_t lanes = std::min(summary_lanes, end - first);
      for (std::int64_t lane = 0; lane < lanes; ++lane) {
        values[lane] = value_of(first + lane);
      }
      for (std::int64_t lane = 0; lane < lanes; ++lane) {
        LaneFigures::take_in(values[lane], counts[lane], sums[lane], lows[lane], highs[lane]);
      }
    }
    std::ranges::copy(counts, &all.counts[tile * summary_lanes]);
    std::ranges::copy(sums, &all.sums[tile * summary_lanes]);
    std::ranges::copy(lows, &all.lows[tile * summary_lanes]);
    std::ranges::copy(highs, &all.highs[tile * summary_lanes]);
  };
  kernel::for_each(cpu, ceil_div(count, summary_tile), take_tile, 2);
}

#ifdef HEADRACE_COMPILING_FOR_GPU
template <class ValueOf>
void summarize_lanes(GpuExecutor& gpu, std::int64_t count, ValueOf value_of, LaneFigures all) {
  for_indices(gpu, all.sums.size(), [=] HEADRACE_KERNEL(std::int64_t part) {
    double own[] = {0, 0, infinity<double>, -infinity<double>};
    const std::int64_t first = part / summary_lanes * summary_tile + part % summary_lanes;
    const std::int64_t end = first + summary_tile < count ? first + summary_tile : count;
    for (std::int64_t index = first; index < end; index += summary_lanes) {
      LaneFigures::take_in(value_of(index), own[0], own[1], own[2], own[3]);
    }
    all.counts[part] = own[0];
    all.sums[part] = own[1];
    all.lows[part] = own[2];
    all.highs[part] = own[3];
  });
}
#endif

/// Of `value_of(index)`, which is called once for each index. The order of the sum depends on the count
/// alone.
template <class ValueOf>
Summary summarize(kernel::ThisExecutor& device, std::int64_t count, ValueOf value_of) {
  const std::int64_t parts = ceil_div(count, summary_tile) * summary_lanes;
  Buffer<double> figures(device, 4 * parts);
  const auto quarter = [&](int index) { return figures.view().subview(index * parts, parts); };
  const LaneFigures all{quarter(0), quarter(1), quarter(2), quarter(3)};
  summarize_lanes(device, count, value_of, all);
  const auto total = static_cast<std::int64_t>(reduce(device, all.counts));
  if (total == 0) {
    return {0, 0, no_number<double>, no_number<double>};
  }
  return {total, reduce(device, all.sums), reduce(device, all.lows, Operation::min),
          reduce(device, all.highs, Operation::max)};
}

/// The first index at which `holds(index)`, or -1.
template <class Holds>
std::int64_t find_first(kernel::ThisExecutor& device, std::int64_t count, Holds holds) {
  const Summary found = summarize(device, count, [=] HEADRACE_KERNEL(std::int64_t index) {
    return holds(index) ? static_cast<double>(index) : no_number<double>;
  });
  return found.count > 0 ? static_cast<std::int64_t>(found.least) : -1;
}

}  // namespace headrace::terrain

// Each query's best rows so far, by their loss and then by their number. The order of arrival does not
// matter.
#pragma once

#include <cmath>

#include "mining/screen/coarse.hpp"

namespace headrace::mining {

struct alignas(16) Entry {
  double loss;
  std::int64_t row;

  HEADRACE_HOST_DEVICE bool beats(const Entry& other) const {
    return loss < other.loss || (loss == other.loss && row < other.row);
  }
};

struct Heaps {
  Entry*
      entries;  ///< `size` for each query, with the worst on top. Those that are not filled yet lose to any.
  std::int64_t size;
  std::int32_t* heads;  ///< Of each query's chain of new candidates.
  int count;

  HEADRACE_HOST_DEVICE const Entry& worst(std::int64_t query) const { return entries[query * size]; }
};

void clear(CpuExecutor& executor, const Heaps& heaps);
void clear(GpuExecutor& executor, const Heaps& heaps);

struct Offer {
  Heaps heaps;
  View<const Candidate> pairs;
  const double* losses;
  std::int32_t* links;
  std::int64_t first_column;  ///< It is added to each.
  std::int64_t first_self;    ///< The row that query 0 must not be given, and so on. Far below 0 for none.
};
void offer(CpuExecutor& executor, const Offer& job);
void offer(GpuExecutor& executor, const Offer& job);

/// For candidates that could still enter.
void set_thresholds(CpuExecutor& executor, const Heaps& heaps, const Coarse& queries, float* thresholds);
void set_thresholds(GpuExecutor& executor, const Heaps& heaps, const Coarse& queries, float* thresholds);

/// From the best on. They are no heaps afterwards.
void put_in_order(CpuExecutor& executor, const Heaps& heaps);
void put_in_order(GpuExecutor& executor, const Heaps& heaps);

inline constexpr std::int64_t no_self = -(std::int64_t{1} << 40);

}  // namespace headrace::mining

#pragma once

#include "headrace/linalg/pagerank.hpp"

namespace headrace::linalg {

/// A checked graph on the device.
template <Real T>
struct PowerJob {
  Context* context;
  SparseView<T> graph;  ///< Without values if all are 1.
  bool has_negative_weights;
  View<const double> shares;  ///< The personalisation, which sums to 1.
  PagerankOptions options;    ///< With a tolerance.
  View<T> ranks;
};

template <Real T>
PagerankReport iterate_power(CpuExecutor& device, const PowerJob<T>& job);
template <Real T>
PagerankReport iterate_power(GpuExecutor& device, const PowerJob<T>& job);

}  // namespace headrace::linalg

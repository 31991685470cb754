#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "headrace/flow/run.hpp"
#include "support/backends.hpp"
#include "support/ranks.hpp"

namespace headrace::test {

/// NaN equals NaN.
template <class T>
double distance(const std::vector<T>& one, const std::vector<T>& other) {
  double most = one.size() == other.size() && !one.empty() ? 0 : HUGE_VAL;
  for (std::size_t place = 0; place < std::min(one.size(), other.size()); ++place) {
    const double difference =
        std::isnan(one[place]) && std::isnan(other[place]) ? 0 : std::abs(one[place] - other[place]);
    most = std::isnan(difference) ? HUGE_VAL : std::max(most, difference);
  }
  return most;
}

/// The threaded CPU and a real GPU, for runs that are too long for every backend.
inline std::vector<Backend> fast_backends() {
  std::vector<Backend> all = backends();
  std::erase_if(
      all, [](const Backend& backend) { return backend.name != "cpu_threads" && backend.name != "gpu"; });
  for (Backend& backend : all) {
    backend.threads = 1;
  }
  return all;
}

inline ThreadRanks ranks_of(int count, const ContextOptions& options) {
  return {std::vector<ContextOptions>(count, options), [](Context& context) { flow::assist(context); }};
}

template <class Failure = InputError, class Job>
std::string complaint_of(const Job& job) {
  try {
    job();
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "no complaint";
}

}  // namespace headrace::test

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/trial.hpp"

namespace headrace::bench {

struct Benchmark {
  std::string name;  ///< From the general to the particular, such as `core/gpu/launch`.
  std::string summary;
  std::function<void(Trial&)> run;
};

/// The benchmarks of every module in this build. The build writes this function: for each module it calls
/// `std::vector<Benchmark> headrace::bench::<module>_benchmarks()`.
std::vector<Benchmark> all_benchmarks();

}  // namespace headrace::bench

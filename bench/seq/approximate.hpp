#pragma once

#include "harness/benchmark.hpp"

namespace headrace::bench {

/// Matching with errors: the engine on resident text, and `seq find` as a whole process.
std::vector<Benchmark> approximate_benchmarks();

}  // namespace headrace::bench

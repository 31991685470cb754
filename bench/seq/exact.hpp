#pragma once

#include "harness/benchmark.hpp"

namespace headrace::bench {

/// Many exact patterns: the engine on resident text, and `seq grep` and `seq find` as whole processes.
std::vector<Benchmark> exact_benchmarks();

}  // namespace headrace::bench

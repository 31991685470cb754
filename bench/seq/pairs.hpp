#pragma once

#include <vector>

#include "harness/benchmark.hpp"

namespace headrace::bench {

std::vector<Benchmark> pairs_benchmarks();

}  // namespace headrace::bench

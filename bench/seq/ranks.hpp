#pragma once

#include "harness/benchmark.hpp"

namespace headrace::bench {

std::vector<Benchmark> ranks_benchmarks();

}  // namespace headrace::bench

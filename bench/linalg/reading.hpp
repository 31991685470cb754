#pragma once

#include <vector>

#include "harness/benchmark.hpp"

namespace headrace::bench {

std::vector<Benchmark> reading_benchmarks();

}  // namespace headrace::bench

#pragma once

#include "harness/benchmark.hpp"

namespace headrace::bench {

std::vector<Benchmark> align_benchmarks();

}  // namespace headrace::bench

#pragma once

#include "harness/benchmark.hpp"

namespace headrace::bench {

std::vector<Benchmark> core_benchmarks();

}  // namespace headrace::bench

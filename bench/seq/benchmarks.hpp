#pragma once

#include "harness/benchmark.hpp"

namespace headrace::bench {

std::vector<Benchmark> seq_benchmarks();

}  // namespace headrace::bench

#pragma once

#include "harness/benchmark.hpp"

namespace headrace::bench {

std::vector<Benchmark> search_benchmarks();

}  // namespace headrace::bench

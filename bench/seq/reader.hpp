#pragma once

#include <vector>

#include "harness/benchmark.hpp"

namespace headrace::bench {

std::vector<Benchmark> reader_benchmarks();

}  // namespace headrace::bench

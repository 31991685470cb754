#pragma once

#include "harness/benchmark.hpp"

namespace headrace::bench {

/// Those of reduce, scan, compact and top_k.
std::vector<Benchmark> stream_benchmarks();

}  // namespace headrace::bench

#pragma once

#include "harness/benchmark.hpp"

namespace headrace::bench {

std::vector<Benchmark> terrain_benchmarks();

std::vector<Benchmark> grid_benchmarks();
std::vector<Benchmark> drainage_benchmarks();

}  // namespace headrace::bench

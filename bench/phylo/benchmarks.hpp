#pragma once

#include "harness/benchmark.hpp"

namespace headrace::bench {

std::vector<Benchmark> phylo_benchmarks();

std::vector<Benchmark> sampling_speed_benchmarks();
std::vector<Benchmark> precision_benchmarks();
std::vector<Benchmark> posterior_benchmarks();

}  // namespace headrace::bench

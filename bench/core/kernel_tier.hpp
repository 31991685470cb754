// Benchmarks of what headrace/kernel gives to those who write kernels.
#pragma once

#include <vector>

#include "harness/benchmark.hpp"

namespace headrace::bench {

std::vector<Benchmark> kernel_tier_benchmarks();

// In builds with CUDA.
void gpu_quicksort_distributions(Trial& trial);
void gpu_quicksort_sizes(Trial& trial);
void gpu_containers(Trial& trial);

}  // namespace headrace::bench

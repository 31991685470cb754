#pragma once

#include <vector>

#include "harness/benchmark.hpp"

namespace headrace::bench {

std::vector<Benchmark> accuracy_of_flows();

}  // namespace headrace::bench

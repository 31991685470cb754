#include "terrain/benchmarks.hpp"

namespace headrace::bench {

std::vector<Benchmark> terrain_benchmarks() {
  std::vector<Benchmark> all = grid_benchmarks();
  const std::vector<Benchmark> drainage = drainage_benchmarks();
  all.insert(all.end(), drainage.begin(), drainage.end());
  return all;
}

}  // namespace headrace::bench

#include "phylo/benchmarks.hpp"

namespace headrace::bench {

std::vector<Benchmark> phylo_benchmarks() {
  std::vector<Benchmark> all = sampling_speed_benchmarks();
  for (const std::vector<Benchmark>& more : {precision_benchmarks(), posterior_benchmarks()}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

}  // namespace headrace::bench

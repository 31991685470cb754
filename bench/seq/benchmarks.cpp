#include "seq/benchmarks.hpp"

#include "seq/align.hpp"
#include "seq/approximate.hpp"
#include "seq/exact.hpp"
#include "seq/pairs.hpp"
#include "seq/ranks.hpp"
#include "seq/reader.hpp"
#include "seq/search.hpp"

namespace headrace::bench {

std::vector<Benchmark> seq_benchmarks() {
  std::vector<Benchmark> all;
  const auto add = [&all](const std::vector<Benchmark>& some) {
    all.insert(all.end(), some.begin(), some.end());
  };
  add(align_benchmarks());
  add(exact_benchmarks());
  add(reader_benchmarks());
  add(pairs_benchmarks());
  add(search_benchmarks());
  add(approximate_benchmarks());
  add(ranks_benchmarks());
  return all;
}

}  // namespace headrace::bench

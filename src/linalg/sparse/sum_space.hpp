#pragma once

#include "headrace/core/buffer.hpp"

namespace headrace::linalg {

/// Where the blocks of a GPU leave their parts of a sum.
struct SumSpace {
  static constexpr int most_sums = 8;
  static constexpr int most_blocks = 1024;

  explicit SumSpace(Executor& executor)
      : parts(executor, executor.on_gpu() ? most_sums * most_blocks : 0),
        totals(executor, most_sums),
        arrivals(executor, 1) {
    arrivals.fill_bytes(0);
  }

  Buffer<double> parts;
  Buffer<double> totals;
  Buffer<unsigned> arrivals;
};

}  // namespace headrace::linalg

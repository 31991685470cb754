#pragma once

#include <cstdint>

namespace headrace::terrain {

/// Of the values that are not NaN. Without any, the least and the greatest are NaN.
struct Summary {
  std::int64_t count;
  double sum;
  double least;
  double greatest;
};

}  // namespace headrace::terrain

// The vector instructions in use, and loops that keep them as busy as they can be.
#pragma once

#include <cstdint>

namespace headrace {

struct VectorTarget {
  const char* name = "";
  int bits = 0;
};

VectorTarget vector_target();

// Each runs `rounds` rounds on registers alone, and returns the number of operations that it did.
double run_fp32_multiply_adds(std::int64_t rounds);
double run_fp64_multiply_adds(std::int64_t rounds);
double run_int16_adds_and_maxima(std::int64_t rounds);

}  // namespace headrace

// CUB's radix sort. Each type of key takes twelve seconds to compile for one architecture, so it is there for
// the three of 32 bits, where a pass to encode them would weigh most, and for unsigned 64-bit words.
#pragma once

#include "core/primitives/sort/job.hpp"

namespace headrace::sorting {

/// The bits that a radix sort looks at. They are counted in a key's word, not in the key itself.
struct Bits {
  int begin = 0;
  int end = 0;

  int passes() const { return (end - begin + 7) / 8; }
};

/// Sorts the job's keys and values, whatever its coding, in CUB's ascending order of `Key`. It is stable, -0
/// equals +0, and a NaN lies beyond the infinity of its sign.
template <class Key>
void cub_sort(GpuExecutor& gpu, const Job<primitives::Word<Key>>& job, Bits bits);

}  // namespace headrace::sorting

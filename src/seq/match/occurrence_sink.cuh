// A kernel's side of GpuOccurrences.
#pragma once

#include <cuda_runtime.h>

#include "seq/match/gpu_occurrences.hpp"

namespace headrace::seq::match {

/// False once the scan is given up, and the thread may then stop. The compiler joins a warp's atomics into
/// one.
__device__ __forceinline__ bool offer(const OccurrenceSink& sink, const Occurrence& occurrence) {
  const unsigned long long slot = atomicAdd(sink.count, 1ULL);
  if (slot < sink.capacity) {
    sink.slots[slot] = occurrence;
  }
  return slot < sink.most;
}

/// Lets a flood end early. The threads of a warp may get different answers.
__device__ __forceinline__ bool given_up(const OccurrenceSink& sink) {
  return __ldcv(sink.count) > sink.most;
}

}  // namespace headrace::seq::match

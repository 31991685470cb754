#pragma once

#include <limits>

#include "headrace/kernel/atomic.hpp"

namespace headrace::flow {

/// A running maximum of numbers that are not negative, shared by all threads. NaN counts as infinity.
template <class T>
HEADRACE_HOST_DEVICE void raise_to(T* most, T value) {
#ifdef __CUDA_ARCH__
  const T known = *most;  // From the multiprocessor's cache. If it is stale, it is only too low.
#else
  const T known = kernel::atomic_load(*most);
#endif
  if (!(value <= known)) {
    kernel::atomic_max(
        *most, value < std::numeric_limits<T>::infinity() ? value : std::numeric_limits<T>::infinity());
  }
}

}  // namespace headrace::flow

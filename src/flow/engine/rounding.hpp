#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#if defined(__SSE2__) && !defined(__CUDA_ARCH__)
#define HEADRACE_FLOW_HAS_MXCSR
#endif

#include "headrace/kernel/atomic.hpp"

namespace headrace::flow {

/// While it lasts, this thread takes subnormal numbers for zeros. They run ahead of every wave, and some
/// processors take a hundred times as long over them.
class WithoutSubnormals {
 public:
#ifdef HEADRACE_FLOW_HAS_MXCSR
  WithoutSubnormals() : before_(__builtin_ia32_stmxcsr()) { __builtin_ia32_ldmxcsr(before_ | 0x8040); }
  ~WithoutSubnormals() { __builtin_ia32_ldmxcsr(before_); }
#else
  WithoutSubnormals() = default;
#endif
  WithoutSubnormals(const WithoutSubnormals&) = delete;
  WithoutSubnormals& operator=(const WithoutSubnormals&) = delete;

 private:
  [[maybe_unused]] unsigned before_ = 0;
};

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

// Atomic operations for portable kernels. Like all of headrace/kernel, this is not a stable interface.
//
// Each but a store returns the value that it found. None orders the memory around it: what else a call writes
// is sure to be seen only by the next kernel.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "headrace/core/numbers.hpp"
#include "headrace/core/view.hpp"

namespace headrace::kernel {

/// The type of the same size that CUDA's atomics take.
template <class T>
using AtomicWord = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;

template <Number T>
HEADRACE_HOST_DEVICE T atomic_load(T& place) {
#ifdef __CUDA_ARCH__
  return *static_cast<volatile T*>(&place);
#else
  return std::atomic_ref(place).load(std::memory_order_relaxed);
#endif
}

template <Number T>
HEADRACE_HOST_DEVICE void atomic_store(T& place, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile T*>(&place) = value;
#else
  std::atomic_ref(place).store(value, std::memory_order_relaxed);
#endif
}

template <Number T>
HEADRACE_HOST_DEVICE T atomic_exchange(T& place, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  using Word = AtomicWord<T>;
  return std::bit_cast<T>(atomicExch(reinterpret_cast<Word*>(&place), std::bit_cast<Word>(value)));
#else
  return std::atomic_ref(place).exchange(value, std::memory_order_relaxed);
#endif
}

/// Stores `value` if the place has the bits of `expected`.
template <Number T>
HEADRACE_HOST_DEVICE T atomic_compare_exchange(T& place, std::type_identity_t<T> expected,
                                               std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  using Word = AtomicWord<T>;
  return std::bit_cast<T>(
      atomicCAS(reinterpret_cast<Word*>(&place), std::bit_cast<Word>(expected), std::bit_cast<Word>(value)));
#else
  std::atomic_ref(place).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
#endif
}

/// A floating-point total depends on the order of the additions, and so differs from run to run.
template <Number T>
HEADRACE_HOST_DEVICE T atomic_add(T& place, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  using Word = std::conditional_t<std::is_integral_v<T>, AtomicWord<T>, T>;
  return static_cast<T>(atomicAdd(reinterpret_cast<Word*>(&place), static_cast<Word>(value)));
#else
  return std::atomic_ref(place).fetch_add(value, std::memory_order_relaxed);
#endif
}

/// Stores `value` if `better(value, what is there)`. It writes nothing otherwise, which is the usual case.
template <Number T, class Better>
HEADRACE_HOST_DEVICE T atomic_improve(T& place, std::type_identity_t<T> value, const Better& better) {
  T found = atomic_load(place);
  while (better(value, found)) {
    const T expected = found;
    found = atomic_compare_exchange(place, expected, value);
    if (found == expected) {
      break;
    }
  }
  return found;
}

template <Number T>
HEADRACE_HOST_DEVICE T atomic_min(T& place, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_integral_v<T>) {
    using Word = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<AtomicWord<T>>, AtomicWord<T>>;
    return static_cast<T>(atomicMin(reinterpret_cast<Word*>(&place), static_cast<Word>(value)));
  } else
#endif
  {
    return atomic_improve(place, value, [](T one, T other) { return one < other; });
  }
}

template <Number T>
HEADRACE_HOST_DEVICE T atomic_max(T& place, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_integral_v<T>) {
    using Word = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<AtomicWord<T>>, AtomicWord<T>>;
    return static_cast<T>(atomicMax(reinterpret_cast<Word*>(&place), static_cast<Word>(value)));
  } else
#endif
  {
    return atomic_improve(place, value, [](T one, T other) { return one > other; });
  }
}

}  // namespace headrace::kernel
